//! Refuses a run whose edits leave what the API server would refuse.
//!
//! Each write is inspected at once, while its schema and its cause are known. The verdict waits for
//! the end of the run, because a later edit may complete the change.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::Rule;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::{ResourceId, Role};
use crate::schema::{Format, Schema};
use crate::yaml::{NodeId, Shape, Step, Value};

#[derive(Default)]
pub struct ApiServerChecks {
    rules: FxHashMap<Schema, &'static [Rule]>,
    /// The mappings that broke a rule before any edit, which is not this run's fault.
    preexisting: FxHashSet<(NodeId, Rule)>,
    violations: BTreeMap<(ResourceId, NodeId), Vec<(Violation, Diagnostic)>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Violation {
    Rule(Rule),
    Format(Format),
    MisspeltKey,
}

impl Editor {
    fn rules(&mut self, schema: Schema) -> &'static [Rule] {
        let schemas = &self.workspace.schemas;
        let look_up = || schemas.builtin_names(schema).find_map(Rule::of).unwrap_or_default();
        self.api_server.rules.entry(schema).or_insert_with(look_up)
    }

    /// Whether a field that is not set is ruled out by one that is, as `value` is by `valueFrom`.
    pub fn conflicts_with_sibling(&mut self, field: &Field, value: &Value) -> Result<bool> {
        let last = || Some((field.parent(), field.path.last()?.as_key()?.to_owned()));
        let Some((holder, key)) = self.missing_keys(field).into_iter().next().or_else(last) else { return Ok(false) };
        let Some(map) = self.node(&holder) else { return Ok(false) };
        let schema = self.schema(&holder)?;
        Ok(self.rules(schema).iter().any(|rule| rule.bars(self.tree(), map, &key, value)))
    }

    /// Inspects a field that was just written or removed. `was_set` tells whether it had a value.
    pub(in crate::edit) fn inspect_write(&mut self, field: &Field, new: Option<NodeId>, was_set: bool) -> Result<()> {
        let levels_up = match &field.path[..] {
            [.., Step::Key(list), Step::Index(_), Step::Key(key)] if list == "ports" && key == "name" => Some(3),
            [.., Step::Key(list), Step::Index(_)] if list == "ports" => Some(2),
            [.., Step::Key(key)] if new.is_some() && (!was_set || key == "type" || key == "ports") => Some(1),
            _ => None,
        };
        if let Some(levels) = levels_up {
            let holder = (0..levels).fold(field.clone(), |field, _| field.parent());
            let key = field.path[holder.path.len()].as_key().unwrap_or_default();
            let schema = self.schema_within(&holder)?;
            for &rule in self.rules(schema).iter().filter(|rule| rule.is_about(key)) {
                if let Some(map) = self.node(&holder) {
                    self.inspect_rule(&holder, map, rule, Some(key));
                }
            }
            if let Some(new) = new.filter(|_| levels == 1 && !was_set) {
                self.inspect_key(field, new, schema)?;
            }
        }
        let Some(new) = new else { return Ok(()) };
        let schema = self.schema(field)?;
        self.inspect_value(field, new, schema)
    }

    fn inspect_value(&mut self, field: &Field, node: NodeId, schema: Schema) -> Result<()> {
        if schema == Schema::UNKNOWN {
            return Ok(());
        }
        let tree = self.tree();
        let is_written = |node| tree.is_edited(node) || tree.is_replaced(node);
        match tree.shape(node) {
            Shape::Scalar => self.inspect_format(field, node, schema),
            Shape::List => {
                let items: Vec<_> = tree.items(node).enumerate().filter(|&(_, item)| is_written(item)).collect();
                let schema = self.workspace.schemas.item(schema)?;
                for (index, item) in items {
                    self.inspect_value(&field.child(Step::Index(index)), item, schema)?;
                }
            }
            Shape::Map => {
                let written = tree.entries(node).filter(|&(_, value)| is_written(value));
                let entries: Vec<_> =
                    written.filter_map(|(key, value)| Some((Step::key(&tree.text(key)?), key, value))).collect();
                for &rule in self.rules(schema) {
                    self.inspect_rule(field, node, rule, None);
                }
                for (step, key, value) in entries {
                    let inner = self.workspace.schemas.field(schema, step.as_key().unwrap_or_default())?;
                    let child = field.child(step);
                    if self.tree().is_replaced(key) {
                        self.inspect_key(&child, value, schema)?;
                    }
                    self.inspect_value(&child, value, inner)?;
                }
            }
        }
        Ok(())
    }

