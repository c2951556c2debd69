//! `apply-patches`: JSON patches and strategic merge patches.

mod compile;
mod config;
mod json;
mod match_resources;
mod merge;
mod patch;
#[cfg(test)]
mod tests;
mod value;

pub use compile::compile;
pub use config::{ApplyPatchesConfig, PatchTransformerConfig};
pub use match_resources::matches_class_name;
