//! A list with no merge key is replaced, unless the patch was plainly meant to merge into it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::directive::{Directive, Nulls, as_value, asks_for_merge, is_list_directive};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::yaml::{NodeId, Path, Shape, Step, Tree, Value};

/// In a longer patch, an old entry counts as kept only if it is there unchanged.
const MAX_COMPARED: usize = 64;

pub(super) fn replace(editor: &mut Editor, field: &Field, list: Option<NodeId>, patch: &Value) -> Result<()> {
    if patch.items().iter().any(|entry| Directive::of(entry) == Directive::Delete) {
        let message =
            format!("`$patch: delete` cannot find its entry, because the list {} has no merge key", field.path);
        return Err(Diagnostic::new(Code::MissingMergeKey, message).hint(how_to_merge(editor, field, patch)));
    }
    let new = as_value(patch, if list.is_some() { Nulls::Keep } else { Nulls::Drop });
    let Some(list) = list.filter(|_| !patch.items().is_empty()) else { return editor.set(field, &new).map(drop) };
    let (old, schema) = (editor.tree().bare_value(list)?, editor.schema(field)?);
    if let Some(asking) = patch.items().iter().find(|entry| asks_for_merge(entry))
        && count_lost(&old, &new) > 0
    {
        let additions = not_among(editor.tree(), list, new.items())?;
        let old_names = by_name(&old);
        if !is_list_directive(asking) || additions.iter().filter_map(name_of).any(|name| old_names.contains_key(name)) {
            let message =
                format!("`$patch: merge` cannot match entries, because the list {} has no merge key", field.path);
            let hint = format!("{}; op: addAll in a JSON patch appends", how_to_merge(editor, field, patch));
            return Err(Diagnostic::new(Code::MissingMergeKey, message).hint(hint));
        }
        return editor.insert(&field.child(Step::Index(old.items().len())), &additions);
    }
    if !editor.schemas().is_replaced_by_hint(schema) {
        ensure_no_partial_entry(editor, field, &old, &new)?;
    }
    if editor.schemas().merge(schema)?.is_none() {
        report_lost(editor, field, &old, &new)?;
    }
    editor.set(field, &new).map(drop)
}

fn name_of(entry: &Value) -> Option<&str> {
    entry.get_text("name").or_else(|| entry.get("metadata")?.get_text("name"))
}

fn by_name(list: &Value) -> FxHashMap<&str, Vec<&Value>> {
    let mut entries: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for entry in list.items() {
        if let Some(name) = name_of(entry) {
            entries.entry(name).or_default().push(entry);
        }
    }
    entries
}

/// An entry that names an old one and lacks some of its keys was written to be merged into it.
fn ensure_no_partial_entry(editor: &Editor, field: &Field, old: &Value, new: &Value) -> Result<()> {
    let Some((name, lacking)) = partial_entry(old, new) else { return Ok(()) };
    let sensitivity = editor.sensitivity(field);
    let message = format!(
        "the list {} has no merge key, so the patch's list would replace it, and the entry {} would lose {}",
        field.path,
        sensitivity.quote(name),
        sensitivity.quote(lacking)
    );
    Err(Diagnostic::new(Code::PartialListEntry, message).hint(how_to_merge_or_replace(editor, field, new)))
}

/// The name of the first such entry, and a key that it lacks.
fn partial_entry<'v>(old: &'v Value, new: &'v Value) -> Option<(&'v str, &'v str)> {
    let old = by_name(old);
    new.items().iter().find_map(|entry| {
        let (name, namesakes) = old.get_key_value(name_of(entry)?)?;
        // Several entries may share a name, as the rules for one service do, and it may repeat any of them.
        let lacking = namesakes.iter().take(MAX_COMPARED).map(|old| lacking_key(old, entry));
        Some((*name, lacking.reduce(Option::and)??))
    })
}

/// A key of `old`, at any depth, that `new` lacks.
fn lacking_key<'v>(old: &'v Value, new: &'v Value) -> Option<&'v str> {
    match new.shape() {
        Shape::Map => old.entries().find_map(|(key, old)| new.get(key).map_or(Some(key), |new| lacking_key(old, new))),
        Shape::List => partial_entry(old, new).map(|(_, key)| key),
        Shape::Scalar => None,
    }
}

/// Those of `items` that equal none of the list's.
pub(super) fn not_among(tree: &Tree, list: NodeId, items: &[Value]) -> Result<Vec<Value>> {
    let old = tree.bare_value(list)?;
    let old: FxHashSet<&Value> = old.items().iter().collect();
    Ok(items.iter().filter(|item| !old.contains(item)).cloned().collect())
}

/// Tells of the mappings that the patch leaves out. Scalars, such as `args`, are replaced every day and on purpose.
fn report_lost(editor: &mut Editor, field: &Field, old: &Value, new: &Value) -> Result<()> {
    if !old.items().iter().any(|item| item.shape() == Shape::Map) {
        return Ok(());
    }
    let (length, lost) = (old.items().len(), count_lost(old, new));
    let lost = match (lost, length) {
        (0, _) => return Ok(()),
        (1, 1) => "its one entry is".into(),
        _ if lost == length => format!("its {length} entries are"),
        _ => format!("{lost} of its {length} entries {}", if lost == 1 { "is" } else { "are" }),
    };
    let (path, hint) = (&field.path, how_to_merge_or_replace(editor, field, new));
    let told = |reason| {
        Diagnostic::new(Code::ListReplaced, format!("{reason}, so the patch's list replaces it, and {lost} lost"))
            .hint(hint)
    };
    // A kustomization's types say nothing of how its lists are meant to merge.
    if editor.kind(field)?.is_some() && !editor.resources().resource(field.resource).is_kustomization() {
        editor.note_at(told(format!("the list {path} has no merge key")), field);
    } else {
        editor.warn_at(told(format!("no schema describes the list {path}")), field);
    }
    Ok(())
}

/// How many old entries have no successor: one that repeats them, or has their name and all their keys.
fn count_lost(old: &Value, new: &Value) -> usize {
    let (equal, named): (FxHashSet<&Value>, _) = (new.items().iter().collect(), by_name(new));
    let has_successor = |old: &Value| {
        let namesakes = name_of(old).and_then(|name| named.get(name)).map_or(&[][..], Vec::as_slice);
        equal.contains(old)
            || namesakes.iter().take(MAX_COMPARED).any(|new| lacking_key(old, new).is_none())
            || new.items().iter().take(MAX_COMPARED).any(|new| covers(new, old))
    };
    old.items().iter().filter(|old| !has_successor(old)).count()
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

fn how_to_merge_or_replace(editor: &Editor, field: &Field, patch: &Value) -> String {
    format!(
        "{}; {}an entry `- $patch: replace` says that replacing is meant",
        how_to_merge(editor, field, patch),
        if field.path.contains(&Step::Inside) { "" } else { "`mergeKeys: []` or " }
    )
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
    let kind = &editor.resources().identity(field.resource).kind;
    let field = Path(field.path.iter().filter(|step| matches!(step, Step::Key(_))).cloned().collect()).to_string();
    let field = if field.contains('[') { format!("{field:?}") } else { field };
    format!("to merge it, add to the config: schemas: [{{kind: {kind}, fields: {{{field}: {{mergeKeys: [{key}]}}}}}}]")
}
