//! Go templates with sprig's functions.
//!
//! `gotmpl` parses them and formats `printf`'s verbs. They run here, because its executor cannot keep
//! a number's spelling, name a missing value, give the line of a fault or keep values out of messages.

mod context;
mod datum;
mod dialect;
mod display;
mod evaluate;
mod functions;
mod methods;
mod remarks;
mod syntax;
#[cfg(test)]
mod tests;
mod traversal;

pub use datum::Datum;
use dialect::Dialect;
pub use dialect::{ClusterApiTemplate, Template, TemplateInput};
pub use remarks::{Placeholder, Remark};

/// A failure is a message, which never holds the value of a variable.
type Result<T> = std::result::Result<T, String>;
