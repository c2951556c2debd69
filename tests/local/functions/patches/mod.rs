//! JSON patches and strategic merge patches.

mod conditions;
pub mod merges;
mod secrets;
mod selectors;
