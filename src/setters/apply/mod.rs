//! `apply-setters`: writes given values into marked fields.

mod items;
mod markers;
mod run;
mod strangers;
mod write;

pub use run::ApplySetters;
