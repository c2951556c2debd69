//! Scalars and their types. Types resolve as in Kubernetes, which reads YAML 1.1 with go-yaml.

pub mod decode;
pub mod quote;

use std::borrow::Cow;

use smol_str::SmolStr;

pub use decode::{Chomp, Header, Offsets, decode, unescape};
pub use quote::{push_json_string, push_string};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarKind {
    Null,
    Bool,
    Int,
    Float,
    String,
}

impl ScalarKind {
    /// Returns the type that `text` has when it is written without quotes.
    pub fn of_plain(text: &str) -> Self {
        match text.as_bytes().first() {
            None => Self::Null,
            Some(b'0'..=b'9' | b'+' | b'-' | b'.') if parse_int(text).is_some() => Self::Int,
            Some(b'0'..=b'9' | b'+' | b'-' | b'.') if parse_float(text).is_some() => Self::Float,
            _ if text.len() > 5 => Self::String,
            _ if is_null_text(text.as_bytes()) => Self::Null,
            _ if parse_bool(text).is_some() => Self::Bool,
            _ => Self::String,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }

    /// Returns the type's name with its article, for messages.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Int => "an integer",
            Self::Float => "a number",
            Self::String => "a string",
        }
    }
}

/// A typed scalar that keeps its spelling: `0644` and `1.10` stay as they were written.
#[derive(Clone, Debug)]
pub struct Scalar {
    pub kind: ScalarKind,
    pub text: SmolStr,
}

impl Scalar {
    pub fn string(text: &str) -> Self {
        Self { kind: ScalarKind::String, text: text.into() }
    }

    /// Returns the scalar that `text` means when it is written without quotes.
    pub fn plain(text: &str) -> Self {
        Self { kind: ScalarKind::of_plain(text), text: text.into() }
    }

    pub fn as_bool(&self) -> Option<bool> {
        parse_bool(&self.text).filter(|_| self.kind == ScalarKind::Bool)
    }

    pub fn as_int(&self) -> Option<i128> {
        parse_int(&self.text).filter(|_| self.kind == ScalarKind::Int)
    }

    pub fn as_float(&self) -> Option<f64> {
        let number = || parse_int(&self.text).map(|int| int as f64).or_else(|| parse_float(&self.text));
        self.kind.is_number().then(number).flatten()
    }

    /// Returns one spelling for each value: `0x10` gives `16`, `1.0` gives `1` and `yes` gives `true`.
    pub fn canonical(&self) -> Cow<'_, str> {
        match self.kind {
            ScalarKind::String => Cow::Borrowed(&self.text),
            ScalarKind::Null => Cow::Borrowed("null"),
            ScalarKind::Bool => Cow::Borrowed(if self.as_bool() == Some(true) { "true" } else { "false" }),
            ScalarKind::Int => self.as_int().map_or(Cow::Borrowed(&self.text), |int| int.to_string().into()),
            // Adding zero drops the sign of `-0.0`, as `-0` reads back as the integer 0.
            ScalarKind::Float => {
                self.as_float().map_or(Cow::Borrowed(&self.text), |float| (float + 0.0).to_string().into())
            }
        }
    }
}

/// Scalars compare as in JSON: `1` equals `1.0`, but not `"1"`.
impl PartialEq for Scalar {
    fn eq(&self, other: &Self) -> bool {
        let comparable = self.kind == other.kind || (self.kind.is_number() && other.kind.is_number());
        comparable && (self.text == other.text || self.canonical() == other.canonical())
    }
}

pub(super) fn is_null_text(text: &[u8]) -> bool {
    matches!(text, b"" | b"~" | b"null" | b"Null" | b"NULL")
}

fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "y" | "Y" => Some(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "n" | "N" => Some(false),
        _ => None,
    }
}

fn without_underscores(text: &str) -> Cow<'_, str> {
    if text.bytes().any(|byte| byte == b'_') && !text.starts_with('_') {
        text.replace('_', "").into()
    } else {
        text.into()
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn parse_int(text: &str) -> Option<i128> {
    let text = without_underscores(text);
    let digits = unsigned(&text);
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'o' | b'O', ..] => (8, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    if digits.starts_with('+') {
        return None;
    }
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    if text.starts_with('-') { Some(-size).filter(|&int| int >= i128::from(i64::MIN)) } else { Some(size) }
}

fn parse_float(text: &str) -> Option<f64> {
    match (text, unsigned(text)) {
        (".nan" | ".NaN" | ".NAN", _) => Some(f64::NAN),
        (_, ".inf" | ".Inf" | ".INF") => Some(if text.starts_with('-') { f64::NEG_INFINITY } else { f64::INFINITY }),
        _ if text.starts_with('.') && text.contains('_') => None,
        _ => parse_decimal(text).filter(|float| float.is_finite()),
    }
}

fn parse_decimal(text: &str) -> Option<f64> {
    let text = without_underscores(text);
    let numeric = unsigned(&text).starts_with(|c: char| c.is_ascii_digit() || c == '.');
    numeric.then(|| text.parse().ok()).flatten()
}

/// Returns whether any reader of YAML 1.1 or 1.2 might take the unquoted `text` for something other than
/// a string.
pub(super) fn may_read_as_other_type(text: &str) -> bool {
    if text.as_bytes().first().is_some_and(u8::is_ascii_alphabetic) {
        ScalarKind::of_plain(text) != ScalarKind::String
    } else {
        may_read_as_number_or_sign(text)
    }
}

fn may_read_as_number_or_sign(text: &str) -> bool {
    if ScalarKind::of_plain(text) != ScalarKind::String || matches!(text, "=" | "<<") {
        return true;
    }
    let body = unsigned(text);
    if !body.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return false;
    }
    let made_of = |text: &str, allowed: &str| text.chars().all(|c| c.is_ascii_digit() || allowed.contains(c));
    let radix = ["0x", "0o", "0b"].iter().any(|p| body.strip_prefix(p).is_some_and(|d| made_of(d, "abcdefABCDEF_")));
    let base_60 = body.contains(':') && made_of(body, ":._") && body.matches('.').count() <= 1;
    let date = body.len() >= 8 && body.as_bytes()[4] == b'-' && made_of(body, "-:.+ TtZ") && made_of(&body[..4], "");
    let fraction = body.strip_prefix('.').is_some_and(|rest| rest.starts_with('_') && made_of(rest, "_eE+-"));
    radix || base_60 || date || fraction || parse_decimal(text).is_some() || body.eq_ignore_ascii_case(".nan")
}

/// Returns whether `text` is a number in JSON's grammar.
pub(super) fn is_json_number(text: &str) -> bool {
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let text = text.strip_prefix('-').unwrap_or(text);
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    digits(whole) && (whole == "0" || !whole.starts_with('0')) && digits(fraction) && digits(unsigned(exponent))
}

/// Returns whether `text` is a JSON value that needs no quotes.
pub(super) fn is_json_literal(text: &str) -> bool {
    matches!(text, "true" | "false" | "null") || is_json_number(text)
}
