//! Makes the new value of one marked field, and writes it.

use std::borrow::Cow;
use std::rc::Rc;

use smol_str::SmolStr;

use super::marker_cache::{Marker, NewScalar};
use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::{Cause, Editor, Field};
use crate::functions::setters::flux::ImagePart;
use crate::functions::setters::split::Splits;
use crate::functions::setters::values::SetterValue;
use crate::functions::setters::{Pattern, SetterValues};
use crate::schema::{TypeSource, ValueKind};
use crate::yaml::{Data, ScalarKind, Shape, Step, Tree, Value, push_json_string};

/// The message for a change, as the catalog's function words it.
const SET: &str = "set field value";

/// A field whose marker names at least one setter that has a value.
#[derive(Clone)]
pub(super) struct MarkedField {
    pub field: Field,
    pub marker: Rc<Marker>,
    /// The field's old text, which is empty for null, or `None` for a list.
    pub old: Option<SmolStr>,
}

/// Writes a marked field. A setter that has no value keeps the one that it has in the split `old`.
pub(super) fn write(
    editor: &mut Editor,
    marked: &MarkedField,
    values: &SetterValues,
    old: Option<&Splits>,
) -> Result<()> {
    write_value(editor, marked, values, old).map_err(|error| editor.locate(error, &marked.field))
}

fn write_value(editor: &mut Editor, marked: &MarkedField, values: &SetterValues, old: Option<&Splits>) -> Result<()> {
    let MarkedField { field, marker, .. } = marked;
    let whole = || marker.pattern.whole().and_then(|name| values.get(name));
    if let Some((part, given)) = marker.pattern.image_part.and_then(|part| Some((part, whole()?))) {
        return write_image(editor, marked, values, part, given);
    }
    // A null may become a list or a scalar, so there the schema or the value decides.
    let may_be_list = editor.node(field).is_some_and(|node| editor.tree().is_null(node)).then(whole).flatten();
    let is_list = match may_be_list {
        Some(given) => {
            editor.kind(field)?.or(given.kind).map_or_else(|| is_list_text(given), |kind| kind == ValueKind::List)
        }
        None => marked.old.is_none(),
    };
    if is_list {
        let given = whole().ok_or_else(|| {
            Diagnostic::new(Code::InvalidMarker, "a list's marker must be one `${name}` and nothing else")
        })?;
        let list = list(editor, marked, given)?;
        editor.set_cause(&cause(marker, values, &given.text));
        return editor.set(field, &list).map(drop);
    }
    let NewScalar { text, cause, writer } = &*filled(editor.tree(), marker, values, old)?;
    editor.set_cause(cause);
    editor.set_text(field, text, *writer).map(drop).map_err(|error| {
        error
            .prefixed(&format!("cannot set {}: ", editor.sensitivity(field).quote(text)))
            .hint(check_values(&marker.pattern))
    })
}

/// Writes the part of an image that Flux's marker asks for. As in Flux, the new value is always a string.
fn write_image(
    editor: &mut Editor,
    marked: &MarkedField,
    values: &SetterValues,
    part: ImagePart,
    given: &SetterValue,
) -> Result<()> {
    let text = part.of(&given.name, &given.text)?;
    editor.set_cause(&cause(&marked.marker, values, text));
    editor.set_text(&marked.field, text, TypeSource::Typed(ValueKind::String)).map(drop)
}

/// Returns the pattern filled with its values. The marker caches the result unless it depends on the field's old text.
fn filled<'m>(
    tree: &Tree,
    marker: &'m Marker,
    values: &SetterValues,
    old: Option<&Splits>,
) -> Result<Cow<'m, NewScalar>> {
    if let Some(filled) = marker.filled.get() {
        return Ok(Cow::Borrowed(filled));
    }
    let mut text = marker.pattern.fill(|position, name| match values.get(name) {
        None => Ok(old.map_or("", |old| old.value(position))),
        Some(given) if given.list.is_some() => {
            let message = format!("the setter {name:?} is a list, but this field is a scalar");
            Err(Diagnostic::new(Code::TypeMismatch, message).hint("put its value in quotes if it is text"))
        }
        // Each use is charged, since a pattern may name one long value very often.
        Some(given) => Ok(tree.spend(given.text.len()).map(|()| given.text.as_str())?),
    })?;
    if old.is_some_and(|old| old.lacks_tag) && text.ends_with(':') {
        text.pop();
    }
    let kind = marker.pattern.whole().and_then(|name| values.get(name)?.kind);
    let filled = NewScalar { cause: cause(marker, values, &text), text, writer: writer(kind) };
    Ok(if marker.lacks_values { Cow::Owned(filled) } else { Cow::Borrowed(marker.filled.get_or_init(|| filled)) })
}

/// Returns what decides a scalar's type: its declaration, unless that is for a list.
fn writer(declared: Option<ValueKind>) -> TypeSource {
    declared.filter(|kind| kind.shape() == Shape::Scalar).map_or(TypeSource::Setter, TypeSource::Typed)
}

/// Returns a setter's value as a list, with each item in the type that its declaration or the field calls for.
fn list(editor: &mut Editor, marked: &MarkedField, given: &SetterValue) -> Result<Value> {
    let not_a_list = |reason: &str| {
        Diagnostic::new(Code::TypeMismatch, format!("this field is a list, but the setter {:?} {reason}", given.name))
            .hint("write its value as [a, b]")
    };
    let parsed = given.parsed().map_err(|reason| not_a_list(&format!("is not YAML: {reason}")))?;
    let mut list = parsed.unwrap_or_else(|| Value::list([]));
    let Data::List(items) = &mut list.data else { return Err(not_a_list("is not")) };
    // The index is past any list's end, so that no old item affects the type.
    let new_item = marked.field.child(Step::Index(usize::MAX));
    for (index, item) in items.iter_mut().enumerate() {
        if let Some(scalar) = item.as_scalar().filter(|scalar| scalar.kind != ScalarKind::Null)
            && (given.item_kind.is_some() || editor.decides_type(&new_item, scalar.kind)?)
        {
            item.data =
                Data::Scalar(editor.typed(&new_item, &scalar.text, writer(given.item_kind)).map_err(|error| {
                    let field = marked.field.path.join(Step::Index(index)).to_string();
                    error.in_field(field).hint(check_values(&marked.marker.pattern))
                })?);
        }
    }
    Ok(list)
}

fn is_list_text(given: &SetterValue) -> bool {
    given.parsed().is_ok_and(|value| value.is_some_and(|value| value.shape() == Shape::List))
}

fn check_values(pattern: &Pattern) -> String {
    format!("check the value of {}", listing(pattern.setters()))
}

/// Returns the description of a change that results and `--explain` show.
fn cause(marker: &Marker, values: &SetterValues, text: &str) -> Rc<Cause> {
    let mut message = String::with_capacity(SET.len() + text.len() + 6);
    message.extend([SET, " to "]);
    push_json_string(&mut message, text);
    let named = || Cause::new(format!("setter {}", marker.pattern.setters().collect::<Vec<_>>().join(", ")), SET);
    // Many markers differ only in the text around one setter.
    let only = marker.only.map(|position| &values.all[position]);
    Rc::new(only.map_or_else(named, |given| given.cause.get_or_init(named).clone()).with_detailed_message(message))
}
