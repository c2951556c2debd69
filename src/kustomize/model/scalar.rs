//! How kustomize types a scalar that it reads or writes.
//!
//! A value's style is part of its meaning here. A new value takes the quotes of the one that it
//! replaces, so `3` over `"1"` is a string. A string in [`Style::Plain`] may still be read as a date.

use crate::krm::kustomization::Text;
use crate::yaml::{Key, Origin, Scalar, ScalarKind, Style, Value, canonical};

/// The style of a bare scalar that kustomize has written with no type, so that its text alone decides that.
/// No parsed scalar has this style.
pub const UNTAGGED: Style = Style::Block;

/// Returns a scalar's type as resources are read, where `yes` and `on` are strings.
pub fn kind_of(scalar: &Scalar) -> ScalarKind {
    let is_word = || !["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(&scalar.text));
    if scalar.as_bool().is_some() && is_word() { ScalarKind::String } else { scalar.kind }
}

pub fn is_string(value: &Value) -> bool {
    value.as_scalar().is_some_and(|scalar| kind_of(scalar) == ScalarKind::String) && as_date(value).is_none()
}

/// Returns what a bare date or time becomes in the output.
pub fn as_date(value: &Value) -> Option<String> {
    canonical::rfc3339(value.text().filter(|_| matches!(value.style, Style::Plain | UNTAGGED))?)
}

/// Whether a style makes any text a string.
pub fn is_string_style(style: Style) -> bool {
    style.is_quoted() || style.is_block_scalar()
}

/// Returns a new value that is a string whatever its text.
pub fn string(text: &str, origin: Origin) -> Value {
    let is_ambiguous = ScalarKind::of_plain(text) != ScalarKind::String && !text.is_empty();
    let mut value = Value::string(text);
    value.style = if is_ambiguous { Style::Double } else { Style::Auto };
    value.origin = origin;
    value
}

pub fn string_of(text: &Text) -> Value {
    string(text, text.origin)
}

/// Returns a new value whose type is that of its text, written bare.
pub fn untagged(text: &str, origin: Origin) -> Value {
    let mut value = Value::plain(text);
    value.style = UNTAGGED;
    value.origin = origin;
    value
}

/// Returns a new number, boolean or null.
pub fn typed(text: &str, origin: Origin) -> Value {
    let mut value = untagged(text, origin);
    value.style = Style::Plain;
    value
}

/// Returns a bare scalar in quotes, if kustomize takes it for a string and YAML 1.1 would not.
///
/// A merge patch does that to each field that it passes, so an untagged `5` turns into a string.
pub fn quoted_by_merge(value: &Value) -> Option<Value> {
    let scalar = value.as_scalar().filter(|scalar| scalar.kind != ScalarKind::String)?;
    (value.style == UNTAGGED || kind_of(scalar) == ScalarKind::String).then(|| string(&scalar.text, value.origin))
}

/// Writes a scalar over a field, which keeps its quotes and so may change the scalar's type.
pub fn assign(field: &mut Value, mut value: Value) {
    if let Some(scalar) = value.as_scalar() {
        if is_string_style(field.style) {
            value = value.with_data(crate::yaml::Data::Scalar(Scalar::string(&scalar.text)));
            value.style = field.style;
        } else if !matches!(value.style, Style::Plain | UNTAGGED) {
            value.style = Style::Auto;
        }
    }
    *field = value;
}

/// Sets a key of a mapping. A key that is there keeps its quotes, as in [`assign`].
pub fn set_entry(map: &mut Value, key: &str, value: Value) {
    match map.get_mut(key) {
        Some(field) => assign(field, value),
        None => map.push_entry(Key { scalar: Scalar::string(key), origin: value.origin }, value),
    }
}

/// Returns an empty mapping or list with an origin.
pub fn at_origin(mut value: Value, origin: Origin) -> Value {
    value.origin = origin;
    value
}

/// Returns the mapping under a key. It takes the place of a null, and of any other value that is no mapping.
pub fn map_under<'v>(parent: &'v mut Value, key: &str, origin: Origin) -> Option<&'v mut Value> {
    if parent.get(key).is_none_or(|child| child.as_map().is_none()) {
        parent.insert(key, at_origin(Value::map([]), origin));
    }
    parent.get_mut(key)
}
