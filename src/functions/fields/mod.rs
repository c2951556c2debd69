//! `inlay get`, `set` and `unset`, which read or edit one field in each selected resource.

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
