//! Go templates with sprig's functions.
//!
//! `gotmpl` parses them and formats `printf`'s verbs. They run here, because its executor cannot keep
//! a number's spelling, name a missing value, give the line of a fault or keep values out of messages.

mod budget;
mod fault;
mod functions;
mod methods;
mod released;
mod remarks;
mod run;
mod stock;
mod syntax;
#[cfg(test)]
mod tests;
mod walks;
mod written;

pub use self::released::Template;
pub use self::remarks::{Placeholder, Remark};
pub use self::stock::{Scope, StockTemplate};
