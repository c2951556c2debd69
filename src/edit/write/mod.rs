//! The editor's writes. Each goes through the guards and into the journal, unless it changes nothing.

mod documents;
mod record;
mod text;
mod untyped;

use std::borrow::Cow;

use super::journal::ChangeKind;
use super::query::CreationPlan;
use super::{Editor, Field};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::ResourceId;
use crate::yaml::{ArrangedItem, Error, Origin, Path, Shape, Step, Value};

pub use text::marker_hint;

impl Editor {
    /// Writes a value with the types of the field's schema, and creates the field if it is missing. Returns whether
    /// anything changed.
    ///
    /// Setting `replicas` to `"3"`:
    ///
    /// ```diff
    /// -replicas: 1 # kept
    /// +replicas: 3 # kept
    /// ```
    pub fn set(&mut self, field: &Field, value: &Value) -> Result<bool> {
        let retyped = self.conform(field, value)?;
        self.set_unchecked(field, retyped.as_ref().unwrap_or(value))
    }

    /// Returns the value with the types of the field's schema, or `None` if it has them already. Fails if it cannot
    /// have them.
    pub fn conform(&mut self, field: &Field, value: &Value) -> Result<Option<Value>> {
        let schema = self.schema(field)?;
        self.workspace.schemas.conform(schema, value, &field.path)
    }

    /// Does the same as [`Self::set`], but leaves the value's types as they are.
    pub(super) fn set_unchecked(&mut self, field: &Field, value: &Value) -> Result<bool> {
        self.tree().budget.charge(4 + field.path.len())?;
        let root = self.resources().root(field.resource);
        let old = self.node(field);
        if field.path.is_empty() && value.shape() != self.tree().shape(root) {
            return Err(Diagnostic::new(
                Code::TypeMismatch,
                format!("the whole document cannot become {}", value.describe()),
            ));
        }
        if old.is_none() && (field.plan.is_some() || matches!(field.path.last(), Some(Step::Index(_)))) {
            return self.add(field, std::slice::from_ref(value));
        }
        let differs = old.is_none_or(|old| !self.tree().has_value(old, value));
        if let Some(old) = old.filter(|&old| !differs && self.tree().shape(old) != Shape::Scalar) {
            // The comparison has gone through the whole collection.
            self.tree().budget.charge(self.tree().parsed_len(old) / 4)?;
        }
        if !(differs || self.tree().may_have_merge_keys())
            || !self.allows_edit(field, old, std::slice::from_ref(value))?
        {
            return Ok(false);
        }
        let before = self.old_state(field, old)?.with_origin(value.origin);
        let retyped = self.mapping_typed_by(field)?;
        if differs {
            self.before_write(field);
        }
        let has_changed = match field.lookups.pinned {
            Some(node) if differs => self.workspace.resources.tree.assign(node, value).map(|()| true)?,
            Some(node) => self.workspace.resources.tree.set(node, value)?,
            None => self.workspace.resources.tree.set_at(root, &field.path, value)?,
        };
        if !has_changed {
            return Ok(false);
        }
        self.record(field, if old.is_some() { ChangeKind::Replace } else { ChangeKind::Add }, before)?;
        self.after_write(field);
        if let Some((map, old_schema)) = retyped {
            self.inspect_retyped(&map, old_schema)?;
        }
        Ok(true)
    }

