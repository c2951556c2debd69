//! Finds the keys that a write would add although their mapping's type does not have them.

use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean, is_typo, nearest};
use crate::edit::{Editor, Field};
use crate::krm::ResourceId;
use crate::schema::Schema;
use crate::yaml::Step;

/// A key that its mapping's type does not have, with the error that says so.
pub struct UnknownKey {
    pub error: Diagnostic,
    /// Whether the key is one letter from one that the type has.
    pub is_typo: bool,
}

impl Editor {
    /// Returns the first key that a write to the field would add, and that its mapping's type does not have.
    pub fn unknown_key(&mut self, field: &Field) -> Result<Option<UnknownKey>> {
        for (parent, key) in self.missing_keys(field) {
            let schema = self.schema_within(&parent)?;
            if let Some(unknown) = self.check_key(field.resource, schema, &key)? {
                return Ok(Some(UnknownKey { error: self.locate(unknown.error, &parent), ..unknown }));
            }
        }
        Ok(None)
    }

    /// Checks one key against `parent`, the schema of its mapping.
    pub(super) fn check_key(&mut self, id: ResourceId, parent: Schema, key: &str) -> Result<Option<UnknownKey>> {
        // A `$` starts a directive, in a patch file.
        if self.workspace.schemas.field(parent, key)? != Schema::UNKNOWN
            || self.workspace.schemas.declares(parent, key)
            || key.starts_with('$')
            || !self.has_known_version(id)?
        {
            return Ok(None);
        }
        let Some(keys) = self.workspace.schemas.closed_keys(parent) else { return Ok(None) };
        let owner = if self.resources().resource(id).is_kustomization() { "kustomize" } else { "Kubernetes" };
        let hint = match nearest(key, &keys) {
            Some(_) => did_you_mean(key, &keys, "keys"),
            None => format!("check the path and the selection; if it is new in {owner}, add it with a patch"),
        };
        let error = Diagnostic::new(Code::UnknownKey, format!("{owner} has no key {key:?} here")).hint(hint);
        Ok(Some(UnknownKey { error, is_typo: keys.iter().any(|known| is_typo(key, known)) }))
    }

    /// Returns whether the built-in types are for the resource's own version. Another version may have other keys.
    fn has_known_version(&mut self, id: ResourceId) -> Result<bool> {
        let schema = self.schema(&Field::root(id))?;
        let version = self.resources().identity(id).version();
        Ok(version.is_empty()
            || self.workspace.schemas.builtin_names(schema).all(|name| name.rsplit('.').nth(1) == Some(version)))
    }

    /// Returns each key that a write to the field would add, outermost first, with the mapping that is to hold it.
    pub fn missing_keys(&self, field: &Field) -> Vec<(Field, String)> {
        if self.node(field).is_some() {
            return Vec::new();
        }
        let mut missing = Vec::new();
        let mut current = field.clone();
        while !current.path.is_empty() && self.node(&current).is_none() {
            if let Some(Step::Key(key)) = current.path.last() {
                missing.push((current.parent(), key.to_string()));
            }
            current = current.parent();
        }
        missing.reverse();
        missing
    }
}
