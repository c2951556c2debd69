//! Edits that leave what the API server refuses, by the rules of its built-in types.

use super::editor::Editor;
use super::field::Field;
use super::rules::Rule;
use super::slip::is_slip;
use super::suspects::Suspect;
use crate::krm::{Diagnostic, ResourceId, Result, did_you_mean, nearest};
use crate::schema::Schema;
use crate::yaml::{NodeId, Step, Value};

impl Editor {
    pub fn rule(&mut self, schema: Schema) -> Option<Rule> {
        let schemas = &self.schemas;
        *self.conflicts.rules.entry(schema).or_insert_with(|| schemas.builtin_names(schema).find_map(Rule::of))
    }

    /// Gives the warning at the end of the run, unless a later edit has mended the mapping.
    pub fn suspect(&mut self, field: &Field, map: NodeId, rule: Rule, warning: Diagnostic) {
        let warning = self.as_warning(self.locate(warning, field));
        self.conflicts.suspects.push(Suspect { resource: field.resource, map, rule, warning });
    }

    pub(super) fn tell_of_conflicts(&mut self) {
        for Suspect { resource, map, rule, warning } in std::mem::take(&mut self.conflicts.suspects) {
            let (tree, resource) = (self.tree(), self.package.resource(resource));
            let now = tree.path_to(resource.root, map).and_then(|path| tree.find(resource.root, &path));
            if !resource.is_removed() && now.is_some_and(|map| rule.is_broken(tree, map)) {
                self.journal.say(warning);
            }
        }
    }

    /// Whether a missing field is ruled out by one that is set, as `value` is by `valueFrom`.
    pub fn is_ruled_out(&mut self, field: &Field, value: &Value) -> Result<bool> {
        let Some((holder, key)) = self.keys_to_make(field).into_iter().next() else { return Ok(false) };
        let schema = self.schema(&holder)?;
        let (rule, map) = (self.rule(schema), self.node(&holder));
        Ok(rule.zip(map).is_some_and(|(rule, map)| rule.bars(self.tree(), map, &key, value)))
    }

    /// Why a missing field cannot be made, if Kubernetes' own type lacks a key on the way to it; and
    /// whether that looks like a slip of the pen.
    pub fn unknown_key(&mut self, field: &Field) -> Result<Option<(Diagnostic, bool)>> {
        // A `$` starts a directive, in a patch file.
        for (holder, key) in self.keys_to_make(field).into_iter().take_while(|(_, key)| !key.starts_with('$')) {
            let (schema, is_known) = (self.schema_within(&holder)?, self.has_known_version(field.resource)?);
            if let Some(keys) =
                self.schemas.only_keys(schema).filter(|_| is_known && !self.schemas.declares(schema, &key))
            {
                let hint = match nearest(&key, &keys) {
                    Some(_) => did_you_mean(&key, &keys, "keys"),
                    None => "check the path and the selection; if it is new in Kubernetes, add it with a patch".into(),
                };
                let error = Diagnostic::new(format!("Kubernetes has no key {key:?} here")).hint(hint);
                return Ok(Some((self.locate(error, &holder), keys.iter().any(|known| is_slip(&key, known)))));
            }
        }
        Ok(None)
    }

    /// Another version of a built-in kind borrows its types, but may have other keys.
    fn has_known_version(&mut self, id: ResourceId) -> Result<bool> {
        let (schema, version) = (self.schema(&Field::root(id))?, self.package.identity(id).version());
        Ok(self.schemas.builtin_names(schema).all(|name| name.rsplit('.').nth(1) == Some(version)))
    }

    /// Each key that a write to the field would add, from the top, with the field that is to hold it.
    fn keys_to_make(&self, field: &Field) -> Vec<(Field, String)> {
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
