//! The steps around every write: adding it to the journal, and updating the identities and schemas that depend on it.

use std::rc::Rc;
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::guards::is_set;
use crate::edit::journal::{Change, ChangeKind, Snapshot};
use crate::edit::{Editor, Field, Sensitivity};
use crate::krm::{Disposition, Identity, ResourceId};
use crate::yaml::{NodeId, Origin, Step};

/// What the journal and the guards need to know of a field as it was just before a write.
pub(super) struct OldState {
    node: Option<NodeId>,
    /// Whether the field had a value other than null or empty text.
    was_set: bool,
    sensitivity: Sensitivity,
    value: Option<Snapshot>,
    /// Where the value that is about to be written came from.
    origin: Origin,
}

impl OldState {
    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }
}

impl Editor {
    /// Captures a field before a write that is known to change it. `old` is the node that the write takes away.
    pub(super) fn old_state(&mut self, field: &Field, old: Option<NodeId>) -> Result<OldState> {
        let sensitivity = self.sensitivity(field);
        let value =
            old.filter(|_| self.journal.keeps_values).map(|node| self.snapshot(node, sensitivity)).transpose()?;
        let was_set = old.is_some_and(|old| is_set(self.tree(), old));
        Ok(OldState { node: old, was_set, sensitivity, value, origin: Origin::UNKNOWN })
    }

    /// Passes a finished write to the API server's checks, and adds it to the journal.
    pub(super) fn record(&mut self, field: &Field, kind: ChangeKind, old_state: OldState) -> Result<()> {
        self.record_with(field, kind, old_state, None)
    }

    /// Does the same as [`Self::record`]. For a change of comment, `comment` is the new one.
    fn record_with(
        &mut self,
        field: &Field,
        kind: ChangeKind,
        old_state: OldState,
        comment: Option<&str>,
    ) -> Result<()> {
        self.version += 1;
        if self.cause.sensitivity.is_secret {
            self.workspace.resources.taint(field.resource);
        }
        if self.resources().resource(field.resource).disposition == Disposition::Support {
            return Ok(());
        }
        let new = (kind != ChangeKind::Remove).then(|| self.node(field)).flatten();
        if kind != ChangeKind::Comment && !(kind == ChangeKind::Add && field.path.is_empty()) {
            self.inspect_write(field, new, old_state.was_set)?;
        }
        let resource = self.workspace.resources.resource(field.resource);
        let sensitivity =
            new.map_or(old_state.sensitivity, |new| old_state.sensitivity.and(self.sensitivity_of(field, new)));
        let values = if !self.journal.keeps_values {
            None
        } else if let Some(comment) = comment {
            Some([old_state.value, Some(Snapshot::of_text(sensitivity.show(comment)))])
        } else {
            Some([old_state.value, new.map(|new| self.snapshot(new, sensitivity)).transpose()?])
        };
        let node = match kind {
            ChangeKind::Remove => old_state.node,
            _ => self.journal.keeps_values.then(|| self.nearest_node(field)),
        };
        let change = Change {
            resource: field.resource,
            node: node.unwrap_or(resource.root),
            field: self.journal.printed(&field.path),
            kind,
            origin: old_state.origin,
            is_secret: sensitivity.is_secret,
            cause: self.cause.clone(),
            values: values.map(Box::new),
        };
        tracing::debug!("{}: {}", change.field.text, change.cause.message(sensitivity.is_secret).unwrap_or("changed"));
        self.journal.add_change(change);
        let growth = std::mem::take(&mut self.journal.uncounted) + resource.identity.excess();
        Ok(self.tree().spend(growth)?)
    }

    /// Adds a change of comment to the journal.
    pub(super) fn record_comment(&mut self, field: &Field, old: Option<&str>, new: &str) -> Result<()> {
        let sensitivity = self.sensitivity(field);
        let value = old.map(|text| Snapshot::of_text(sensitivity.show(text)));
        let old_state = OldState { node: None, was_set: false, sensitivity, value, origin: Origin::UNKNOWN };
        self.record_with(field, ChangeKind::Comment, old_state, Some(new))
    }

