//! `create-setters`: marks the fields whose text holds a given value.

mod mark;
mod places;
mod run;
mod wanted;
mod words;

pub use run::CreateSetters;
