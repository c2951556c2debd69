//! Keys that a mapping's type does not have.

use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean, is_typo, nearest};
use crate::edit::{Editor, Field};
use crate::krm::ResourceId;
use crate::schema::Schema;
use crate::yaml::Step;

pub struct UnknownKey {
    pub error: Diagnostic,
    /// The key is one letter from one that the type has.
    pub is_typo: bool,
}

impl Editor {
    /// The first key on the way to a missing field that its mapping's type does not have.
    pub fn unknown_key(&mut self, field: &Field) -> Result<Option<UnknownKey>> {
        for (parent, key) in self.missing_keys(field) {
            let schema = self.schema_within(&parent)?;
            if let Some(unknown) = self.check_key(field.resource, schema, &key)? {
                return Ok(Some(UnknownKey { error: self.locate(unknown.error, &parent), ..unknown }));
            }
        }
        Ok(None)
    }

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

    /// Another version of a built-in kind borrows its types, but may have other keys.
    fn has_known_version(&mut self, id: ResourceId) -> Result<bool> {
        let (schema, version) = (self.schema(&Field::root(id))?, self.resources().identity(id).version());
        Ok(version.is_empty()
            || self.workspace.schemas.builtin_names(schema).all(|name| name.rsplit('.').nth(1) == Some(version)))
    }

    /// Each key that a write to the field would add, from the top, with the field that is to hold it.
    pub fn missing_keys(&self, field: &Field) -> Vec<(Field, String)> {
        if self.node(field).is_some() {
            return Vec::new();
        }
        let (mut missing, mut at) = (Vec::new(), field.clone());
        while !at.path.is_empty() && self.node(&at).is_none() {
            missing.extend(at.path.last().and_then(Step::as_key).map(|key| (at.parent(), key.to_string())));
            at = at.parent();
        }
        missing.reverse();
        missing
    }
}
