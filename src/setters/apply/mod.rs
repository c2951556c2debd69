//! `apply-setters`: writes given values into marked fields.

mod markers;
mod run;
mod write;

pub use run::ApplySetters;
