//! What every function stands on: resources and their roles, selectors, field paths, configs,
//! diagnostics, and the ResourceList protocol.

pub mod builtin_kinds;
mod config;
mod diagnostic;
mod field_path;
mod files;
mod focus;
pub mod go_pattern;
pub mod image;
mod input;
pub mod kustomization;
mod lists;
mod output;
mod package;
mod resource;
mod roles;
mod scope;
mod search_effort;
mod select;
mod sops;
mod sources;
mod suggest;
mod walk;
mod wire;

pub use config::{API_VERSION, Config, Located, Raw, SHARED_KEYS, Site};
pub use diagnostic::{Diagnostic, Result, Severity};
pub use field_path::{FieldPath, Segment};
pub use files::{Folder, Location, tidy};
pub use input::{STDIN, cannot_read, read_file, read_if_present, read_if_small, read_stdin};
pub use output::{print, print_text, show_status, tell};
pub use package::{Package, ResourceId};
pub use resource::{CRD, FileRef, Identity, LOCAL_CONFIG, Origin, Resource, Role};
pub use select::{FieldTest, Matching, Selector, SelectorConfig, needs_regex, strip_dotted};
pub use sops::{Seal, is_encrypted};
pub use sources::mentions_secrets;
pub use suggest::{bare_listing, did_you_mean, listing, nearest, plural};
pub use walk::{Excludes, Manifest, SkipReason, Skipped, manifests_in, walk};
pub use wire::{HelmAnnotations, ResourceList, Results};
