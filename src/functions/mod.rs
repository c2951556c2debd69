//! The KRM functions, and the registry that lists them.
//!
//! A function says what to change and why, through the [`Editor`](crate::edit::Editor). It does no I/O.

pub mod cluster_api;
pub mod fields;
pub mod images;
mod patches;
pub mod registry;
mod replacements;
pub mod setters;
#[cfg(test)]
mod testing;
pub mod variables;
