//! Merges a patch's value of any shape, and a mapping key by key.

use rustc_hash::FxHashSet;

use super::MergeContext;
use super::directive::{DELETE_FROM, Directive, Nulls, RETAIN_KEYS, SET_ORDER, as_value, is_directive};
use super::list::{self, ListPatch};
use super::shape::ensure_same_shape;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::schema::ValueKind;
use crate::yaml::{NodeId, NotEmbedded, Shape, Step, Value};

/// Merges a patch's value into `field`, which may be missing.
///
/// ```yaml
/// labels: {app: web, tier: front} # before
/// labels: {tier: null, team: a}   # patch
/// labels: {app: web, team: a}     # after
/// ```
pub(super) fn merge_value(
    editor: &mut Editor,
    context: &mut MergeContext,
    field: &mut Field,
    patch: &Value,
) -> Result<()> {
    let directive = Directive::of(patch);
    let node = editor.node(field);
    if patch.is_null() || directive == Directive::Delete {
        return if node.is_some() && !context.if_absent { editor.remove(field) } else { Ok(()) };
    }
    let is_kept = context.if_absent && node.is_some_and(|node| !editor.tree().is_null(node));
    // A default `value` is not missing where there is a `valueFrom`.
    if context.if_absent && !is_kept && editor.conflicts_with_sibling(field, patch)? {
        return Ok(());
    }
    match (patch.shape(), node) {
        (Shape::List, _) => {
            return list::merge(editor, context, field, &ListPatch { entries: Some(patch), order: None, merge_value });
        }
        (Shape::Map, Some(node)) if editor.tree().shape(node) == Shape::Map => {
            let schema = editor.schema(field)?;
            if directive == Directive::Merge && !editor.schemas().is_replaced(schema) {
                return merge_map(editor, context, field, patch);
            }
        }
        (Shape::Map, Some(node))
            if editor.tree().is_string(node) && merges_into_string(editor, field, node, directive, is_kept)? =>
        {
            return editor.within(field, Step::Inside, |editor, root| merge_value(editor, context, root, patch));
        }
        _ => {}
    }
    if is_kept {
        return Ok(());
    }
    if directive == Directive::Merge {
        ensure_same_shape(editor, field, patch)?;
    }
    match patch.shape() {
        Shape::Scalar => editor.set(field, patch).map(drop),
        _ => editor.set(field, &as_value(patch, Nulls::Drop)).map(drop),
    }
}

/// Whether a patch's mapping merges into the YAML or JSON in a string. It is an error if it can neither do that nor
/// replace the string.
fn merges_into_string(
    editor: &mut Editor,
    field: &Field,
    string: NodeId,
    directive: Directive,
    is_kept: bool,
) -> Result<bool> {
    let kind = editor.kind(field)?;
    if kind.map_or(directive == Directive::Replace, |kind| kind != ValueKind::String) {
        return Ok(false);
    }
    let embedded = editor.embedded(string);
    let text = editor.tree().text(string).unwrap_or_default();
    let reason = match embedded {
        // `{{ .Values.image }}` parses as a mapping whose key is one.
        Ok(_) if text.starts_with("{{") => "is a template".into(),
        Ok(root) if editor.tree().shape(root) == Shape::Map => return Ok(true),
        Ok(_) => "holds a list, or several documents".into(),
        Err(NotEmbedded::Limit(error)) => return Err(error.into()),
        Err(NotEmbedded::Syntax(error)) => format!("does not parse as YAML or JSON ({error})"),
        Err(NotEmbedded::NotACollection) => "holds no mapping".to_owned(),
    };
    if kind.is_none() && (is_kept || text.trim().is_empty()) {
        return Ok(false);
    }
    let hint = if kind.is_some() {
        "give a string in the patch, which replaces it whole"
    } else {
        "give a string to keep it one, or add `$patch: replace` to put the mapping in its place"
    };
    Err(Diagnostic::new(
        Code::NotEmbedded,
        format!("the patch cannot merge into {}, as that string {reason}", field.path),
    )
    .hint(hint))
}

fn merge_map(editor: &mut Editor, context: &mut MergeContext, map: &mut Field, patch: &Value) -> Result<()> {
    let entries = patch.as_map().unwrap_or_default();
    let has_directives = entries.iter().any(|(key, _)| is_directive(&key.text));
    let order_of = |name: &str| has_directives.then(|| patch.get(&format!("{SET_ORDER}{name}"))).flatten();

    for (name, unwanted) in patch.entries().filter_map(|(key, value)| Some((key.strip_prefix(DELETE_FROM)?, value))) {
        editor.within(map, Step::key(name), |editor, list| list::delete_scalars(editor, list, unwanted))?;
    }
    for (key, value) in entries.iter().map(|(key, value)| (&key.text, value)) {
        let (name, entries, order) = match key.strip_prefix(SET_ORDER) {
            Some(name) if patch.get(name).is_none() => (name.into(), None, Some(value)),
            _ if is_directive(key) => continue,
            _ => (key.clone(), Some(value), order_of(key).filter(|_| value.shape() == Shape::List)),
        };
        editor.within(map, Step::Key(name), |editor, field| match order {
            Some(_) => list::merge(editor, context, field, &ListPatch { entries, order, merge_value }),
            None => merge_value(editor, context, field, value),
        })?;
    }
    let Some(retained) = patch.get(RETAIN_KEYS) else { return Ok(()) };
    let retained: FxHashSet<&str> = retained.items().iter().filter_map(Value::text).collect();
    let tree = editor.tree();
    let keys = editor.node(map).into_iter().flat_map(|map| tree.entries(map)).filter_map(|(key, _)| tree.text(key));
    let dropped: Vec<Step> = keys.filter(|key| !retained.contains(key.as_ref())).map(|key| Step::key(&key)).collect();
    dropped.into_iter().try_for_each(|key| editor.remove(&map.child(key)))
}
