//! Merges a value, and a mapping key by key.

use rustc_hash::FxHashSet;

use super::directive::{DELETE_FROM, Directive, Nulls, RETAIN_KEYS, SET_ORDER, as_value, is_directive};
use super::list::{self, ListPatch};
use crate::edit::{Editor, Field};
use crate::krm::Result;
use crate::yaml::{Scalar, Shape, Step, Value};

pub(super) fn merge_value(editor: &mut Editor, field: &mut Field, patch: &Value) -> Result<()> {
    let directive = Directive::of(patch);
    if patch.is_null() || directive == Directive::Delete {
        return if editor.node(field).is_some() { editor.remove(field) } else { Ok(()) };
    }
    match patch.shape() {
        Shape::List => list::merge(editor, field, &ListPatch { entries: Some(patch), order: None, merge_value }),
        Shape::Scalar => editor.set(field, patch).map(drop),
        Shape::Map => {
            let is_map = editor.node(field).is_some_and(|node| editor.tree().shape(node) == Shape::Map);
            let schema = editor.schema(field)?;
            if is_map && directive == Directive::Merge && !editor.schemas().is_replaced(schema) {
                return merge_map(editor, field, patch);
            }
            editor.set(field, &as_value(patch, Nulls::Drop)).map(drop)
        }
    }
}

fn merge_map(editor: &mut Editor, map: &mut Field, patch: &Value) -> Result<()> {
    let entries = patch.as_map().unwrap_or_default();
    let has_directives = entries.iter().any(|(key, _)| is_directive(&key.text));
    let order_of = |name: &str| has_directives.then(|| patch.get(&format!("{SET_ORDER}{name}"))).flatten();

    for (name, unwanted) in patch.entries().filter_map(|(key, value)| Some((key.strip_prefix(DELETE_FROM)?, value))) {
        editor.within(map, Step::key(name), |editor, list| list::delete_scalars(editor, list, unwanted))?;
    }
    for (Scalar { text: key, .. }, value) in entries {
        let (name, entries, order) = match key.strip_prefix(SET_ORDER) {
            Some(name) if patch.get(name).is_none() => (name.into(), None, Some(value)),
            _ if is_directive(key) => continue,
            _ => (key.clone(), Some(value), order_of(key).filter(|_| value.shape() == Shape::List)),
        };
        editor.within(map, Step::Key(name), |editor, field| match order {
            Some(_) => list::merge(editor, field, &ListPatch { entries, order, merge_value }),
            None => merge_value(editor, field, value),
        })?;
    }
    let Some(retained) = patch.get(RETAIN_KEYS) else { return Ok(()) };
    let retained: FxHashSet<&str> = retained.items().iter().filter_map(Value::text).collect();
    let tree = editor.tree();
    let keys = editor.node(map).into_iter().flat_map(|map| tree.entries(map)).filter_map(|(key, _)| tree.text(key));
    let dropped: Vec<Step> = keys.filter(|key| !retained.contains(key.as_ref())).map(|key| Step::key(&key)).collect();
    dropped.into_iter().try_for_each(|key| editor.remove(&map.child(key)))
}