    /// Prepares for a write. It drops the schemas that the resource defines now, and notes an anchor that will part
    /// from its aliases.
    pub(super) fn before_write(&mut self, field: &Field) {
        if self.may_change_identity(field) {
            self.workspace.invalidate_schema(field.resource);
        }
        if field.lookups.pinned.is_none() && self.tree().has_aliases() && !self.tree().edits_reach_aliases {
            self.note_alias_split(field);
        }
    }

    /// Updates the identities, indexes and `List`s that a write may have changed, also through aliases.
    pub(super) fn after_write(&mut self, field: &Field) {
        match &field.path[..] {
            [Step::Key(top), Step::Key(key)] if top == "metadata" && (key == "name" || key == "namespace") => {
                let old = self.cause.keeps_old_names.then(|| self.resources().identity(field.resource).clone());
                if self.workspace.resources.refresh_name_or_namespace(field.resource, key) {
                    self.refresh_identity(field.resource, old);
                }
                self.workspace.invalidate_schema(field.resource);
            }
            _ if self.may_change_identity(field) => self.refresh(field.resource),
            _ => {}
        }
        self.workspace.resources.invalidate_list(field.resource);
        if self.tree().has_aliases() && (field.lookups.pinned.is_some() || self.tree().edits_reach_aliases) {
            for alias in self.tree().aliases_showing(self.nearest_node(field)) {
                if let Some(id) = self.resources().resource_containing(alias) {
                    self.refresh(id);
                }
            }
        }
    }

    /// Returns whether a write to the field may change a resource's identity or labels, or the kind that a CRD
    /// defines.
    fn may_change_identity(&self, field: &Field) -> bool {
        match &field.path[..] {
            [Step::Key(top), Step::Key(key), ..] if top == "metadata" => {
                key == "name" || key == "namespace" || key == "labels"
            }
            [Step::Key(top), ..] if top == "spec" => self.resources().identity(field.resource).is_crd(),
            [Step::Key(top), ..] => top != "data" && top != "stringData",
            _ => true,
        }
    }

    /// Reads a resource's identity again.
    fn refresh(&mut self, id: ResourceId) {
        if let old @ Some(_) = self.workspace.resources.refresh(id) {
            self.refresh_identity(id, old);
        }
        self.workspace.invalidate_schema(id);
    }

    /// Reacts to a changed identity. `old` may be `None` if the kind is the same and the cause keeps no old names.
    fn refresh_identity(&mut self, id: ResourceId, old: Option<Arc<Identity>>) {
        self.schema_version += 1;
        if old.iter().chain([self.resources().identity(id)]).any(|identity| identity.kind == "Secret") {
            self.workspace.resources.taint(id);
        }
        let is_same_patch = |(name, renamed): &(Rc<str>, _)| Rc::ptr_eq(name, self.cause.name()) && *renamed == id;
        if let Some(old) =
            old.filter(|_| self.cause.keeps_old_names && !self.last_rename.as_ref().is_some_and(is_same_patch))
        {
            self.workspace.resources.add_previous_identity(id, old);
            self.last_rename = Some((self.cause.name().clone(), id));
        }
    }

    /// Reports an edit by path to an anchored value, after which the anchor's aliases keep the old value.
    fn note_alias_split(&mut self, field: &Field) {
        let tree = self.tree();
        let node = self.nearest_node(field);
        let root = self.resources().root(field.resource);
        let aliases: Vec<NodeId> = tree.ancestors(node).flat_map(|parent| tree.aliases_of(parent)).collect();
        // A path that came by an alias gives only that alias a copy of its own.
        if aliases.is_empty() || tree.path_to(root, node).is_none_or(|own| !field.path.starts_with(&own)) {
            return;
        }
        let place = |alias: NodeId| match self.resources().resource_containing(alias) {
            Some(id) if id != field.resource => self.resources().identity(id).to_string(),
            _ => tree.path_to(root, alias).map_or("another place".into(), |path| path.to_string()),
        };
        // The listing shows only the first few places, and counts the others.
        let mut places: Vec<String> = aliases.iter().take(8).copied().map(place).collect();
        places.resize(aliases.len(), String::new());
        let message = format!(
            "this edit parts an anchor from its aliases, so the old value is written out at {}",
            listing(places)
        );
        let hint = "to change them all, mark the anchored value with a setter, or use `inlay set`";
        self.note_at(Diagnostic::new(Code::AliasSplit, message).hint(hint), field);
    }
}
