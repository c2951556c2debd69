//! The tests that need only Rust and bash: `make test`.

#[path = "../support/mod.rs"]
mod support;

mod docs;

mod cluster;
mod command_line;
mod fields;
mod in_place;
mod journal_properties;
mod layers;
mod limits;
mod overlays;
mod pipeline_properties;
mod properties;
mod roles;
mod saved_files;
mod secrets;
mod wire;
mod work_limit;

mod config_schema;
mod declared_setters;
mod patches_conditions;
mod patches_merges;
mod patches_secrets;
mod patches_selectors;
mod render;
mod render_answers;
mod render_documents;
mod render_failures;
mod render_pairing;
mod render_properties;
mod render_types;
mod replacements_options;
mod replacements_typing;
mod schemas;
mod set_image;
mod setter_markers;
mod value_types;
