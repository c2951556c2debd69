//! `get`, `set` and `unset`: one field, in the resources that a selector reaches.

mod create;
mod reach;
mod set;
mod unset;
mod value;

pub use reach::Reach;
pub use set::{Writing, set};
pub use unset::unset;
pub use value::GivenValue;
