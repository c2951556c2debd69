//! Builds a kustomization to the same bytes as kustomize 5.8.1.
//!
//! The engine computes just one result, which is kustomize's. Where that result is one that nobody can
//! have meant, it also reports a hazard, and the caller decides whether to go on.
//!
//! It does not run on the editor, because one base must serve many overlays. Resources are
//! [`Value`](crate::yaml::Value)s that share their collections, and each value keeps the origin of the
//! line that decided it.

mod additions;
mod build;
mod builder;
mod context;
pub mod edit;
pub mod field_spec;
pub mod history;
mod load;
pub mod model;
mod options;
mod output;
mod plugins;
pub mod query;
pub mod remote;
mod repository;
mod shared;
mod transformers;
pub mod write_back;

pub use builder::{Builder, Built};
pub use load::{Source, SourceLocation, SourceMap, missing_file, no_kustomization};
pub use options::{Amendment, ConfigFile, Dialect, Editing, HAZARDS, Options};
pub use output::Document;
pub use plugins::{HelmOptions, PluginOptions};
pub use remote::{Remotes, is_remote, redact};
pub use repository::{KustomizationFile, NamedPath, Repository};
