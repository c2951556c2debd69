//! `set-image`: gives container images a new name, tag or digest.

mod config;
mod find;
mod form;
mod kustomization;
mod mention;
mod nowhere;
mod reference;
mod set_images;
mod transformer;
mod update;
mod versions;
mod write;

pub use config::{CatalogConfig, SetImagesConfig, TransformerConfig, from_config};
pub use set_images::{Command, SetImages};
pub use update::Updates;
