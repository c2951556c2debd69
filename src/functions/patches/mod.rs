//! `apply-patches`: JSON patches and strategic merge patches.

mod cluster_class;
mod compile;
mod config;
mod json;
mod merge;
mod patch;
mod value;

pub use cluster_class::names_class;
pub use compile::compile;
pub use config::{ApplyPatchesConfig, PatchTransformerConfig};
