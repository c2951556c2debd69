//! Merges a value, and a mapping key by key. After an error, `path` is where it happened.

use rustc_hash::FxHashSet;

use super::directive::{DELETE_FROM, Directive, Nulls, RETAIN_KEYS, SET_ORDER, as_value, is_directive};
use super::list::{self, ListPatch};
use crate::krm::Result;
use crate::patches::editor::Editor;
use crate::schema::Schema;
use crate::yaml::{NodeId, Path, Scalar, Shape, Step, Value};

/// `node` is what is at `path` now.
pub(super) fn merge_value(
    editor: &mut Editor,
    path: &mut Path,
    node: Option<NodeId>,
    schema: Schema,
    patch: &Value,
) -> Result<()> {
    let directive = Directive::of(patch);
    if patch.is_null() || directive == Directive::Delete {
        return if node.is_some() { editor.remove(path) } else { Ok(()) };
    }
    let map = node.filter(|&node| editor.tree().shape(node) == Shape::Map && directive == Directive::Merge);
    match (patch.shape(), map) {
        (Shape::List, _) => list::merge(editor, path, node, schema, &ListPatch { entries: Some(patch), order: None }),
        (Shape::Map, Some(map)) if !editor.schemas.is_replaced(schema) => merge_map(editor, path, map, schema, patch),
        (Shape::Map, _) => editor.set(schema, path, &as_value(patch, Nulls::Drop)),
        (Shape::Scalar, _) => editor.set(schema, path, patch),
    }
}

fn merge_map(editor: &mut Editor, path: &mut Path, map: NodeId, schema: Schema, patch: &Value) -> Result<()> {
    let schema = editor.schemas.refine(editor.package, schema, map)?;
    let entries = patch.as_map().unwrap_or_default();
    let has_directives = entries.iter().any(|(key, _)| is_directive(&key.text));
    let order_of = |name: &str| has_directives.then(|| patch.get(&format!("{SET_ORDER}{name}"))).flatten();

    for (name, unwanted) in patch.entries().filter_map(|(key, value)| Some((key.strip_prefix(DELETE_FROM)?, value))) {
        in_field(editor, path, map, name, |editor, path, node| list::delete_scalars(editor, path, node, unwanted))?;
    }
    for (Scalar { text: key, .. }, value) in entries {
        let (name, list_patch) = match key.strip_prefix(SET_ORDER) {
            Some(name) if patch.get(name).is_none() => (name, Some(ListPatch { entries: None, order: Some(value) })),
            _ if is_directive(key) => continue,
            _ => (
                key.as_str(),
                order_of(key)
                    .filter(|_| value.shape() == Shape::List)
                    .map(|order| ListPatch { entries: Some(value), order: Some(order) }),
            ),
        };
        let schema = editor.schemas.field(schema, name)?;
        in_field(editor, path, map, name, |editor, path, node| match &list_patch {
            Some(list_patch) => list::merge(editor, path, node, schema, list_patch),
            None => merge_value(editor, path, node, schema, value),
        })?;
    }
    let Some(retained) = patch.get(RETAIN_KEYS) else { return Ok(()) };
    let retained: FxHashSet<&str> = retained.items().iter().filter_map(Value::text).collect();
    let tree = editor.tree();
    let keys = tree
        .find(editor.root(), path)
        .into_iter()
        .flat_map(|map| tree.entries(map))
        .filter_map(|(key, _)| tree.text(key));
    let dropped: Vec<Step> = keys.filter(|key| !retained.contains(key.as_ref())).map(|key| Step::key(&key)).collect();
    dropped.into_iter().try_for_each(|key| editor.remove(&path.join(key)))
}

fn in_field(
    editor: &mut Editor,
    path: &mut Path,
    map: NodeId,
    name: &str,
    edit: impl FnOnce(&mut Editor, &mut Path, Option<NodeId>) -> Result<()>,
) -> Result<()> {
    let map = editor.current(path, map);
    path.push(Step::key(name));
    let node = map.map(|map| editor.tree().get_unique(map, name)).transpose()?.flatten();
    edit(editor, path, node)?;
    path.pop();
    Ok(())
}
