//! What Flux and Argo CD have in common: objects that name a folder of a repository, and the files behind them.

mod files;
mod inputs;
mod object;
mod ownership;
mod scan;
mod source_ignore;

pub use files::{SourceFiles, new_view_id};
pub use inputs::{FileSet, Inputs};
pub use object::{
    Controller, Object, has_type, items_at, metadata_text, set_metadata_entry, text_at, text_of, value_at,
};
pub use ownership::Ownership;
pub use scan::{Scan, contains, flattened};
pub use source_ignore::SourceIgnore;

use std::cmp::Reverse;
use std::path::{Component, Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::edit::HIDDEN;
use crate::krm::kustomization::Text;
use crate::kustomize::Built;
use crate::yaml::{Origin, Value};

/// How an object's sources relate to this repository.
pub enum Resolved<Plan> {
    /// It deploys nothing from this repository.
    Elsewhere,
    /// Its source is this repository, which lacks its path.
    Missing(Diagnostic),
    Target {
        /// The canonical path of the folder that it deploys.
        folder: PathBuf,
        inputs: Inputs,
        /// How to build it, or why that cannot be done.
        plan: Result<Plan, Diagnostic>,
    },
}

impl<Plan> Resolved<Plan> {
    pub fn map<New>(self, convert: impl FnOnce(Plan) -> New) -> Resolved<New> {
        match self {
            Self::Elsewhere => Resolved::Elsewhere,
            Self::Missing(warning) => Resolved::Missing(warning),
            Self::Target { folder, inputs, plan } => Resolved::Target { folder, inputs, plan: plan.map(convert) },
        }
    }
}

/// Joins a source's path to its root. As under Flux, neither `/` nor `..` leads out of the root.
pub fn path_in(root: &Path, path: &str) -> PathBuf {
    let mut within = PathBuf::new();
    for component in Path::new(path).components() {
        match component {
            Component::Normal(name) => within.push(name),
            Component::ParentDir => drop(within.pop()),
            _ => {}
        }
    }
    root.components().chain(within.components()).collect()
}

/// Returns the reason why a target cannot be built here, which [`Built::skip_reason`] recognises.
pub fn skipped(message: String, origin: Origin) -> Diagnostic {
    Diagnostic::new(Code::TargetSkipped, message).at_origin(origin)
}

pub fn failed(error: Diagnostic) -> Built {
    Built { resources: Err(error), findings: Vec::new() }
}

/// Whether a git revision is likely to be the one that people work on. An empty one means the default branch.
pub fn is_default_branch(revision: &str) -> bool {
    matches!(revision.trim_start_matches("refs/heads/"), "" | "HEAD" | "main" | "master")
}

/// Returns the finding for a path that its own repository lacks. It is no fault if the source follows another revision.
pub fn missing_path(object: &Object, path: &Text, follows_default_branch: bool) -> Diagnostic {
    let (origin, path) = (path.origin, if object.is_secret(&Value::string(path)) { HIDDEN } else { path });
    let finding = if follows_default_branch {
        Diagnostic::new(Code::MissingFile, format!("this repository has no folder {path}"))
            .at_origin(origin)
            .hint("the path starts at the root of the repository; correct it, or remove the object")
    } else {
        skipped(format!("there is no folder {path} here, but the source follows another revision"), origin)
    };
    finding.with_severity(Severity::Warning)
}

/// Returns the first of the items whose file shares the most folders with `folder`.
pub fn nearest_to<T>(folder: &Path, items: impl Iterator<Item = T>, file: impl Fn(&T) -> &PathBuf) -> Option<T> {
    items.min_by_key(|item| {
        Reverse(file(item).components().zip(folder.components()).take_while(|(a, b)| a == b).count())
    })
}
