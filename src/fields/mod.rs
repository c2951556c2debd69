//! `get`, `set` and `unset`: one field, in the resources that a selector reaches.

mod reach;
mod set;

pub use reach::Reach;
pub use set::{Writing, set, unset};
