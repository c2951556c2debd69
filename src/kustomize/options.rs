//! What the caller chooses about a build.

use std::sync::Arc;

use super::{PluginOptions, Remotes};
use crate::diagnostic::Code;
use crate::system::FileSystem;

/// The codes of the results that kustomize gives in silence, though nobody can have meant them.
pub const HAZARDS: [Code; 12] = [
    Code::ReplaceMissingKey,
    Code::MissingMergeKey,
    Code::PartialListEntry,
    Code::DirectiveInOutput,
    Code::RepeatedKey,
    Code::InputDropped,
    Code::FieldLost,
    Code::FunctionSkipped,
    Code::WrongReference,
    Code::SelectorChanged,
    Code::WrongImage,
    Code::ValueChanged,
];

#[derive(Clone)]
pub struct Options {
    pub file_system: Arc<dyn FileSystem>,
    /// The hazards that do not fail the build.
    pub allowed: Vec<Code>,
    /// A file must lie in or below the folder of the kustomization that names it.
    pub restricts_loading: bool,
    /// The resources stay in the order in which they were loaded, unless `sortOptions` says otherwise.
    pub keeps_order: bool,
    pub adds_managed_by_label: bool,
    /// Each value's line ends with a comment that names the line that decided it.
    pub blames: bool,
    pub plugins: Arc<PluginOptions>,
    pub remotes: Arc<Remotes>,
}

impl Options {
    pub fn new(file_system: Arc<dyn FileSystem>) -> Self {
        Self {
            file_system,
            allowed: Vec::new(),
            restricts_loading: true,
            keeps_order: false,
            adds_managed_by_label: false,
            blames: false,
            plugins: Arc::default(),
            remotes: Arc::default(),
        }
    }
}
