//! The tests that need only Rust and bash: `make test`.

#[path = "../support/mod.rs"]
mod support;

mod docs;

mod command_line;
mod in_place;
mod layers;
mod limits;
mod properties;
mod saved_files;
mod secrets;
mod wire;

mod patches_secrets;
mod patches_selectors;
mod replacements_typing;
mod schemas;
