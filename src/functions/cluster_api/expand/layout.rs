//! Lays the operations of one patch out as several patches, since only a patch can have a condition.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::additions::Addition;
use super::guard::Guard;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Cause, Editor, Field};
use crate::functions::cluster_api::admission::{MAX_CONDITION, MAX_NAME, MAX_OPERATIONS};
use crate::functions::cluster_api::model::{ClassPatch, PatchOperation};
use crate::go::template::ClusterApiTemplate;
use crate::yaml::{ArrangedItem, Step, Style, Tree, Value};

/// An operation of the expanded class.
enum PlannedOperation<'p> {
    /// An operation that stays as it is, and its index.
    Keep(usize, &'p PatchOperation),
    New(Value),
}

/// Consecutive operations that have the same guard, and so become one patch.
struct GuardedGroup<'p> {
    guard: Guard,
    /// The patch's new `enabledIf`, if the guard needs one.
    condition: Option<String>,
    /// The operations, by the index of the definition that they come from.
    definitions: Vec<(usize, Vec<PlannedOperation<'p>>)>,
}

/// The patches that one patch of the class becomes.
pub struct PatchLayout<'p> {
    patch: &'p ClassPatch,
    groups: Vec<GuardedGroup<'p>>,
    pub is_changed: bool,
    /// Whether an earlier run wrote the patch, and so may have numbered its name.
    is_extended: bool,
}

impl<'p> PatchLayout<'p> {
    pub fn new(patch: &'p ClassPatch) -> Self {
        Self { patch, groups: Vec::new(), is_changed: false, is_extended: false }
    }

    /// Returns how many patches this one becomes.
    pub fn count(&self) -> usize {
        if self.is_changed { self.groups.len() } else { 1 }
    }

    pub fn keep(&mut self, definition: usize, index: usize, operation: &'p PatchOperation) -> Result<()> {
        self.push(Guard::default(), definition, PlannedOperation::Keep(index, operation))
    }

    /// Replaces an operation by its additions. The first of them takes over its comments.
    pub fn replace(
        &mut self,
        tree: &Tree,
        definition: usize,
        operation: &PatchOperation,
        additions: Vec<Addition>,
    ) -> Result<()> {
        self.is_changed = true;
        let mut commented = tree.entry_value(operation.location.node)?;
        // The value is about to be replaced. The items of a literal list bring their own comments.
        let mut displaced = Vec::new();
        for key in ["value", "valueFrom"] {
            let Some(old) = commented.get(key) else { continue };
            for part in [old].into_iter().chain(old.entries().map(|(_, part)| part)) {
                displaced.extend(part.comments_above().iter().cloned().chain(part.comment().map(String::from)));
            }
        }
        commented.add_comments_above(displaced);
        self.add(tree, definition, commented, tree.bare_value(operation.location.node)?, additions)
    }

    /// Keeps an operation that an earlier run wrote, and adds those for the items after its own.
    pub fn extend(
        &mut self,
        tree: &Tree,
        (definition, index): (usize, usize),
        operation: &'p PatchOperation,
        mut additions: Vec<Addition>,
    ) -> Result<()> {
        self.is_changed |= !additions.is_empty();
        self.is_extended = true;
        let bare = tree.bare_value(operation.location.node)?;
        if operation.tokens.last().is_some_and(|last| last == "-") {
            self.keep(definition, index, operation)?;
            self.add(tree, definition, bare.clone(), bare, additions)
        } else {
            additions.reverse();
            self.add(tree, definition, bare.clone(), bare, additions)?;
            self.keep(definition, index, operation)
        }
    }

    /// Adds one operation for each addition: a copy of `other` with another value, except that the first copies
    /// `first`.
    fn add(
        &mut self,
        tree: &Tree,
        definition: usize,
        first: Value,
        other: Value,
        additions: Vec<Addition>,
    ) -> Result<()> {
        let list = tree.get(self.patch.definitions[definition].location.node, "jsonPatches");
        let mut first = Some(first);
        let is_flow = list.is_some_and(|list| tree.style(list) == Style::Flow);
        for Addition { guard, entry: (key, value), comments, .. } in additions {
            let mut new = first.take().unwrap_or_else(|| other.clone());
            if let Some(op) = new.get_mut("op") {
                *op = op.with_data(Value::string("add").data);
            }
            new.remove(if key == "value" { "valueFrom" } else { "value" });
            new.insert(key, value);
            new.add_comments_above(comments);
            // Flow style has no room for a comment.
            if is_flow && has_comments(&new) {
                return Err(Diagnostic::new(
                    Code::UnsafeEdit,
                    "a comment would be lost, because `jsonPatches` is in flow style",
                )
                .hint("write that list in block style, with a `-` before each operation, or remove the comment"));
            }
            if new.children().any(has_comments) {
                new.style = Style::Block;
            }
            self.push(guard, definition, PlannedOperation::New(new))?;
        }
        Ok(())
    }

