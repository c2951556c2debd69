//! `apply-setters`: writes given values into marked fields.

mod ambiguous;
mod items;
mod markers;
mod names;
mod run;
mod write;

pub use run::ApplySetters;
