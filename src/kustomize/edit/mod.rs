//! Edits a kustomization file as `kustomize edit` does, and changes only the lines concerned.
//!
//! kustomize writes the whole file afresh. We write less, but the file then builds to the same bytes.

mod arguments;
mod document;
mod fix;
mod generators;
mod glob;
mod metadata;
mod named_entries;
mod patches;
mod paths;

pub use super::plugins::builtin_kinds;
pub use arguments::{labels_entry, parse_replicas, set_images, set_replicas};
pub use document::{KustomizationEditor, kustomization_file};
pub use fix::{FixedFile, fix};
pub use generators::{GeneratorKind, GeneratorRef, NewData};
pub use metadata::{IfPresent, PairList};
pub use patches::PatchEntry;
pub use paths::PathList;
