//! Refuses a run whose edits leave what the API server would refuse.
//!
//! Each write is inspected at once, while its schema and its cause are known. The verdict waits for
//! the end of the run, because a later edit may complete the change.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::{has_image, is_set};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::{ResourceId, Role};
use crate::schema::{Format, Rule, Schema};
use crate::yaml::{NodeId, Shape, Step, Value};

/// The violations that a run's edits have caused so far.
#[derive(Default)]
pub struct ApiServerChecks {
    /// A cache of the rules for each schema.
    rules: FxHashMap<Schema, &'static [Rule]>,
    /// The mappings that broke a rule before any edit, which is not this run's fault.
    preexisting: FxHashSet<(NodeId, Rule)>,
    /// A cache of resources as they were before any edit.
    original_roots: FxHashMap<ResourceId, NodeId>,
    /// The schema that each mapping had before the first edit to its `kind` or `apiVersion`.
    original_schemas: FxHashMap<NodeId, Schema>,
    /// The violations that fail the run unless a later edit mends them, by resource and node.
    pending: BTreeMap<ResourceId, BTreeMap<NodeId, Vec<(Violation, Diagnostic)>>>,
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
        let look_up = || schemas.builtin_names(schema).find_map(Rule::for_type).unwrap_or_default();
        self.api_server.rules.entry(schema).or_insert_with(look_up)
    }

    /// Returns whether another key rules out setting the field to `value`, as `valueFrom` rules out `value`.
    pub fn conflicts_with_sibling(&mut self, field: &Field, value: &Value) -> Result<bool> {
        let last = || Some((field.parent(), field.path.last()?.as_key()?.to_owned()));
        let Some((parent, key)) = self.missing_keys(field).into_iter().next().or_else(last) else { return Ok(false) };
        let Some(map) = self.node(&parent) else { return Ok(false) };
        let schema = self.schema(&parent)?;
        Ok(self.rules(schema).iter().any(|rule| rule.forbids(self.tree(), map, &key, value)))
    }

    /// Inspects a field that was just written or removed. `was_set` tells whether it had a value before.
    pub(in crate::edit) fn inspect_write(&mut self, field: &Field, new: Option<NodeId>, was_set: bool) -> Result<()> {
        // A write can also break a rule of a mapping that lies this many levels above the field.
        let levels_up = match &field.path[..] {
            [.., Step::Key(list), Step::Index(_), Step::Key(key)] if list == "ports" && key == "name" => Some(3),
            [.., Step::Key(list), Step::Index(_)] if list == "ports" => Some(2),
            [.., Step::Key(key)] if key == "image" && !new.is_some_and(|new| is_set(self.tree(), new)) => Some(1),
            [.., Step::Key(key)] if new.is_some() && (!was_set || key == "type" || key == "ports") => Some(1),
            _ => None,
        };
        if let Some(levels) = levels_up {
            let ancestor = (0..levels).fold(field.clone(), |field, _| field.parent());
            let key = field.path[ancestor.path.len()].as_key().unwrap_or_default();
            let schema = self.schema_within(&ancestor)?;
            for &rule in self.rules(schema).iter().filter(|rule| rule.concerns(key)) {
                if let Some(map) = self.node(&ancestor) {
                    self.inspect_edited_map(&ancestor, map, rule, Some(key))?;
                }
            }
            if let Some(new) = new.filter(|_| levels == 1 && !was_set) {
                self.inspect_key(field, new, schema)?;
            }
        }
        let Some(new) = new else { return Ok(()) };
        let schema = self.schema(field)?;
        self.inspect_written(field, new, schema)
    }

    /// Inspects the parts of a value that edits have written.
    fn inspect_written(&mut self, field: &Field, node: NodeId, schema: Schema) -> Result<()> {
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
                    self.inspect_written(&field.child(Step::Index(index)), item, schema)?;
                }
            }
            Shape::Map => {
                let written = tree.entries(node).filter(|&(_, value)| is_written(value));
                let entries: Vec<_> =
                    written.filter_map(|(key, value)| Some((Step::key(&tree.text(key)?), key, value))).collect();
                for &rule in self.rules(schema) {
                    self.inspect_edited_map(field, node, rule, None)?;
                }
                for (step, key, value) in entries {
                    let value_schema = self.workspace.schemas.field(schema, step.as_key().unwrap_or_default())?;
                    let child = field.child(step);
                    if self.tree().is_replaced(key) {
                        self.inspect_key(&child, value, schema)?;
                    }
                    self.inspect_written(&child, value, value_schema)?;
                }
            }
        }
        Ok(())
    }

    /// If a write to the field can change the kind of a resource, returns that resource's mapping and its first schema.
    pub(in crate::edit) fn mapping_typed_by(&mut self, field: &Field) -> Result<Option<(Field, Schema)>> {
        let map = match field.path.last() {
            None => Field::root(field.resource),
            Some(Step::Key(key)) if key == "kind" || key == "apiVersion" => field.parent(),
            Some(_) => return Ok(None),
        };
        let Some(node) = self.node(&map) else { return Ok(None) };
        let schema = self.schema_within(&map)?;
        Ok(Some((map, *self.api_server.original_schemas.entry(node).or_insert(schema))))
    }

    /// Inspects a value that has another schema than `old` although it was not written.
    ///
    /// This happens when its key is renamed, or when its resource gets another kind. What was wrong
    /// under the old schema too is not reported.
    pub(in crate::edit) fn inspect_retyped(&mut self, field: &Field, old: Schema) -> Result<()> {
        let Some(node) = self.node(field) else { return Ok(()) };
        self.drop_inapplicable(field.resource, node)?;
        let new = self.schema_within(field)?;
        self.inspect_retyped_node(field, node, old, new)
    }

    fn inspect_retyped_node(&mut self, field: &Field, node: NodeId, old: Schema, new: Schema) -> Result<()> {
        if new == old || new == Schema::UNKNOWN {
            return Ok(());
        }
        self.tree().budget.charge(4 + field.path.len())?;
        match self.tree().shape(node) {
            Shape::Scalar if self.schemas().format(old) == self.schemas().format(new) => {}
            Shape::Scalar => self.inspect_format(field, node, new),
            Shape::List => {
                let old = self.schemas().item(old)?;
                let new = self.schemas().item(new)?;
                for (index, item) in self.tree().all_items(node).into_iter().enumerate() {
                    self.inspect_retyped_node(&field.child(Step::Index(index)), item, old, new)?;
                }
            }
            Shape::Map => {
                for &rule in self.rules(new) {
                    if !self.rules(old).contains(&rule) && self.breaks_rule(field, node, rule)? {
                        self.add_broken_rule(field, node, rule, None);
                    }
                }
                for (key, value) in self.tree().entries(node).collect::<Vec<_>>() {
                    let Some(key) = self.tree().text(key).map(String::from) else { continue };
                    let child = field.child(Step::key(&key));
                    if self.schemas().closed_keys(old).is_none() || self.schemas().declares(old, &key) {
                        self.inspect_key(&child, value, new)?;
                    }
                    let old = self.schemas().field(old, &key)?;
                    let new = self.schemas().field(new, &key)?;
                    self.inspect_retyped_node(&child, value, old, new)?;
                }
            }
        }
        Ok(())
    }

    /// Records a rule that an edited mapping breaks, unless the mapping broke it before the run.
    fn inspect_edited_map(&mut self, field: &Field, map: NodeId, rule: Rule, written_key: Option<&str>) -> Result<()> {
        if self.api_server.preexisting.contains(&(map, rule)) || !self.breaks_rule(field, map, rule)? {
            return Ok(());
        }
        if !self.is_pending(field, map, Violation::Rule(rule)) && !self.tree().is_replaced(map) {
            let original = self.workspace.resources.tree.original(map);
            if rule.is_broken(self.tree(), original) {
                self.api_server.preexisting.insert((map, rule));
                return Ok(());
            }
        }
        self.add_broken_rule(field, map, rule, written_key);
        Ok(())
    }

    /// Returns whether the mapping breaks the rule. A patch for another resource may leave parts out.
    fn breaks_rule(&mut self, field: &Field, map: NodeId, rule: Rule) -> Result<bool> {
        let is_patch_file = self.resources().resource(field.resource).role() == Role::Fragment;
        Ok(match rule {
            Rule::NeedsImage | Rule::Ports { .. } if is_patch_file => false,
            Rule::NeedsImage => rule.is_broken(self.tree(), map) && self.is_in_complete_pod(field)?,
            _ => rule.is_broken(self.tree(), map),
        })
    }

    /// Returns whether a container's pod has an image now, or had one in each container before the run.
    ///
    /// Any other pod is taken for a patch, even if no kustomization among the files says so.
    fn is_in_complete_pod(&mut self, container: &Field) -> Result<bool> {
        let path = container.parent().parent().path.join(Step::key("containers"));
        let root = self.resources().root(container.resource);
        let tree = &mut self.workspace.resources.tree;
        if let Some(list) = tree.find(root, &path) {
            if tree.items(list).any(|container| has_image(tree, container)) {
                return Ok(true);
            }
            tree.budget.charge(tree.len(list))?;
        }
        let original = *self.api_server.original_roots.entry(container.resource).or_insert_with(|| tree.original(root));
        let Some(list) = tree.find(original, &path) else { return Ok(false) };
        tree.budget.charge(tree.len(list))?;
        Ok(tree.len(list) > 0 && tree.items(list).all(|container| has_image(tree, container)))
    }

    fn add_broken_rule(&mut self, field: &Field, map: NodeId, rule: Rule, written_key: Option<&str>) {
        if let Some(error) = rule.explain(self.tree(), map, &field.path, written_key, self.sensitivity(field)) {
            self.add_pending(field, map, Violation::Rule(rule), error);
        }
    }

    fn inspect_format(&mut self, field: &Field, node: NodeId, schema: Schema) {
        let Some(format) = self.workspace.schemas.format(schema).filter(|&format| self.breaks_format(node, format))
        else {
            return;
        };
        let shown = self.sensitivity(field).quote(&self.tree().text(node).unwrap_or_default());
        let (expected, hint) = format.describe();
        let message = format!("the value {shown} is not {expected}, so the API server refuses it");
        self.add_pending(
            field,
            node,
            Violation::Format(format),
            Diagnostic::new(Code::InvalidField, message).hint(hint),
        );
    }

    fn breaks_format(&self, node: NodeId, format: Format) -> bool {
        let tree = self.tree();
        tree.custom_tag(node).is_none() && tree.text_unless_null(node).is_some_and(|text| !format.accepts(&text))
    }

    /// Records a key that is one letter from a real one. Any other unknown key may be newer than the built-in types.
    fn inspect_key(&mut self, field: &Field, value: NodeId, map_schema: Schema) -> Result<()> {
        let key = field.path.last().and_then(Step::as_key).unwrap_or_default();
        if let Some(unknown) = self.check_key(field.resource, map_schema, key)?.filter(|unknown| unknown.is_typo) {
            self.add_pending(field, value, Violation::MisspeltKey, unknown.error);
        }
        Ok(())
    }

    fn is_pending(&self, field: &Field, node: NodeId, violation: Violation) -> bool {
        let pending = self.api_server.pending.get(&field.resource).and_then(|of_resource| of_resource.get(&node));
        pending.is_some_and(|pending| pending.iter().any(|(other, _)| *other == violation))
    }

    fn add_pending(&mut self, field: &Field, node: NodeId, violation: Violation, error: Diagnostic) {
        let error = self.locate(error, field);
        let pending = self.api_server.pending.entry(field.resource).or_default().entry(node).or_default();
        pending.retain(|(other, _)| *other != violation);
        pending.push((violation, error));
    }

    /// Drops the pending violations at or under `top` that its new schema does not have.
    fn drop_inapplicable(&mut self, id: ResourceId, top: NodeId) -> Result<()> {
        let Some(mut of_resource) = self.api_server.pending.remove(&id) else { return Ok(()) };
        self.tree().budget.charge(8 * of_resource.len())?;
        for (&node, pending) in &mut of_resource {
            if !self.tree().ancestors(node).any(|ancestor| ancestor == top) {
                continue;
            }
            let Some(path) = self.tree().path_to(self.resources().root(id), node) else { continue };
            let field = Field::new(id, path);
            for (violation, error) in std::mem::take(pending) {
                if self.applies_to(&field, violation)? {
                    pending.push((violation, error));
                }
            }
        }
        self.api_server.pending.insert(id, of_resource);
        Ok(())
    }

    /// Returns whether the field's schema has the rule or the format, or lacks the key.
    fn applies_to(&mut self, field: &Field, violation: Violation) -> Result<bool> {
        Ok(match violation {
            Violation::Rule(rule) => {
                let schema = self.schema_within(field)?;
                self.rules(schema).contains(&rule)
            }
            Violation::Format(format) => {
                let schema = self.schema(field)?;
                self.schemas().format(schema) == Some(format)
            }
            Violation::MisspeltKey => {
                let schema = self.schema_within(&field.parent())?;
                let key = field.path.last().and_then(Step::as_key).unwrap_or_default();
                self.check_key(field.resource, schema, key)?.is_some_and(|unknown| unknown.is_typo)
            }
        })
    }

    /// Fails the run for each violation that no later edit has mended.
    pub fn report_violations(&mut self) {
        for (id, of_resource) in std::mem::take(&mut self.api_server.pending) {
            for (node, pending) in of_resource {
                let tree = self.tree();
                let resource = self.resources().resource(id);
                let current = tree.path_to(resource.root, node).and_then(|path| tree.find(resource.root, &path));
                let Some(current) = current.filter(|_| !resource.is_removed()) else { continue };
                for (violation, error) in pending {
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
}
