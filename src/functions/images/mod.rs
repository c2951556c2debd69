//! `set-image`: gives container images a new name, tag or digest.
//!
//! A run has three stages: `search` finds each image, `plan` decides what it becomes, and `write` puts it back in
//! the form that it had. `set_images` drives them for the [`Updates`] of a command line or a config, and `promotion`
//! reads such updates from a folder. `transformer` is the simpler driver that follows kustomize's rules.

mod config;
mod entry_reach;
mod not_found;
mod plan;
mod promotion;
mod reference;
mod renamed;
mod search;
mod set_images;
#[cfg(test)]
mod tests;
mod transformer;
mod updates;
mod write;

pub use config::{CatalogConfig, SetImagesConfig, TransformerConfig, from_config};
pub use entry_reach::{EntryProbe, Reach};
pub use set_images::{CommandOptions, SetImages};
pub use updates::Updates;
