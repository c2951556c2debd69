//! What a run keeps in mind about the API server's rules.

use rustc_hash::FxHashMap;

use super::rules::Rule;
use crate::krm::{Diagnostic, ResourceId};
use crate::schema::Schema;
use crate::yaml::NodeId;

#[derive(Default)]
pub(super) struct Conflicts {
    pub rules: FxHashMap<Schema, Option<Rule>>,
    pub suspects: Vec<Suspect>,
}

/// A mapping that an edit has made break a rule.
pub(super) struct Suspect {
    pub resource: ResourceId,
    pub map: NodeId,
    pub rule: Rule,
    /// With the severity of a warning in the step that made the edit.
    pub warning: Diagnostic,
}
