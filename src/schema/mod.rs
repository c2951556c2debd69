//! The type of each field and the merge keys of each list, from hints, OpenAPI, CRDs and the built-in types.
//!
//! Schemas add up. A stronger one overrides only what it describes, and the result never depends on their order.
//! Nothing is read until an edit needs it.

mod abbreviations;
mod builtin;
mod conform;
mod export;
mod format;
mod hints;
mod kustomization;
mod library;
mod openapi;
mod rules;
mod sources;
mod stack;
mod type_table;
mod types;
mod typing;
pub mod validation;
mod well_known;

pub use export::merged_openapi;
pub use format::Format;
pub use rules::Rule;
pub use sources::{SchemaEntry, SchemaSources};
pub use stack::{Schema, Schemas};
pub use types::{ListMerge, ValueKind};
pub use typing::{
    TextTarget, TypeError, TypeSource, discards_other_shape, is_placeholder, is_string_map_key, is_version_name,
};
