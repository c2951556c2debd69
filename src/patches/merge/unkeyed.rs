//! A list with no merge key is replaced, and what that loses is told.

use rustc_hash::FxHashSet;

use super::directive::{Directive, Nulls, as_value, asks_for_merge, is_about_list};
use crate::edit::{Editor, Field};
use crate::krm::{Diagnostic, Result};
use crate::schema::ListMerge;
use crate::yaml::{NodeId, Path, Shape, Step, Tree, Value};

/// In a longer patch, an old entry counts as kept only if it is there unchanged.
const MAX_COMPARED: usize = 64;

pub(super) fn replace(editor: &mut Editor, field: &Field, list: Option<NodeId>, patch: &Value) -> Result<()> {
    if patch.items().iter().any(|entry| Directive::of(entry) == Directive::Delete) {
        let message =
            format!("`$patch: delete` cannot find its entry, because the list {} has no merge key", field.path);
        return Err(Diagnostic::new(message).hint(how_to_merge(editor, field, patch)));
    }
    let new = as_value(patch, if list.is_some() { Nulls::Keep } else { Nulls::Drop });
    match (list, patch.items().iter().find(|entry| asks_for_merge(entry))) {
        (Some(list), Some(asking)) if count_lost(editor.tree(), list, &new)? > 0 => {
            let outcome = if is_about_list(asking) { "appended" } else { "written in place of the old ones" };
            let message = format!(
                "`$patch: merge` cannot match entries, because the list {} has no merge key; the patch's are {outcome}",
                field.path
            );
            let hint = format!("{}; op: addAll in a JSON patch appends", how_to_merge(editor, field, patch));
            editor.warn_at(Diagnostic::new(message).hint(hint), field);
            if is_about_list(asking) {
                let end = field.child(Step::Index(editor.tree().len(list)));
                return editor.insert(&end, &not_among(editor.tree(), list, new.items())?);
            }
        }
        (Some(list), None) if !patch.items().is_empty() => tell_of_lost(editor, field, list, &new)?,
        _ => {}
    }
    editor.set(field, &new).map(drop)
}

/// Those of `items` that equal none of the list's.
pub(super) fn not_among(tree: &Tree, list: NodeId, items: &[Value]) -> Result<Vec<Value>> {
    let old = tree.bare_value(list)?;
    let old: FxHashSet<&Value> = old.items().iter().collect();
    Ok(items.iter().filter(|item| !old.contains(item)).cloned().collect())
}

/// Scalars, such as `args`, are replaced every day and on purpose.
fn tell_of_lost(editor: &mut Editor, field: &Field, list: NodeId, new: &Value) -> Result<()> {
    let (tree, path) = (editor.tree(), &field.path);
    if !tree.items(list).any(|item| tree.shape(item) == Shape::Map) || tree.holds(list, new) {
        return Ok(());
    }
    let (length, schema) = (tree.len(list), editor.schema(field)?);
    if editor.schemas().merge(schema)? == Some(&ListMerge::Replace) {
        return Ok(());
    }
    let is_described = editor.kind(field)?.is_some();
    let lost = if is_described { count_lost(editor.tree(), list, new)? } else { length };
    let lost = match (lost, length) {
        (0, _) => return Ok(()),
        (1, 1) => "its one entry is".into(),
        _ if lost == length => format!("its {length} entries are"),
        _ => format!("{lost} of its {length} entries {}", if lost == 1 { "is" } else { "are" }),
    };
    let hint = format!(
        "{}; {}an entry `- $patch: replace` says that replacing is meant",
        how_to_merge(editor, field, new),
        if path.contains(&Step::Inside) { "" } else { "`mergeKeys: []` or " }
    );
    let told = |why| Diagnostic::new(format!("{why}, so the patch's list replaces it, and {lost} lost")).hint(hint);
    if is_described {
        editor.note_at(told(format!("the list {path} has no merge key")), field);
    } else {
        editor.warn_at(told(format!("no schema describes the list {path}")), field);
    }
    Ok(())
}

/// How many of the list's entries no entry of `new` repeats in full.
fn count_lost(tree: &Tree, list: NodeId, new: &Value) -> Result<usize> {
    let (old, equal): (_, FxHashSet<&Value>) = (tree.bare_value(list)?, new.items().iter().collect());
    let is_kept =
        |old: &Value| equal.contains(old) || new.items().iter().take(MAX_COMPARED).any(|new| covers(new, old));
    Ok(old.items().iter().filter(|old| !is_kept(old)).count())
}

fn covers(new: &Value, old: &Value) -> bool {
    match (new.shape(), old.shape()) {
        (Shape::Map, Shape::Map) => old.entries().all(|(key, old)| new.get(key).is_some_and(|new| covers(new, old))),
        (Shape::List, Shape::List) => {
            old.items().len() <= new.items().len()
                && new.items().iter().zip(old.items()).all(|(new, old)| covers(new, old))
        }
        _ => new == old,
    }
}

fn how_to_merge(editor: &Editor, field: &Field, patch: &Value) -> String {
    if field.path.contains(&Step::Inside) {
        return "within a string, only a JSON patch changes single entries".into();
    }
    let keys = || patch.items().iter().flat_map(Value::entries).filter(|(key, _)| !key.starts_with('$'));
    let key = match keys().find(|(key, _)| *key == "name").or_else(|| keys().next()) {
        Some(("metadata", _)) => "metadata.name",
        other => other.map_or("name", |(key, _)| key),
    };
    let kind = &editor.package().identity(field.resource).kind;
    let field = Path(field.path.iter().filter(|step| matches!(step, Step::Key(_))).cloned().collect()).to_string();
    let field = if field.contains('[') { format!("{field:?}") } else { field };
    format!("to merge it, add to the config: schemas: [{{kind: {kind}, fields: {{{field}: {{mergeKeys: [{key}]}}}}}}]")
}
