//! Runs an operation as RFC 6902 has it, with none of the additions of `ApplyPatches`.

use std::rc::Rc;

use super::operands::ResolvedOperation;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Cause, Editor, Field, IfMissing, MissReason, Query};
use crate::functions::cluster_api::admission::EXPAND;
use crate::functions::cluster_api::model::{Metadata, PatchOperation};
use crate::krm::ResourceId;
use crate::schema::ValueKind;
use crate::yaml::{Path, Shape, Step, Value};

pub const METADATA: [&str; 3] = ["spec", "template", "metadata"];
const POSITIONS: &str = "in a list, Cluster API takes only `0`, and `-` at the end of an `add`";

/// Applies one operation to the copy of a template.
pub fn apply(
    editor: &mut Editor,
    copy: ResourceId,
    edit: &ResolvedOperation,
    warnings: &mut Vec<Diagnostic>,
) -> Result<()> {
    let PatchOperation { location, op, path, .. } = edit.operation;
    editor.set_cause(&Rc::new(Cause::patch(location.clone())));
    run(editor, copy, edit, warnings).map_err(|error| {
        error
            .prefixed(&format!("cannot {} {}: ", op.text, path.text))
            .caused_by(location)
            .about(editor.resources(), copy)
    })
}

fn run(editor: &mut Editor, copy: ResourceId, edit: &ResolvedOperation, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let field = resolve(editor, copy, edit.operation)?;
    let Some(value) = &edit.value else { return editor.remove(&field) };
    if !matches!(field.path.last(), Some(Step::Index(_))) {
        return editor.set_as_given(&field, value);
    }
    if value.shape() == Shape::List && !takes_lists(editor, &field)? {
        let hint = format!("{EXPAND}; for a list of lists, give the template's CRD with --schema");
        return Err(Diagnostic::new(
            Code::NestedList,
            "the value is a list, and Cluster API would nest it as one item",
        )
        .hint(hint));
    }
    if value.is_null() {
        let warning = edit
            .operation
            .location
            .diagnostic(Code::ClusterApiQuirk, "the value is null, and Cluster API adds that as an item");
        warnings
            .push(warning.hint(format!("to add nothing, use `enabledIf`; if the template renders a list, {EXPAND}")));
    }
    editor.insert_as_given(&field, value)
}

/// Whether the item belongs to a list of lists, by its schema or else by the other items.
fn takes_lists(editor: &mut Editor, item: &Field) -> Result<bool> {
    let kind = editor.kind(item)?;
    let tree = editor.tree();
    let list = editor.node(&item.parent());
    let holds_lists = || list.is_some_and(|list| tree.items(list).any(|item| tree.shape(item) == Shape::List));
    Ok(kind.map_or_else(holds_lists, |kind| kind == ValueKind::List))
}

/// Returns the field that the operation's path names. Its parents must exist, and for all but `add` the field too.
fn resolve(editor: &mut Editor, copy: ResourceId, operation: &PatchOperation) -> Result<Field> {
    let adds = operation.op.text == "add";
    let if_missing = if adds { IfMissing::Add { parents: false, list: false } } else { IfMissing::Skip };
    let mut tokens = operation.tokens.clone();
    loop {
        let query = Query::literal(&tokens)?;
        let found = editor.find(copy, &query, if_missing)?;
        let Some(miss) = found.misses.first() else {
            let field = found.fields.into_iter().find(|field| !field.path.contains(&Step::Inside));
            return field.ok_or_else(|| {
                Diagnostic::new(Code::NotEmbedded, "the path goes into a string")
                    .hint("Cluster API can only replace it whole")
            });
        };
        let is_last = miss.depth + 1 == tokens.len();
        let advice = match (&miss.reason, tokens.get_mut(miss.depth)) {
            // Cluster API takes `00` and `+0` too.
            (MissReason::NoIndex, Some(token)) if token.parse() == Ok(0) => {
                *token = "0".into();
                continue;
            }
            (MissReason::NoIndex | MissReason::PastTheEnd, _) => POSITIONS,
            _ if is_last && !adds => {
                "`replace` and `remove` need their target; `add` sets a key whether or not it exists"
            }
            _ => "Cluster API makes no parents or lists; put it in the template, or add it in an earlier operation",
        };
        // The usual hint would offer kinds of path that Cluster API lacks.
        let message = miss.explain(editor, &query, advice).message.clone();
        let typo_hint = miss.likely_key(editor, &query).map(|key| format!("did you mean {key:?}?"));
        return Err(Diagnostic::new(Code::MissingField, message).hint(typo_hint.unwrap_or_else(|| advice.into())));
    }
}

/// Sets a field, and makes the mappings on the way to it. Returns whether that is a change.
pub fn put(editor: &mut Editor, id: ResourceId, keys: &[&str], value: Value) -> Result<bool> {
    let field = Field::new(id, Path::of_keys(keys));
    match keys.split_last() {
        Some((key, above)) if !is_map(editor, &field.parent()) => put(editor, id, above, Value::map([(*key, value)])),
        _ => {
            let is_change = editor.node(&field).is_none_or(|old| !editor.tree().has_value(old, &value));
            editor.set_as_given(&field, &value).map(|()| is_change)
        }
    }
}

pub fn is_map(editor: &Editor, field: &Field) -> bool {
    editor.node(field).is_some_and(|node| editor.tree().shape(node) == Shape::Map)
}

/// Writes those parts of Cluster API's generated metadata that the operations rely on. The rest would only be noise.
pub fn provide_metadata(
    editor: &mut Editor,
    copy: ResourceId,
    generated: &Metadata,
    edits: &[ResolvedOperation],
) -> Result<()> {
    let is_needed = |keys: &[&str]| {
        let needs = |operation: &PatchOperation| operation.tokens.len() > keys.len() || operation.op.text != "add";
        edits.iter().any(|edit| edit.operation.is_within(keys) && needs(edit.operation))
    };
    let mut wanted = vec![(METADATA.to_vec(), Value::map([]))];
    for (key, map) in generated.maps() {
        wanted.push(([&METADATA[..], &[key]].concat(), Value::map([])));
        wanted.extend(map.iter().map(|(name, text)| ([&METADATA[..], &[key, name]].concat(), Value::string(text))));
    }
    for (keys, value) in wanted.into_iter().filter(|(keys, _)| is_needed(keys)) {
        if editor.node(&Field::new(copy, Path::of_keys(&keys))).is_none_or(|node| editor.tree().is_null(node)) {
            put(editor, copy, &keys, value)?;
        }
    }
    Ok(())
}
