//! What the merges of one config share.

use rustc_hash::FxHashMap;

use super::rules::Rule;
use crate::edit::{Editor, Field};
use crate::krm::{Diagnostic, ResourceId};
use crate::schema::{Schema, Schemas};
use crate::yaml::NodeId;

#[derive(Default)]
pub(in crate::patches) struct Merging {
    /// The running patch writes only what is missing.
    pub(super) if_absent: bool,
    /// The running patch has said that it does not write its name or namespace.
    pub(super) has_told: bool,
    rules: FxHashMap<Schema, Option<Rule>>,
    conflicts: Vec<Conflict>,
}

/// A mapping that a merge has made break a rule.
struct Conflict {
    resource: ResourceId,
    map: NodeId,
    rule: Rule,
    warning: Diagnostic,
}

impl Merging {
    pub fn next_patch(&mut self) {
        self.has_told = false;
    }

    pub(super) fn rule(&mut self, schemas: &Schemas, schema: Schema) -> Option<Rule> {
        *self.rules.entry(schema).or_insert_with(|| schemas.builtin_names(schema).find_map(Rule::of))
    }

    pub(super) fn suspect(&mut self, editor: &Editor, field: &Field, map: NodeId, rule: Rule, warning: Diagnostic) {
        self.conflicts.push(Conflict { resource: field.resource, map, rule, warning: editor.locate(warning, field) });
    }

    /// Warns of the conflicts that no later patch has mended.
    pub fn finish(self, editor: &mut Editor) {
        for Conflict { resource, map, rule, warning } in self.conflicts {
            let (tree, resource) = (editor.tree(), editor.package().resource(resource));
            let now = tree.path_to(resource.root, map).and_then(|path| tree.find(resource.root, &path));
            if !resource.is_removed() && now.is_some_and(|map| rule.is_broken(tree, map)) {
                editor.warn(warning);
            }
        }
    }
}
