//! Go templates with sprig's functions.
//!
//! `gotmpl` parses them and formats `printf`'s verbs. They run here, because its executor cannot keep
//! a number's spelling, name a missing value, give the line of a fault or keep values out of messages.

mod cluster_api;
mod context;
mod datum;
mod display;
mod error;
mod evaluate;
mod functions;
mod methods;
mod remarks;
mod strict;
mod syntax;
#[cfg(test)]
mod tests;
mod traversal;

pub use cluster_api::{ClusterApiTemplate, TemplateInput};
pub use datum::Datum;
pub use remarks::{Placeholder, Remark};
pub use strict::Template;
