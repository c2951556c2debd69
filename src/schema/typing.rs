//! Gives a type to the text that a setter or a replacement writes.

use super::Kind;
use crate::krm::{Diagnostic, Result};
use crate::yaml::{NodeId, Scalar, ScalarKind, Style, Tree};

#[derive(Clone, Copy)]
pub enum Writer {
    Setter,
    /// With the type of its source; that is a string once it was cut or joined.
    Replacement(ScalarKind),
}

/// `old` is the value that is overwritten, if there is one. The error does not quote `text`.
pub fn typed_scalar(
    tree: &Tree,
    text: &str,
    kind: Option<Kind>,
    old: Option<NodeId>,
    writer: Writer,
) -> Result<Scalar> {
    // The same text again is no edit, unless the field's type is wrong as it stands.
    let same = old.filter(|&old| tree.text(old).is_some_and(|old| old == text)).and_then(|old| tree.scalar(old));
    if let Some(same) =
        same.filter(|same| same.kind != ScalarKind::Null && kind.is_none_or(|kind| kind.admits(same.kind)))
    {
        return Ok(same);
    }
    if kind == Some(Kind::String) {
        return Ok(Scalar::string(text));
    }
    let bare = Scalar::plain(text);
    let Some(kind) = kind else {
        let is_quoted = old.is_some_and(|old| !matches!(tree.style(old), Style::Plain | Style::Auto));
        return Ok(without_schema(bare, old.and_then(|old| tree.scalar(old)).as_ref(), is_quoted, writer));
    };
    match kind {
        // `007` may be a name, and YAML would take it for an octal number.
        Kind::IntOrString | Kind::Quantity if bare.kind.is_number() && kind.admits(bare.kind) && is_decimal(text) => {
            Ok(bare)
        }
        Kind::IntOrString | Kind::Quantity => Ok(Scalar::string(text)),
        _ if bare.kind != ScalarKind::Null && kind.admits(bare.kind) && bare.as_float().is_none_or(f64::is_finite) => {
            Ok(portable(bare))
        }
        _ => Err(Diagnostic::new(format!(
            "the schema says that this field is {}, and the value is not one",
            kind.describe()
        ))),
    }
}

fn without_schema(bare: Scalar, old: Option<&Scalar>, is_quoted: bool, writer: Writer) -> Scalar {
    let keeps_type = old.is_some_and(|old| match old.kind {
        ScalarKind::Bool => bare.kind == ScalarKind::Bool,
        // A leading zero is octal only beside another, as in file modes.
        ScalarKind::Int | ScalarKind::Float => {
            bare.kind.is_number() && (is_decimal(&bare.text) || !is_decimal(&old.text))
        }
        _ => false,
    });
    let is_bare = match (old.map(|old| old.kind), writer) {
        _ if keeps_type => return portable(bare),
        (Some(ScalarKind::String), _) if is_quoted => false,
        (Some(ScalarKind::String), Writer::Replacement(_)) => false,
        (None, Writer::Replacement(source)) => source == bare.kind,
        _ => bare.kind != ScalarKind::Null && bare.canonical() == bare.text.as_str(),
    };
    if is_bare { bare } else { Scalar::string(&bare.text) }
}

/// YAML 1.2 has no `yes` or `off`.
fn portable(scalar: Scalar) -> Scalar {
    if scalar.kind == ScalarKind::Bool { Scalar::plain(&scalar.canonical()) } else { scalar }
}

/// Whether a number means what a person would read: no radix, underscore or leading zero.
fn is_decimal(number: &str) -> bool {
    let digits = number.trim_start_matches(['-', '+']);
    let has_leading_zero = matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]);
    !has_leading_zero && digits.bytes().all(|byte| byte.is_ascii_digit() || b".eE+-".contains(&byte))
}
