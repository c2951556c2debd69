//! Compares what two versions of a repository deploy.
//!
//! [`targets`] builds the targets whose inputs have changed. [`resources`], [`fields`] and [`lists`] compare two
//! builds, [`causes`] finds the source line of each change, and [`risks`] the changes that do harm. No secret value
//! leaves this module.

mod builds;
mod causes;
mod edits;
mod entries;
mod failures;
mod fields;
mod inputs;
mod lists;
mod moves;
mod outcome;
mod redact;
mod resources;
mod risks;
mod targets;
mod version;
mod warnings;

use std::time::{Duration, Instant};

use serde::Serialize;
use smol_str::SmolStr;

use crate::diagnostic::{Code, Diagnostic, Identity};
use crate::kustomize::model::Resource;
use crate::yaml::Value;

pub use resources::identity;
pub use targets::compare;

/// Returns the time at which a search for the shortest diff stops. The diff is still correct then.
pub fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(2)
}

/// One of the two versions. As a number, it is the position in a pair of an old thing and a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Old,
    New,
}

impl Side {
    fn other(self) -> Self {
        if self == Self::Old { Self::New } else { Self::Old }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Changed,
    Added,
    Removed,
    Failed,
    Skipped,
}

impl Status {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What a change does to a repository.
#[derive(Default)]
pub struct Comparison {
    /// The targets that it reaches, in the order of their names.
    pub targets: Vec<TargetDiff>,
    pub warnings: Vec<Diagnostic>,
}

/// What a change does to one target.
pub struct TargetDiff {
    pub name: String,
    pub status: Status,
    /// Whether the target built before, and fails now.
    pub is_broken: bool,
    /// Why the target fails, or is skipped.
    pub problem: Option<Diagnostic>,
    /// What a reader must know to understand the status.
    pub note: Option<&'static str>,
    /// Whether the target is added or removed only in name: its kustomization or its object is in both versions.
    pub stays_in_place: bool,
    /// The resources that have changed.
    pub resources: Vec<ResourceDiff>,
    /// All the resources of the old build and of the new.
    builds: [Vec<Resource>; 2],
}

impl TargetDiff {
    /// Returns all the resources of the old build and of the new, with their secrets hidden.
    pub fn redacted_output(&self) -> [Vec<Value>; 2] {
        redact::builds(&self.builds)
    }
}

pub struct ResourceDiff {
    /// The new identity, or the old one of a resource that is removed.
    pub identity: Identity,
    /// The name before any prefix, suffix or hash.
    pub source_name: SmolStr,
    pub changes: Vec<Change>,
    pub risks: Vec<Risk>,
}

/// The operations of a JSON patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Add,
    Remove,
    Replace,
    Move,
}

pub struct Change {
    pub op: Op,
    /// The field path. It is empty for a whole resource.
    pub field: String,
    pub old: Option<Value>,
    pub new: Option<Value>,
    /// The old and the new index of an item that has moved.
    pub positions: Option<[usize; 2]>,
    /// Whether the value is a generated name, and only its hash differs.
    pub is_new_hash: bool,
    pub cause: Option<Cause>,
    /// The JSON pointer at which the change applies, after the resource's earlier changes.
    pub pointer: String,
    /// The JSON pointer from which an item moves.
    pub from: Option<String>,
}

/// The source line that has caused a change.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub file: String,
    pub line: usize,
    /// The version of the file that has the line. It is the old one if the line has been deleted.
    pub side: Side,
}

pub struct Risk {
    pub code: Code,
    pub message: String,
    pub cause: Option<Cause>,
}
