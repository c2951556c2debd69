//! `set-image`: gives container images a new name, tag or digest.
//!
//! `record` reads the named values of a mapping or a list, `forms` has the table of the ways in which
//! they spell an image, and `write` puts a new image back in the same form.

mod config;
mod field_writer;
mod find;
mod forms;
mod helm;
mod kustomization;
mod marker;
mod mention;
mod not_found;
mod plan;
mod record;
mod reference;
mod set_images;
mod spelling;
mod transformer;
mod update;
mod versions;
mod write;

pub use config::{CatalogConfig, SetImagesConfig, TransformerConfig, from_config};
pub use set_images::{CommandOptions, SetImages};
pub use update::Updates;
