//! `create-setters`: marks the fields whose text holds a given value.

mod foreign;
mod mark;
mod places;
mod run;

pub use run::CreateSetters;
