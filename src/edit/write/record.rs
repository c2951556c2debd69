//! What every write goes through: the journal, and bringing up to date all that depends on the field.

use std::rc::Rc;
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::guards::is_set;
use crate::edit::journal::{Change, ChangeKind, Snapshot};
use crate::edit::{Editor, Field, Sensitivity};
use crate::krm::{Disposition, Identity, ResourceId};
use crate::yaml::{NodeId, Origin, Step};

/// A field as it was just before a write.
pub(super) struct OldState {
    node: Option<NodeId>,
    /// To Kubernetes, null and empty text are not set.
    was_set: bool,
    sensitivity: Sensitivity,
    value: Option<Snapshot>,
    origin: Origin,
}

impl OldState {
    /// Remembers where the value that is about to be written came from.
    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }
}

impl Editor {
    /// Call it once the write is known to change something. `old` is what the write takes away.
    pub(super) fn old_state(&mut self, field: &Field, old: Option<NodeId>) -> Result<OldState> {
        let sensitivity = self.sensitivity(field);
        let value =
            old.filter(|_| self.journal.keeps_values).map(|node| self.snapshot(node, sensitivity)).transpose()?;
        let was_set = old.is_some_and(|old| is_set(self.tree(), old));
        Ok(OldState { node: old, was_set, sensitivity, value, origin: Origin::UNKNOWN })
    }

    /// Enters a write in the journal.
    pub(super) fn record(&mut self, field: &Field, kind: ChangeKind, old_state: OldState) -> Result<()> {
        self.record_with(field, kind, old_state, None)
    }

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
        let values = match self.journal.keeps_values {
            true if kind == ChangeKind::Comment => {
                Some([old_state.value, comment.map(|text| Snapshot::of_text(sensitivity.show(text)))])
            }
            true => Some([old_state.value, new.map(|new| self.snapshot(new, sensitivity)).transpose()?]),
            false => None,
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
        Ok(self
            .workspace
            .resources
            .tree
            .spend(std::mem::take(&mut self.journal.uncounted) + resource.identity.excess())?)
    }

    /// Adds a change of comment to the journal.
    pub(super) fn record_comment(&mut self, field: &Field, old: Option<&str>, new: &str) -> Result<()> {
        let sensitivity = self.sensitivity(field);
        let value = old.map(|text| Snapshot::of_text(sensitivity.show(text)));
        let old_state = OldState { node: None, was_set: false, sensitivity, value, origin: Origin::UNKNOWN };
        self.record_with(field, ChangeKind::Comment, old_state, Some(new))
    }

    /// Call it before a write to the field: what it was may stop being what it is.
    pub(super) fn before_write(&mut self, field: &Field) {
        if self.may_change_identity(field) {
            self.workspace.invalidate_schema(field.resource);
        }
        if field.lookups.pinned.is_none() && self.tree().has_aliases() && !self.tree().edits_reach_aliases {
            self.note_alias_split(field);
        }
    }

    /// Call it after a write to the field.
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
        let is_followed =
            self.tree().has_aliases() && (field.lookups.pinned.is_some() || self.tree().edits_reach_aliases);
        let shown_at = if is_followed { self.tree().aliases_showing(self.nearest_node(field)) } else { Vec::new() };
        for alias in shown_at {
            self.resources().resource_containing(alias).into_iter().for_each(|id| self.refresh(id));
        }
    }

    /// Whether a write there may change what a resource is called or labelled, or what it says of other kinds.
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

    fn refresh(&mut self, id: ResourceId) {
        if let old @ Some(_) = self.workspace.resources.refresh(id) {
            self.refresh_identity(id, old);
        }
        self.workspace.invalidate_schema(id);
    }

    /// After a change of identity. `old` may be left out if the kind is the same and no name is remembered.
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

    /// An edit by path changes that one place, so the aliases of an anchor there keep the old value.
    fn note_alias_split(&mut self, field: &Field) {
        let (tree, node, root) = (self.tree(), self.nearest_node(field), self.resources().root(field.resource));
        let aliases: Vec<NodeId> = tree.ancestors(node).flat_map(|parent| tree.aliases_of(parent)).collect();
        // A path that came by an alias gives only that alias a copy of its own.
        if aliases.is_empty() || tree.path_to(root, node).is_none_or(|own| !field.path.starts_with(&own)) {
            return;
        }
        let place = |alias: NodeId| match self.resources().resource_containing(alias) {
            Some(id) if id != field.resource => self.resources().identity(id).to_string(),
            _ => tree.path_to(root, alias).map_or("another place".into(), |path| path.to_string()),
        };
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