    /// Runs `work`, during which an edit at or under an anchor changes its aliases too.
    pub fn with_aliases_following<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.workspace.resources.tree.edits_reach_aliases, true);
        let outcome = work(self);
        self.workspace.resources.tree.edits_reach_aliases = before;
        outcome
    }

    /// Inserts items into a list, before the position that the field names.
    ///
    /// Inserting `b` at `args[1]`:
    ///
    /// ```diff
    ///  args:
    ///  - a
    /// +- b
    ///  - c
    /// ```
    pub fn insert(&mut self, field: &Field, items: &[Value]) -> Result<()> {
        let Some(&Step::Index(index)) = field.path.last() else { return Err(Error::NoSuchPath.into()) };
        let schema = self.schema(field)?;
        let mut typed = Cow::Borrowed(items);
        for (offset, item) in items.iter().enumerate() {
            let later = (offset > 0).then(|| field.parent().child(Step::Index(index + offset)));
            if let Some(retyped) =
                self.workspace.schemas.conform(schema, item, &later.as_ref().unwrap_or(field).path)?
            {
                typed.to_mut()[offset] = retyped;
            }
        }
        if items.is_empty() { Ok(()) } else { self.add(field, &typed).map(drop) }
    }

    /// Adds values at a path that is missing or names a position in a list, and first creates its missing ancestors.
    pub(super) fn add(&mut self, field: &Field, values: &[Value]) -> Result<bool> {
        if !self.allows_edit(field, None, values)? {
            return Ok(false);
        }
        let Some(plan) = field.plan.as_deref().filter(|plan| plan.first_missing < field.path.len()) else {
            self.before_write(field);
            self.put(field.resource, &field.path, values)?;
            self.record_added(field, values.iter().map(|value| value.origin))?;
            self.after_write(field);
            return Ok(true);
        };
        let top = Field::new(field.resource, Path(field.path[..plan.first_missing].to_vec()));
        let old = self.node(&top);
        let before =
            self.old_state(&top, old)?.with_origin(values.first().map_or(Origin::UNKNOWN, |value| value.origin));
        self.before_write(&top);
        self.create_ancestors(field, plan).map_err(|error| error.optional_hint(plan.hint))?;
        self.put(field.resource, &field.path, values)?;
        self.record(&top, if old.is_some() { ChangeKind::Replace } else { ChangeKind::Add }, before)?;
        self.after_write(&top);
        Ok(true)
    }

    /// Records one added value for each origin: at `first`, and in a list at the positions after it.
    fn record_added(&mut self, first: &Field, origins: impl IntoIterator<Item = Origin>) -> Result<()> {
        self.version += 1;
        for (offset, origin) in origins.into_iter().enumerate() {
            let later = match first.path.last() {
                Some(Step::Index(index)) if offset > 0 => Some(first.parent().child(Step::Index(index + offset))),
                _ => None,
            };
            let field = later.as_ref().unwrap_or(first);
            let before = self.old_state(field, None)?.with_origin(origin);
            self.record(field, ChangeKind::Add, before)?;
        }
        Ok(())
    }

    /// Creates the missing collections one at a time, so that each takes the style of its surroundings.
    fn create_ancestors(&mut self, field: &Field, plan: &CreationPlan) -> Result<()> {
        for (length, next) in field.path.iter().enumerate().skip(plan.first_missing) {
            let ancestor = Field::new(field.resource, Path(field.path[..length].to_vec()));
            let empty = if matches!(next, Step::Index(_)) { Value::list([]) } else { Value::map([]) };
            let value = plan.items.iter().find(|(at, _)| *at == length).map_or(&empty, |(_, item)| item);
            match self.node(&ancestor) {
                Some(node) if self.tree().shape(node) != Shape::Scalar => continue,
                Some(_) => {
                    self.conform(&ancestor, value)?;
                    self.workspace.resources.tree.set_at(
                        self.resources().root(field.resource),
                        &ancestor.path,
                        value,
                    )?;
                }
                None => {
                    self.conform(&ancestor, value)?;
                    self.put(field.resource, &ancestor.path, std::slice::from_ref(value))?;
                }
            }
        }
        Ok(())
    }

    /// Changes the tree alone: it inserts items into a list, or sets one key.
    fn put(&mut self, id: ResourceId, path: &[Step], values: &[Value]) -> Result<()> {
        let root = self.resources().root(id);
        let tree = &mut self.workspace.resources.tree;
        match (path.split_last(), values) {
            (Some((Step::Index(index), list)), _) => Ok(tree.insert_at(root, list, *index, values)?),
            (_, [value]) => Ok(tree.set_at(root, path, value).map(drop)?),
            _ => Err(Error::NoSuchPath.into()),
        }
    }

    /// Removes an entry or an item, with its comments.
    ///
    /// Removing `a`:
    ///
    /// ```diff
    /// -# About a.
    /// -a: 1 # one
    ///  b: 2
    /// ```
    pub fn remove(&mut self, field: &Field) -> Result<()> {
        if !self.allows_edit(field, self.node(field), &[])? {
            return Ok(());
        }
        let before = self.old_state(field, self.node(field))?;
        self.before_write(field);
        self.workspace.resources.tree.remove_at(self.resources().root(field.resource), &field.path)?;
        self.record(field, ChangeKind::Remove, before)?;
        self.after_write(field);
        Ok(())
    }

    /// Does the same as [`Self::remove`], but leaves the comment lines above and below the entry.
    pub fn remove_keeping_comments(&mut self, field: &Field) -> Result<()> {
        if let Some(node) = self.node(field) {
            self.workspace.resources.tree.detach_comments(node);
        }
        self.remove(field)
    }

    /// Gives an entry another key, which its mapping must lack. The entry keeps its place and its comments.
    ///
    /// ```diff
    /// -old: 1 # one
    /// +new: 1 # one
    ///  other: 2
    /// ```
    ///
    /// Returns false, and changes nothing, if the entry comes from `<<`, is encrypted, or needs another type under the
    /// new key.
    pub fn rename(&mut self, field: &Field, key: &str) -> Result<bool> {
        let map = field.parent();
        let renamed = map.child(Step::key(key));
        let (Some(Step::Key(old_key)), Some(node)) = (field.path.last(), self.node(field)) else { return Ok(false) };
        let is_encrypted =
            self.resources().resource(field.resource).sops_mode.is_some() || self.sops_mode_in_string(field).is_some();
        let value = self.tree().bare_value(node)?;
        if is_encrypted || self.conform(&renamed, &value)?.is_some() {
            return Ok(false);
        }
        let old_schema = self.schema_within(field)?;
        let removed = self.old_state(field, Some(node))?;
        let added = self.old_state(&renamed, None)?;
        self.before_write(field);
        if !self.workspace.resources.tree.rename_at(self.resources().root(field.resource), &map.path, old_key, key)? {
            return Ok(false);
        }
        self.record(field, ChangeKind::Remove, removed)?;
        self.record(&renamed, ChangeKind::Add, added)?;
        self.after_write(field);
        self.after_write(&renamed);
        self.inspect_retyped(&renamed, old_schema)?;
        Ok(true)
    }

    /// Makes a list hold just `items`. Kept items keep their text, and new ones must have been through
    /// [`Self::conform`].
    ///
    /// With `[Keep(2), New(d), Keep(0)]`:
    ///
    /// ```diff
    /// -- a # first
    /// -- b
    ///  - c
    /// +- d
    /// +- a # first
    /// ```
    pub fn arrange(&mut self, list: &Field, items: &[ArrangedItem]) -> Result<()> {
        let node = self.node(list).ok_or(Error::NoSuchPath)?;
        let kept: Vec<usize> = items
            .iter()
            .filter_map(|item| if let ArrangedItem::Keep(index) = item { Some(*index) } else { None })
            .collect();
        let length = self.tree().len(node);
        let is_reordered = !kept.is_sorted();
        if kept.len() == length && items.len() == length && !is_reordered {
            return Ok(());
        }
        if self.resources().resource(list.resource).sops_mode.is_some() || self.sops_mode_in_string(list).is_some() {
            let new = items
                .iter()
                .filter_map(|item| if let ArrangedItem::New(value) = item { Some(value.clone()) } else { None });
            let old = (is_reordered || kept.len() < length).then_some(node);
            if !self.allows_edit(&list.child(Step::Index(0)), old, &new.collect::<Vec<_>>())? {
                return Ok(());
            }
        }
        // A new order is one change to the whole list. Otherwise each removed or added item is a change.
        let mut changes = Vec::new();
        if is_reordered {
            changes.push((list.clone(), ChangeKind::Replace, self.old_state(list, Some(node))?));
        }
        for index in (0..length).rev().filter(|index| !is_reordered && kept.binary_search(index).is_err()) {
            let item = list.child(Step::Index(index));
            let before = self.old_state(&item, self.tree().item(node, index))?;
            changes.push((item, ChangeKind::Remove, before));
        }
        self.before_write(list);
        self.workspace.resources.tree.arrange_at(self.resources().root(list.resource), &list.path, items)?;
        for (field, kind, before) in changes {
            self.record(&field, kind, before)?;
        }
        for (index, _) in
            items.iter().enumerate().filter(|(_, item)| !is_reordered && matches!(item, ArrangedItem::New(_)))
        {
            self.record_added(&list.child(Step::Index(index)), [Origin::UNKNOWN])?;
        }
        self.after_write(list);
        Ok(())
    }

    /// Puts a comment, given with its `#`, beside the value. The inner error says why there is no room for one.
    ///
    /// ```diff
    /// -replicas: 1 # old
    /// +replicas: 1 # kpt-set: ${replicas}
    /// ```
    pub fn comment(&mut self, field: &Field, comment: &str) -> Result<std::result::Result<(), Error>> {
        if !self.allows_edit(field, self.node(field), &[])? {
            return Ok(Ok(()));
        }
        let old = self.node(field).and_then(|node| self.tree().comment(node)).map(String::from);
        match self.workspace.resources.tree.set_comment(self.resources().root(field.resource), &field.path, comment) {
            Err(reason @ Error::NoRoomForComment) => return Ok(Err(reason)),
            outcome => outcome?,
        }
        // The field's cached node is stale if a flow collection above it had to be rebuilt.
        self.record_comment(&Field::new(field.resource, field.path.clone()), old.as_deref(), comment).map(Ok)
    }

    /// Removes a whole resource. Its document leaves the text at the end of the run.
    pub fn delete(&mut self, id: ResourceId) -> Result<()> {
        self.ensure_deletable(id)?;
        let field = Field::root(id);
        let before = self.old_state(&field, self.node(&field))?;
        self.workspace.resources.delete(id);
        self.record(&field, ChangeKind::Remove, before)
    }
}
