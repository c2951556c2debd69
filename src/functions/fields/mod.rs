//! `get`, `set` and `unset`: one field, in the resources that a selector reaches.

mod create;
mod selection;
mod set;
#[cfg(test)]
mod tests;
mod unset;
mod value;

pub use selection::FieldSelection;
pub use set::{SetMode, set};
pub use unset::unset;
pub use value::ValueArgument;
