//! Converts between a build's values, which have kustomize's types, and the values that Inlay's functions see.

use crate::diagnostic::Result;
use crate::kustomize::context::Context;
use crate::kustomize::model::{RoundTrip, reencode, scalar};
use crate::yaml::{Data, Origin, Scalar, ScalarKind, Style, Value, canonical};

/// Returns a value as it is after kustomize has printed it for a function and read it back.
pub fn as_printed(context: &Context, value: &Value) -> Result<Value> {
    let printed = reencode(context, value, RoundTrip::Output)?.unwrap_or_else(|| value.clone());
    let restyle = |value: &Value| {
        let style = printed_style(value);
        let is_bare = |style| matches!(style, Style::Auto | Style::Block);
        let is_same = style == value.style
            || (is_bare(style) && is_bare(value.style))
            || (is_bare(style) && value.style == Style::Plain);
        (!is_same).then(|| with_style(value.clone(), style))
    };
    Ok(rewrite(&printed, &restyle).unwrap_or(printed))
}

/// Returns a value in which `yes`, `on` and the like are strings, as they are to kustomize.
pub fn with_words_as_strings(value: &Value) -> Value {
    let retype = |value: &Value| {
        let word = value.as_scalar().filter(|own| scalar::kind_of(own) != own.kind)?;
        Some(value.with_data(Data::Scalar(Scalar::string(&word.text))))
    };
    rewrite(value, &retype).unwrap_or_else(|| value.clone())
}

/// Returns a scalar that a function has written, in the form in which a build keeps it.
pub fn written_scalar(written: Scalar, style: Style, origin: Origin) -> Value {
    let value: Value = match written.kind {
        ScalarKind::Null | ScalarKind::Bool => Scalar::plain(&written.canonical()).into(),
        _ => written.into(),
    };
    let is_quoted = style.is_quoted() && scalar::is_string(&value);
    let style = if is_quoted { style } else { printed_style(&value) };
    scalar::at_origin(with_style(value, style), origin)
}

fn printed_style(value: &Value) -> Style {
    match value.as_scalar() {
        Some(Scalar { kind: ScalarKind::String, text }) if text.contains('\n') => Style::Literal,
        Some(Scalar { kind: ScalarKind::String, text }) if canonical::needs_quotes(text) => Style::Double,
        Some(_) => Style::Auto,
        None if value.child(0).is_none() => Style::Flow,
        None => Style::Block,
    }
}

fn with_style(mut value: Value, style: Style) -> Value {
    value.style = style;
    value
}

/// Applies `change` at every depth. Returns none if that changes nothing, so that the value stays shared.
fn rewrite(value: &Value, change: &impl Fn(&Value) -> Option<Value>) -> Option<Value> {
    let mut changed = change(value);
    for (position, child) in value.children().enumerate() {
        if let Some(new) = rewrite(child, change) {
            changed.get_or_insert_with(|| value.clone()).set_child(position, new);
        }
    }
    changed
}
