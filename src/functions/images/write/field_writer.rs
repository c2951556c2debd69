//! Writes one part of an image as a string, with care for anchors, aliases and merge keys.

use super::kustomization::append;
use super::marker::set_marked;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::functions::images::search::{
    FieldRole, NamedValue, Notation, Occurrence, ValuePosition, field_for_key, parameter_name,
};
use crate::yaml::{NodeId, Shape, Step, Value};

/// A writer for the fields of one occurrence, which remembers whether any of them changed.
pub struct FieldWriter<'w> {
    pub editor: &'w mut Editor,
    pub occurrence: &'w Occurrence,
    pub has_changed: bool,
}

impl FieldWriter<'_> {
    /// Writes a whole image where its anchor is, so that every alias shows the new one.
    pub fn set_at_anchor(&mut self, part: &NamedValue, new: &str) -> Result<()> {
        let anchor = self.editor.tree().resolve(part.node);
        let own_field = self.occurrence.field(part).pinned_to(anchor);
        let is_elsewhere = anchor != part.node || !self.is_own(part);
        let field = is_elsewhere.then(|| self.field_of(anchor)).flatten().unwrap_or(own_field);
        self.has_changed |= set_marked(self.editor, &field, &self.with_prefix(part, new), true)?;
        Ok(())
    }

    /// Writes a part, and its aliases follow. A part that is itself an alias or merged gets a value
    /// of its own, since its anchor may be another image's.
    pub fn set(&mut self, part: &NamedValue, new: &str) -> Result<()> {
        let tree = self.editor.tree();
        let field = self.occurrence.field(part);
        let new = self.with_prefix(part, new);
        // A part that was merged when it was found may have been given a value of its own since.
        let now = if self.is_own(part) { None } else { self.editor.node(&unpinned(&field)) };
        let now = now.unwrap_or(part.node);
        if tree.has_value(now, &Value::string(&new)) || (new.is_empty() && tree.is_null(now)) {
            return Ok(());
        }
        if tree.shape(part.node) != Shape::Scalar {
            let error = Diagnostic::new(
                Code::TypeMismatch,
                format!("this image's `{}` is not text, so it cannot be set", part.key),
            )
            .hint("if it is a template's action, set the value that it reads, and leave this file out with --exclude");
            return Err(self.editor.locate(error, &field));
        }
        if !self.is_own(part) {
            return self.set_field(&unpinned(&field), &Value::string(&new));
        }
        let note = match tree.aliases_of(part.node).next() {
            _ if tree.is_alias(part.node) => {
                Some(("this alias gets a value of its own", "its anchor keeps the old one"))
            }
            Some(_) => Some(("the aliases of this value change with it", "check that they are meant to")),
            None => None,
        };
        let inheritors = self.merged_into_other_images(part);
        let old = tree.bare_value(part.node)?;
        let is_name = |role| self.occurrence.fields.get(role).is_some_and(|name| name.node == part.node);
        let holds_name = [FieldRole::Name, FieldRole::NewName, FieldRole::Registry].into_iter().any(is_name);
        if !set_marked(self.editor, &field, &new, holds_name)? {
            return Ok(());
        }
        self.has_changed = true;
        for inheritor in &inheritors {
            self.set_field(inheritor, &old)?;
            let note = Diagnostic::new(
                Code::AliasSplit,
                "this other image had the value through `<<`, and now has the old one of its own",
            );
            self.editor.note_at(note.hint("set this image too if the two go together"), inheritor);
        }
        if let Some((message, hint)) = note {
            self.editor.note_at(Diagnostic::new(Code::AliasSplit, message).hint(hint), &field);
        }
        Ok(())
    }

    /// Writes a boolean such as `useDigest`. It stays a string if the old value was one.
    pub fn set_switch(&mut self, part: &NamedValue, is_on: bool) -> Result<()> {
        let tree = self.editor.tree();
        let text = if is_on { "true" } else { "false" };
        let Some(old) = tree.scalar(part.node).and_then(|old| old.as_bool()) else {
            if ["true", "false", ""].contains(&&*part.text(tree)) {
                return self.set(part, text);
            }
            let error =
                Diagnostic::new(Code::TypeMismatch, format!("`{}` must become {text}, but is no boolean", part.key))
                    .hint("first make it true or false with `inlay set`");
            return Err(self.editor.locate(error, &self.occurrence.field(part)));
        };
        if old != is_on {
            // An anchor here may be shared with other images, which must keep their switch.
            self.has_changed |= self.editor.set(&unpinned(&self.occurrence.field(part)), &Value::plain(text))?;
        }
        Ok(())
    }

    /// Writes the part that has the role, or else adds one under `key`.
    pub fn set_or_add(&mut self, role: FieldRole, key: &str, text: &str) -> Result<()> {
        let occurrence = self.occurrence;
        let fields = &self.occurrence.fields;
        if let Some(part) = fields.get(role) {
            return self.set(part, text);
        }
        match fields.notation {
            _ if text.is_empty() => Ok(()),
            Notation::Patch => {
                let path = format!("{}/{}", fields.prefix, key.replace('.', "/"));
                Err(Diagnostic::new(
                    Code::ImageNotSet,
                    format!("this patch names the image, but has no operation for its `{key}`"),
                )
                .hint(format!("first add one beside it, as in {{op: add, path: {path}, value: \"\"}}")))
            }
            Notation::Parameters => {
                let name = parameter_name(&fields.prefix, key);
                self.has_changed = true;
                let parameter = Value::map([("name", Value::string(&name)), ("value", Value::string(text))]);
                append(self.editor, &occurrence.parent, parameter)
            }
            _ => {
                let field = field_for_key(&occurrence.parent, key);
                let value = Value::string(text);
                let has_parent = self.editor.node(&field.parent()).is_some_and(|map| !self.editor.tree().is_null(map));
                match key.split_once('.') {
                    Some((_, inner)) if !has_parent => self.set_field(&field.parent(), &Value::map([(inner, value)])),
                    _ => self.set_field(&field, &value),
                }
            }
        }
    }

    /// Removes a part. A part that comes through `<<`, or is an operation's value, is emptied instead.
    pub fn remove(&mut self, part: &NamedValue) -> Result<()> {
        if part.position != ValuePosition::Key || !self.is_own(part) || part.text(self.editor.tree()).is_empty() {
            return self.set(part, "");
        }
        self.has_changed = true;
        let field = unpinned(&self.occurrence.field(part));
        self.editor.with_aliases_following(|editor| editor.remove(&field))
    }

    /// Adds or overrides a key of a mapping, and so of the mapping's aliases.
    fn set_field(&mut self, field: &Field, value: &Value) -> Result<()> {
        self.has_changed |= self.editor.with_aliases_following(|editor| editor.set(field, value))?;
        Ok(())
    }

    /// Returns `text` after the prefix that the part's old value has, such as `--image=`.
    fn with_prefix(&self, part: &NamedValue, text: &str) -> String {
        let old = self.editor.tree().text(part.node).filter(|_| part.start > 0).unwrap_or_default();
        format!("{}{text}", old.get(..part.start).unwrap_or_default())
    }

    /// Returns whether the part is written in its own mapping, rather than merged into it through `<<`.
    fn is_own(&self, part: &NamedValue) -> bool {
        let parent = match part.position {
            ValuePosition::Item(_) => return true,
            ValuePosition::Key if !part.key.starts_with("ref.") => self.editor.node(&self.occurrence.parent),
            _ => self.editor.node(&unpinned(&self.occurrence.field(part).parent())),
        };
        self.editor.tree().ancestors(part.node).nth(1) == parent
    }

    /// Returns the field at which a node is written, which may be in another resource.
    fn field_of(&self, node: NodeId) -> Option<Field> {
        let resources = self.editor.resources();
        let id = resources.resource_containing(node)?;
        Some(Field::new(id, self.editor.tree().path_to(resources.root(id), node)?).pinned_to(node))
    }

    /// Returns the fields that inherit the part through `<<`, in mappings that name another image.
    fn merged_into_other_images(&self, part: &NamedValue) -> Vec<Field> {
        let fields = &self.occurrence.fields;
        let Some(name) =
            fields.get(FieldRole::Name).filter(|_| part.position == ValuePosition::Key && !fields.is_whole)
        else {
            return Vec::new();
        };
        let tree = self.editor.tree();
        let own = self.editor.node(&self.occurrence.parent);
        let is_other = |&map: &_| {
            let differs = |key| tree.get_text(map, key) != own.and_then(|own| tree.get_text(own, key));
            tree.get(map, &part.key) == Some(part.node) && [&name.key, "registry", "newName"].into_iter().any(differs)
        };
        // The alias stands under `<<`, or in a list there.
        let maps = tree.aliases_showing(part.node).into_iter().flat_map(|alias| tree.ancestors(alias).skip(1).take(2));
        maps.filter(is_other).filter_map(|map| Some(self.field_of(map)?.child(Step::key(&part.key)))).collect()
    }
}

/// Returns a field with the same path and no node, so that the path is looked up again.
fn unpinned(field: &Field) -> Field {
    Field::new(field.resource, field.path.clone())
}
