//! Writes a copied value into one field: all of it, or the part that the options name.

use super::options::FieldOptions;
use super::source::texts_in;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::schema::{TypeSource, ValueKind, discards_other_shape};
use crate::yaml::{Path, ScalarKind, Shape, Step, Value};

/// Writes the value, and returns whether the field has text that the options select.
///
/// With the value `db` and the option `prefix: --host=`:
///
/// ```yaml
/// args: [--host=old, -v] # before
/// args: [--host=db, -v]  # after
/// ```
pub(super) fn write(editor: &mut Editor, field: &Field, value: &Value, options: &FieldOptions) -> Result<bool> {
    if options.if_absent
        && !options.is_selective()
        && editor.node(field).is_some_and(|node| !editor.tree().is_null(node))
    {
        return Ok(true);
    }
    if !options.is_textual() {
        ensure_same_shape(editor, field, value)?;
        match value.as_scalar().filter(|_| !value.is_null()) {
            Some(scalar) => set_text(editor, field, &scalar.text, scalar.kind)?,
            None => drop(editor.set(field, value)?),
        }
        return Ok(true);
    }
    let not_text = || {
        Diagnostic::new(
            Code::TypeMismatch,
            format!("these options need a scalar to write, but the source is {}", value.describe()),
        )
        .hint("point the source at one item or key")
    };
    let tree = editor.tree();
    let text = if value.is_null() { "" } else { value.text().ok_or_else(not_text)? };
    let is_vacant = |node| options.creates && tree.text(node).is_some_and(|text| text.is_empty() || tree.is_null(node));
    let Some(node) = editor.node(field).filter(|&node| !is_vacant(node)) else {
        return create(editor, field, &options.new_text(field.initial_text(), text)).map(|()| true);
    };
    let texts = texts_in(tree, node)?;
    let is_list = tree.shape(node) == Shape::List;
    let mut has_hit = false;
    for (index, old) in texts.iter().filter(|_| !options.if_absent) {
        let Some(new) = options.splice(editor.tree(), old, text)? else { continue };
        let item = index.map(|index| field.child(Step::Index(index)));
        set_text(editor, item.as_ref().unwrap_or(field), &new, ScalarKind::String)?;
        has_hit = true;
    }
    if has_hit || !options.creates || texts.iter().any(|(_, text)| options.has_affixes(text)) {
        return Ok(has_hit || options.if_absent);
    }
    if is_list {
        return create(editor, &field.child(Step::Index(texts.len())), &options.new_text("", text)).map(|()| true);
    }
    match options.with_new_line(texts.first().map_or("", |(_, old)| old), text)? {
        Some(new) => set_text(editor, field, &new, ScalarKind::String).map(|()| true),
        None => Ok(options.if_absent),
    }
}

/// Fails if the value would discard a string, a list or a mapping by being none itself. Where a schema
/// describes the field, that decides instead.
fn ensure_same_shape(editor: &mut Editor, field: &Field, value: &Value) -> Result<()> {
    let Some(old) = editor.node(field).filter(|&old| discards_other_shape(editor.tree(), old, value)) else {
        return Ok(());
    };
    if editor.kind(field)?.is_some() {
        return Ok(());
    }
    let type_name = match value.as_scalar().map(|scalar| scalar.kind) {
        None if value.shape() == Shape::List => "array",
        None => "object",
        Some(ScalarKind::Bool) => "boolean",
        Some(ScalarKind::Int | ScalarKind::Float) => "number",
        Some(_) => "string",
    };
    // A hint cannot describe the document within a string.
    let override_hint = if field.path.contains(&Step::Inside) {
        "first set the target to null".into()
    } else {
        let path = Path(field.path.iter().filter(|step| matches!(step, Step::Key(_))).cloned().collect());
        let items = "[*]".repeat(field.path.iter().rev().take_while(|step| matches!(step, Step::Index(_))).count());
        let kind = &editor.resources().identity(field.resource).kind;
        let path = format!("{path}{items}");
        format!("add to the config: schemas: [{{kind: {kind}, fields: {{{path:?}: {{type: {type_name}}}}}}}]")
    };
    let message = format!("the target is {}, but the source is {}", editor.tree().describe(old), value.describe());
    Err(Diagnostic::new(Code::TypeMismatch, message)
        .hint(format!("check both paths; if that is meant, {override_hint}")))
}

/// Writes text into a missing or empty field, as a list of one item where the schema asks for a list.
fn create(editor: &mut Editor, field: &Field, text: &str) -> Result<()> {
    match (editor.kind(field)?, field.path.last()) {
        (Some(ValueKind::List), _) => {
            let item = editor.typed(&field.child(Step::Index(0)), text, TypeSource::Replacement(ScalarKind::String))?;
            return editor.set(field, &Value::list([item.into()])).map(drop);
        }
        (None, Some(Step::Key(key))) if key == "command" || key.to_lowercase().ends_with("args") => {
            let kind = &editor.resources().identity(field.resource).kind;
            return Err(Diagnostic::new(Code::AmbiguousType, format!("no schema says whether {} is a list or a string", field.path)).hint(format!(
                "add to the config: schemas: [{{kind: {kind}, fields: {{{:?}: {{type: array}}}}}}], or the same with `string`",
                field.path.to_string()
            )));
        }
        _ => {}
    }
    set_text(editor, field, text, ScalarKind::String)
}

/// Writes text with the type that the field calls for. `source` is the type that the text had in its source.
fn set_text(editor: &mut Editor, field: &Field, text: &str, source: ScalarKind) -> Result<()> {
    let is_list = editor.kind(field)? == Some(ValueKind::List);
    let hint = if is_list {
        "pick an item in the path, or with `prefix`"
    } else {
        "check the source, or cut its text with `delimiter` or `pattern`"
    };
    let typed = editor
        .typed(field, text, TypeSource::Replacement(source))
        .map_err(|error| editor.locate(error.hint(hint), field))?;
    editor.set(field, &typed.into()).map(drop)
}