    fn push(&mut self, guard: Guard, definition: usize, planned: PlannedOperation<'p>) -> Result<()> {
        let mut group = match self.groups.pop_if(|group| group.guard == guard) {
            Some(group) => group,
            None => GuardedGroup { condition: self.condition(&guard)?, guard, definitions: Vec::new() },
        };
        let (_, mut operations) = group.definitions.pop_if(|(own, _)| *own == definition).unwrap_or_default();
        operations.push(planned);
        if self.is_changed && operations.len() > MAX_OPERATIONS {
            let message =
                format!("its definition would have more than the {MAX_OPERATIONS} operations that Cluster API takes");
            return Err(Diagnostic::new(Code::CannotExpand, message).hint("spread the items over several definitions"));
        }
        group.definitions.push((definition, operations));
        self.groups.push(group);
        Ok(())
    }

    fn condition(&self, guard: &Guard) -> Result<Option<String>> {
        if guard.is_always() {
            return Ok(None);
        }
        let condition = guard.condition(self.patch.enabled_if.as_ref().map(|old| old.text.as_str()));
        let length = condition.chars().count();
        if length > MAX_CONDITION {
            let message = format!(
                "an item's `enabledIf` would have {length} characters, and Cluster API takes at most {MAX_CONDITION}"
            );
            return Err(Diagnostic::new(Code::CannotExpand, message)
                .hint("shorten the patch's `enabledIf`, or the conditions around the item"));
        }
        ClusterApiTemplate::parse(&condition)
            .map_err(|reason| Diagnostic::new(Code::InvalidTemplate, reason).prefixed("in an item's `enabledIf`, "))?;
        Ok(Some(condition))
    }

    /// Returns the patches that go after the first. `names` are the patch names that are taken.
    pub fn later_patches(&self, tree: &Tree, names: &mut FxHashSet<String>) -> Result<Vec<Value>> {
        let mut patches = Vec::new();
        let name = self.patch.name.text.as_str();
        let is_numbered = |(stem, number): &(&str, &str)| number.parse::<usize>().is_ok() && names.contains(*stem);
        let stem =
            name.rsplit_once('-').filter(is_numbered).filter(|_| self.is_extended).map_or(name, |(stem, _)| stem);
        let stem: String = stem.chars().take(MAX_NAME - "-10000".len()).collect();
        let mut fresh = (2..).map(|number| format!("{stem}-{number}")).filter(|name| names.insert(name.clone()));
        let mut seen: FxHashSet<usize> =
            self.groups.iter().take(1).flat_map(|group| &group.definitions).map(|(index, _)| *index).collect();
        for (group, name) in self.groups.iter().skip(1).zip(&mut fresh) {
            let mut definitions = Vec::new();
            for (index, operations) in &group.definitions {
                // A definition that leaves the first patch takes its comments along, once.
                let node = self.patch.definitions[*index].location.node;
                let mut definition = if seen.insert(*index) { tree.entry_value(node)? } else { tree.bare_value(node)? };
                let operations = operations.iter().map(|planned| match planned {
                    PlannedOperation::Keep(_, operation) => Ok(tree.entry_value(operation.location.node)?),
                    PlannedOperation::New(value) => Ok(value.clone()),
                });
                let operations = Value::list(operations.collect::<Result<Vec<_>>>()?);
                if let Some(list) = definition.get_mut("jsonPatches") {
                    *list = list.with_data(operations.data);
                }
                definitions.push(definition);
            }
            let old = self.patch.enabled_if.as_ref().map(|old| &old.text);
            let condition = group.condition.as_ref().or(old).map(|text| ("enabledIf", readable(text)));
            let head = [("name", Value::string(&name))].into_iter().chain(condition);
            patches.push(Value::map(head.chain([("definitions", Value::list(definitions))])));
        }
        Ok(patches)
    }

    /// Turns the patch at `index` into the first group, so that its name and comments stay, and inserts `later`
    /// after it.
    pub fn write(self, editor: &mut Editor, list: &Field, index: usize, later: &[Value]) -> Result<()> {
        editor.set_cause(&Rc::new(Cause::patch(self.patch.location.clone())));
        let field = list.child(Step::Index(index));
        let Some(GuardedGroup { condition, definitions, .. }) = self.groups.into_iter().next() else {
            return editor.remove(&field);
        };
        editor.insert(&list.child(Step::Index(index + 1)), later)?;
        let kept: Vec<ArrangedItem> = definitions.iter().map(|(index, _)| ArrangedItem::Keep(*index)).collect();
        let definitions_field = field.child(Step::key("definitions"));
        for (index, operations) in definitions {
            let items = operations.into_iter().map(|planned| match planned {
                PlannedOperation::Keep(index, _) => ArrangedItem::Keep(index),
                PlannedOperation::New(value) => ArrangedItem::New(value),
            });
            let operations = definitions_field.child(Step::Index(index)).child(Step::key("jsonPatches"));
            editor.arrange(&operations, &items.collect::<Vec<_>>())?;
        }
        editor.arrange(&definitions_field, &kept)?;
        if let Some(condition) = condition {
            editor.set(&field.child(Step::key("enabledIf")), &readable(&condition))?;
        }
        Ok(())
    }
}

fn has_comments(value: &Value) -> bool {
    value.comment().is_some() || !value.comments_above().is_empty() || value.children().any(has_comments)
}

/// Returns a condition as a string, in single quotes if it has double ones, which would need escapes.
fn readable(condition: &str) -> Value {
    let mut value = Value::string(condition);
    if condition.contains('"') && !condition.contains('\n') {
        value.style = Style::Single;
    }
    value
}