    fn inspect_rule(&mut self, field: &Field, map: NodeId, rule: Rule, written: Option<&str>) {
        let is_patch_file = self.resources().resource(field.resource).role() == Role::Fragment;
        if is_patch_file && matches!(rule, Rule::NeedsImage | Rule::Ports { .. })
            || self.api_server.preexisting.contains(&(map, rule))
            || !rule.is_broken(self.tree(), map)
        {
            return;
        }
        if !self.is_suspected(field, map, Violation::Rule(rule)) && !self.tree().is_replaced(map) {
            let original = self.workspace.resources.tree.original(map);
            if rule == Rule::NeedsImage || rule.is_broken(self.tree(), original) {
                self.api_server.preexisting.insert((map, rule));
                return;
            }
        }
        if let Some(error) = rule.explain(self.tree(), map, &field.path, written, self.sensitivity(field)) {
            self.suspect(field, map, Violation::Rule(rule), error);
        }
    }

    fn inspect_format(&mut self, field: &Field, node: NodeId, schema: Schema) {
        let Some(format) = self.workspace.schemas.format(schema).filter(|&format| self.breaks_format(node, format))
        else {
            return;
        };
        let shown = self.sensitivity(field).quote(&self.tree().text(node).unwrap_or_default());
        let (what, hint) = match format {
            Format::Base64 => (
                "base64",
                "encode it, as `printf %s VALUE | base64` does; a Secret takes plain text under `stringData`",
            ),
            Format::Quantity => ("a quantity", "write a number with a suffix such as m, M, G, Mi or Gi, as in 1Gi"),
        };
        let error = Diagnostic::new(
            Code::InvalidField,
            format!("the value {shown} is not {what}, so the API server refuses it"),
        );
        self.suspect(field, node, Violation::Format(format), error.hint(hint));
    }

    fn breaks_format(&self, node: NodeId, format: Format) -> bool {
        let tree = self.tree();
        tree.custom_tag(node).is_none() && tree.text_unless_null(node).is_some_and(|text| !format.accepts(&text))
    }

    /// A key that is merely unknown may be newer than the built-in types, so only a typo is refused.
    fn inspect_key(&mut self, field: &Field, value: NodeId, holder: Schema) -> Result<()> {
        let key = field.path.last().and_then(Step::as_key).unwrap_or_default();
        if let Some(unknown) = self.check_key(field.resource, holder, key)?.filter(|unknown| unknown.is_typo) {
            self.suspect(field, value, Violation::MisspeltKey, unknown.error);
        }
        Ok(())
    }

    fn is_suspected(&self, field: &Field, node: NodeId, violation: Violation) -> bool {
        let known = self.api_server.violations.get(&(field.resource, node));
        known.is_some_and(|known| known.iter().any(|(other, _)| *other == violation))
    }

    fn suspect(&mut self, field: &Field, node: NodeId, violation: Violation, error: Diagnostic) {
        let error = self.locate(error, field);
        let known = self.api_server.violations.entry((field.resource, node)).or_default();
        known.retain(|(other, _)| *other != violation);
        known.push((violation, error));
    }

    /// Fails the run for each violation that no later edit has mended.
    pub fn report_violations(&mut self) {
        for ((id, node), violations) in std::mem::take(&mut self.api_server.violations) {
            let (tree, resource) = (self.tree(), self.resources().resource(id));
            let current = tree.path_to(resource.root, node).and_then(|path| tree.find(resource.root, &path));
            let Some(current) = current.filter(|_| !resource.is_removed()) else { continue };
            for (violation, error) in violations {
                let remains = match violation {
                    Violation::Rule(rule) => rule.is_broken(self.tree(), current),
                    Violation::Format(format) => self.breaks_format(current, format),
                    Violation::MisspeltKey => current == node,
                };
                if remains {
                    self.fail(error);
                }
            }
        }
    }
}
