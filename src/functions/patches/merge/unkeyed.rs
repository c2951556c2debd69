//! Replaces a list that has no merge key, unless the patch was plainly meant to merge into it.

use rustc_hash::FxHashSet;

use super::directive::{Directive, Nulls, as_value, asks_for_merge, is_list_directive};
use super::loss::{self, Loss, count_lost_entries, merge_key, name_of};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::yaml::{NodeId, Path, Shape, Step, Value};

/// Writes the patch's list at `field`, where `list` is the old one if there is any.
pub(super) fn replace(editor: &mut Editor, field: &Field, list: Option<NodeId>, patch: &Value) -> Result<()> {
    let new = as_value(patch, if list.is_some() { Nulls::Keep } else { Nulls::Drop });
    let old = match list.filter(|_| !patch.items().is_empty()) {
        Some(list) => editor.tree().bare_value(list)?,
        None => Value::list([]),
    };
    let replacement = ListReplacement { field, old: &old, patch, new: &new };
    if patch.items().iter().any(|entry| Directive::of(entry) == Directive::Delete) {
        let message =
            format!("`$patch: delete` cannot find its entry, because the list {} has no merge key", field.path);
        return Err(Diagnostic::new(Code::MissingMergeKey, message).hint(replacement.merge_hint(editor, None)));
    }
    if let Some(directive) = patch.items().iter().find(|entry| asks_for_merge(entry))
        && count_lost_entries(&old, patch, &new) > 0
    {
        return replacement.append(editor, directive);
    }
    if !old.items().is_empty() {
        replacement.check_losses(editor)?;
    }
    editor.set(field, &new).map(drop)
}

/// Returns those of `items` that equal no item of the list.
pub(super) fn difference(items: &[Value], list: &Value) -> Vec<Value> {
    let present: FxHashSet<&Value> = list.items().iter().collect();
    items.iter().filter(|item| !present.contains(item)).cloned().collect()
}

/// A list, and the patch's list that is to take its place.
struct ListReplacement<'r> {
    field: &'r Field,
    old: &'r Value,
    patch: &'r Value,
    /// The patch without its directives.
    new: &'r Value,
}

impl ListReplacement<'_> {
    /// Carries out a `$patch: merge` by appending the entries that the list lacks.
    fn append(&self, editor: &mut Editor, directive: &Value) -> Result<()> {
        let additions = difference(self.new.items(), self.old);
        let old_names = loss::index_by_name(self.old);
        let repeats_name = additions.iter().filter_map(name_of).any(|name| old_names.contains_key(name));
        if !is_list_directive(directive) || repeats_name {
            let message =
                format!("`$patch: merge` cannot match entries, because the list {} has no merge key", self.field.path);
            let hint = format!("{}; op: addAll in a JSON patch appends", self.merge_hint(editor, None));
            return Err(Diagnostic::new(Code::MissingMergeKey, message).hint(hint));
        }
        editor.insert(&self.field.child(Step::Index(self.old.items().len())), &additions)
    }

    /// Refuses an entry that is only a part of the old one with its name, and reports other losses.
    fn check_losses(&self, editor: &mut Editor) -> Result<()> {
        let schema = editor.schema(self.field)?;
        if editor.schemas().is_replaced_by_hint(schema) {
            return Ok(());
        }
        let loss = loss::in_named_entries(editor, schema, self.old, self.patch)?;
        if let Some(loss) = loss.as_ref().filter(|loss| loss.is_omission) {
            let sensitivity = editor.sensitivity(self.field);
            let message = format!(
                "the list {} has no merge key, so the patch's list would replace it, and the entry {} would lose {}",
                self.field.path,
                sensitivity.quote(loss.entry),
                sensitivity.quote(loss.missing)
            );
            return Err(Diagnostic::new(Code::PartialListEntry, message).hint(self.hint(editor, Some(loss))));
        }
        if editor.schemas().merge(schema)?.is_some() {
            return Ok(());
        }
        if let Some(entries) = self.describe_lost_entries() {
            self.report(editor, &format!("{entries} lost"), None)?;
        } else if let Some(loss) = &loss {
            let [entry, missing] = [loss.entry, loss.missing].map(|text| editor.sensitivity(self.field).quote(text));
            self.report(editor, &format!("the entry {entry} loses {missing}"), Some(loss))?;
        }
        Ok(())
    }

    /// Says how many mappings the patch leaves out. Scalars, such as `args`, are replaced every day and on purpose.
    fn describe_lost_entries(&self) -> Option<String> {
        if !self.old.items().iter().any(|item| item.shape() == Shape::Map) || !loss::could_merge(self.old, self.patch) {
            return None;
        }
        Some(match (count_lost_entries(self.old, self.patch, self.new), self.old.items().len()) {
            (0, _) => return None,
            (1, 1) => "its one entry is".into(),
            (lost, length) if lost == length => format!("its {length} entries are"),
            (lost, length) => format!("{lost} of its {length} entries {}", if lost == 1 { "is" } else { "are" }),
        })
    }

    /// Reports a loss as a note if a schema describes the list, and otherwise as a warning.
    fn report(&self, editor: &mut Editor, outcome: &str, loss: Option<&Loss>) -> Result<()> {
        let field = self.field;
        let hint = self.hint(editor, loss);
        let diagnostic = |reason| {
            Diagnostic::new(Code::ListReplaced, format!("{reason}, so the patch's list replaces it, and {outcome}"))
                .hint(hint)
        };
        // A kustomization's types say nothing of how its lists are meant to merge.
        if editor.kind(field)?.is_some() && !editor.resources().resource(field.resource).is_kustomization() {
            editor.note_at(diagnostic(format!("the list {} has no merge key", field.path)), field);
        } else {
            editor.warn_at(diagnostic(format!("no schema describes the list {}", field.path)), field);
        }
        Ok(())
    }

    /// Says how to merge the list, and how to replace it on purpose.
    fn hint(&self, editor: &Editor, loss: Option<&Loss>) -> String {
        format!(
            "{}; {}an entry `- $patch: replace` says that replacing is meant",
            self.merge_hint(editor, loss),
            if self.field.path.contains(&Step::Inside) { "" } else { "`mergeKeys: []` or " }
        )
    }

    /// Returns the `schemas` entry that merges the list, and the nested lists on the path to `loss`.
    fn merge_hint(&self, editor: &Editor, loss: Option<&Loss>) -> String {
        if self.field.path.contains(&Step::Inside) {
            return "within a string, only a JSON patch changes single entries".into();
        }
        let Some(key) = merge_key(self.old, self.patch) else {
            return "no key tells the entries apart, so only a JSON patch changes single ones".into();
        };
        let describe = |path: &Path, key: &str| {
            let path = path.to_string();
            format!("{}: {{mergeKeys: [{key}]}}", if path.contains('[') { format!("{path:?}") } else { path })
        };
        let mut path = Path(self.field.path.iter().filter(|step| matches!(step, Step::Key(_))).cloned().collect());
        let mut fields = vec![describe(&path, key)];
        for &(step, key) in loss.iter().flat_map(|loss| loss.path.iter().rev()) {
            path.0.push(Step::key(step));
            if let Some(key) = key {
                fields.push(describe(&path, key));
            }
        }
        let kind = &editor.resources().identity(self.field.resource).kind;
        format!("to merge it, add to the config: schemas: [{{kind: {kind}, fields: {{{}}}}}]", fields.join(", "))
    }
}
