//! `apply-patches`: JSON patches and strategic merge patches.
//!
//! [`compile()`] reads and checks a config once. The result then runs each patch on the resources that it selects.

mod compile;
mod config;
mod json;
mod match_resources;
mod merge;
mod patch;
#[cfg(test)]
mod tests;

pub use compile::compile;
pub use config::{ApplyPatchesConfig, PatchTransformerConfig};
pub use match_resources::matches_class_name;
