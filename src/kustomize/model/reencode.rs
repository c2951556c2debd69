//! Gives a value the changes that kustomize causes by printing it and reading it back as JSON.
//!
//! kustomize does that to every resource that it prints, and to every resource that a JSON patch touches.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::yaml::{Data, Key, Origin, Scalar, ScalarKind, Style, Value, canonical};

use super::scalar::{as_date, kind_of};

/// Where a value goes after it has become JSON.
#[derive(Clone, Copy, PartialEq)]
pub enum RoundTrip {
    /// The value is printed.
    Output,
    /// An item of a `List` is converted straight to JSON, so its strings come back quoted and its collections in flow style.
    ListItem,
    /// The value is hashed, or handed to a plugin as its config.
    Hash,
    /// The value is read back after a JSON patch, with every number as a float and with fresh quotes.
    JsonPatch,
}

/// Returns the value after the trip, or none if the trip leaves it as it is.
pub fn reencode(context: &Context, value: &Value, round_trip: RoundTrip) -> Result<Option<Value>> {
    Reencoder { context, round_trip }.value(value, Place { in_flow: false, is_root: true, key: "" })
}

/// Returns the data of a config as kustomize reads it, by YAML 1.1, where `yes` is true and a date is text.
pub fn json_value(value: &Value) -> Value {
    let data = match &value.data {
        Data::Scalar(scalar) if matches!(scalar.kind, ScalarKind::String | ScalarKind::Float) => value.data.clone(),
        Data::Scalar(scalar) => Data::Scalar(Scalar { kind: scalar.kind, text: scalar.canonical().into() }),
        Data::List(items) => Data::List(items.iter().map(json_value).collect()),
        Data::Map(entries) => {
            let mut seen = rustc_hash::FxHashSet::default();
            let last = entries.iter().rev().filter(|(key, _)| seen.insert(key.canonical()));
            let key_of = |key: &Key| Key { scalar: Scalar::string(&key.canonical()), origin: key.origin };
            let mut entries: Vec<_> = last.map(|(key, child)| (key_of(key), json_value(child))).collect();
            entries.reverse();
            Data::Map(entries.into())
        }
    };
    let mut converted = value.with_data(data);
    converted.style = Style::Auto;
    converted
}

#[derive(Clone, Copy)]
struct Place<'v> {
    in_flow: bool,
    is_root: bool,
    /// The value's key, which is empty for an item of a list.
    key: &'v str,
}

struct Reencoder<'c> {
    context: &'c Context<'c>,
    round_trip: RoundTrip,
}

impl Reencoder<'_> {
    fn value(&self, value: &Value, place: Place) -> Result<Option<Value>> {
        let inner = Place { in_flow: place.in_flow || value.style == Style::Flow, is_root: false, key: "" };
        let mut changed: Option<Value> = None;
        match &value.data {
            Data::Scalar(scalar) => return self.scalar(value, scalar, place),
            Data::List(items) => {
                for (position, item) in items.iter().enumerate() {
                    if let Some(new) = self.value(item, inner)? {
                        changed.get_or_insert_with(|| value.clone()).set_child(position, new);
                    }
                }
            }
            Data::Map(entries) => {
                check_keys(entries, place.is_root)?;
                for (position, (key, child)) in entries.iter().enumerate() {
                    if let Some(new) = self.value(child, Place { key: &key.text, ..inner })? {
                        changed.get_or_insert_with(|| value.clone()).set_child(position, new);
                    }
                }
            }
        }
        if matches!(self.round_trip, RoundTrip::JsonPatch | RoundTrip::ListItem) {
            let style = if self.round_trip == RoundTrip::JsonPatch && value.children().next().is_some() {
                Style::Block
            } else {
                Style::Flow
            };
            if (value.style == Style::Flow) != (style == Style::Flow) {
                changed.get_or_insert_with(|| value.clone()).style = style;
            }
        }
        Ok(changed)
    }

    fn scalar(&self, value: &Value, scalar: &Scalar, place: Place) -> Result<Option<Value>> {
        let text = scalar.text.as_str();
        let new = match kind_of(scalar) {
            ScalarKind::String => self.string(value, text, place)?.map(|text| Scalar::string(&text)),
            ScalarKind::Null if text.is_empty() && place.in_flow && self.round_trip != RoundTrip::ListItem => {
                Some(Scalar::string(""))
            }
            ScalarKind::Null if Scalar::plain(text).kind != ScalarKind::Null => return Err(wrong_type(value)),
            ScalarKind::Null => (text != "null").then(|| Scalar::plain("null")),
            ScalarKind::Bool if scalar.as_bool().is_none() => return Err(wrong_type(value)),
            ScalarKind::Bool => (scalar.canonical() != text).then(|| Scalar::plain(&scalar.canonical())),
            ScalarKind::Int | ScalarKind::Float => Some(self.number(value, scalar)?).filter(|new| new.text != text),
        };
        let new = new.or_else(|| (kind_of(scalar) != scalar.kind).then(|| Scalar::string(text)));
        let current = new.as_ref().unwrap_or(scalar);
        let style = match (self.round_trip, current.kind) {
            (RoundTrip::Output | RoundTrip::Hash, _) => value.style,
            (RoundTrip::ListItem, ScalarKind::String) => Style::Double,
            (RoundTrip::ListItem, _) => Style::Plain,
            (RoundTrip::JsonPatch, ScalarKind::String) if current.text.contains('\n') => Style::Literal,
            (RoundTrip::JsonPatch, ScalarKind::String) if canonical::needs_quotes(&current.text) => Style::Double,
            (RoundTrip::JsonPatch, _) if value.style != Style::Plain => Style::Auto,
            (RoundTrip::JsonPatch, _) => value.style,
        };
        if new.is_none() && style == value.style {
            return Ok(None);
        }
        let mut changed = value.with_data(Data::Scalar(new.unwrap_or_else(|| scalar.clone())));
        changed.style = style;
        Ok(Some(changed))
    }

    fn string(&self, value: &Value, text: &str, Place { in_flow, key, .. }: Place) -> Result<Option<String>> {
        // kustomize's printer quotes a text with a colon in flow style, so a time there is read back as a string.
        let is_quoted = in_flow && text.contains(':') && self.round_trip != RoundTrip::ListItem;
        if let Some(date) = as_date(value).filter(|_| !is_quoted) {
            if !text.contains(['T', 't']) {
                self.altered(value.origin, "kustomize rewrites this date as a time with a zone", "put it in quotes");
            }
            return Ok(Some(date));
        }
        let mut new = if value.style == Style::Folded && !in_flow && self.round_trip != RoundTrip::ListItem {
            refolded(text)
        } else {
            None
        };
        if new.as_ref().is_some_and(|new| !is_same_expression(key, text, new)) {
            let message =
                "kustomize changes the line breaks of this `>` text, since it has indented or final blank lines";
            self.altered(value.origin, message, "write it as a `|` block");
        }
        // Only these two bytes start a character that Go's YAML reader refuses or folds in JSON.
        if self.round_trip == RoundTrip::Output && memchr::memchr2(0x7f, 0xc2, text.as_bytes()).is_some() {
            if text.contains(|c| matches!(c, '\u{7f}'..='\u{9f}') && c != '\u{85}') {
                let error =
                    Diagnostic::new(Code::BuildFailed, "kustomize cannot print a control character in this string");
                return Err(error.at_origin(value.origin).hint("remove the character"));
            }
            if text.contains('\u{85}') {
                self.altered(
                    value.origin,
                    "kustomize turns the U+0085 in this string into a space",
                    "remove the character",
                );
                new = Some(with_next_lines_folded(new.as_deref().unwrap_or(text)));
            }
        }
        Ok(new)
    }

    fn number(&self, value: &Value, scalar: &Scalar) -> Result<Scalar> {
        // A replacement changes a scalar's text and keeps its type, so the two may disagree.
        let read = Scalar::plain(&scalar.text);
        if read.kind != scalar.kind && read.kind != ScalarKind::Int {
            return Err(wrong_type(value));
        }
        let exact = read.as_int().filter(|_| scalar.kind == ScalarKind::Int);
        if let Some(integer) =
            exact.filter(|integer| self.round_trip != RoundTrip::JsonPatch || integer.abs() < 1_000_000)
        {
            return Ok(Scalar { kind: ScalarKind::Int, text: smol_str::format_smolstr!("{integer}") });
        }
        let Some(float) = read.as_float().filter(|float| float.is_finite()) else {
            let error = Diagnostic::new(Code::BuildFailed, "kustomize cannot print `.inf` or `.nan`");
            return Err(error.at_origin(value.origin).hint("put it in quotes"));
        };
        // JSON keeps the sign of a zero, and the output does not.
        let decimal = if self.round_trip == RoundTrip::Output { float + 0.0 } else { float }.to_string();
        let is_all_digits = scalar.text.trim_start_matches(['+', '-']).bytes().all(|byte| byte.is_ascii_digit());
        let fits = Scalar::plain(&decimal).kind == ScalarKind::Int;
        if is_all_digits && (!fits || exact.is_some_and(|integer| integer.to_string() != decimal)) {
            self.altered(value.origin, "kustomize rounds this integer, which is too large for it", "put it in quotes");
        }
        let is_decimal = match self.round_trip {
            RoundTrip::Output | RoundTrip::Hash => fits,
            RoundTrip::ListItem => fits || (1e-6..1e21).contains(&float.abs()),
            RoundTrip::JsonPatch => false,
        };
        Ok(Scalar::plain(&if is_decimal { decimal } else { canonical::float_text(float) }))
    }

    fn altered(&self, origin: Origin, message: &str, hint: &str) {
        self.context.hazard(Diagnostic::new(Code::ValueChanged, message).at_origin(origin).hint(hint));
    }
}

fn wrong_type(value: &Value) -> Diagnostic {
    let message = format!("this value is written over {}, and kustomize keeps that type", value.describe());
    Diagnostic::new(Code::TypeMismatch, message).at_origin(value.origin).hint("put the target's old value in quotes")
}

/// Fails for the keys that JSON cannot hold: repeated ones, and nested ones that are no strings.
fn check_keys(entries: &[(Key, Value)], is_root: bool) -> Result<()> {
    const SCANNED: usize = 16;
    let mut seen = rustc_hash::FxHashSet::default();
    for (position, (key, _)) in entries.iter().enumerate() {
        if kind_of(key) != ScalarKind::String && !is_root {
            let message =
                format!("the key {} is {}, and kustomize prints only string keys", key.text, key.kind.describe());
            return Err(Diagnostic::new(Code::BuildFailed, message).at_origin(key.origin).hint("put it in quotes"));
        }
        let is_repeated = if entries.len() <= SCANNED {
            entries[..position].iter().any(|(earlier, _)| earlier.text == key.text)
        } else {
            !seen.insert(key.text.as_str())
        };
        if is_repeated {
            let error =
                Diagnostic::new(Code::InvalidYaml, format!("the key {:?} stands twice in its mapping", key.text));
            return Err(error.at_origin(key.origin).hint("remove one"));
        }
    }
    Ok(())
}

/// Returns a `>` scalar's text after kustomize has printed and read it, if that changes the text.
///
/// Folding needs one extra line break between two lines that are not indented. kustomize decides on that
/// break by the text's first line, and not by the line that follows.
fn refolded(text: &str) -> Option<String> {
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    let is_unprintable = |c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{feff}' || c > '\u{fffd}';
    // kustomize prints such a text in double quotes, which change nothing.
    if text.ends_with(' ') || text.contains(" \n") || text.contains(is_unprintable) {
        return None;
    }
    let adds_breaks = !is_indented(text.trim_start_matches('\n'));
    let mut rest = text.trim_start_matches('\n');
    let mut new = text[..text.len() - rest.len()].to_owned();
    while let Some((line, after)) = rest.split_once('\n') {
        rest = after.trim_start_matches('\n');
        let breaks = 1 + after.len() - rest.len();
        let breaks = match (is_indented(line), adds_breaks, rest.is_empty()) {
            (false, true, true) if breaks > 1 => breaks + 1,
            (false, true, false) if is_indented(rest) => breaks + 1,
            (false, false, false) if !is_indented(rest) => breaks - 1,
            _ => breaks,
        };
        new.push_str(line);
        new.push_str(&if breaks == 0 { " ".into() } else { "\n".repeat(breaks) });
    }
    new.push_str(rest);
    (new != text).then_some(new)
}

/// Whether two texts are one expression of CEL or PromQL. Blank lines count there only in a string of several lines.
fn is_same_expression(key: &str, old: &str, new: &str) -> bool {
    let is_expression = matches!(key, "expr" | "expression" | "messageExpression" | "valueExpression" | "rule");
    let [old_lines, new_lines] = [old, new].map(|text| text.lines().filter(|line| !line.is_empty()));
    is_expression && !["\"\"\"", "'''", "`", "\\\n"].iter().any(|mark| old.contains(mark)) && old_lines.eq(new_lines)
}

/// Folds each U+0085 as a YAML reader folds a line break within quotes.
fn with_next_lines_folded(text: &str) -> String {
    let mut folded = String::new();
    let mut rest = text;
    while let Some(at) = rest.find('\u{85}') {
        folded.push_str(rest[..at].trim_end_matches(' '));
        let after = rest[at..].trim_start_matches([' ', '\u{85}']);
        let breaks = rest[at..rest.len() - after.len()].matches('\u{85}').count();
        folded.push_str(&if breaks == 1 { " ".into() } else { "\n".repeat(breaks - 1) });
        rest = after;
    }
    folded + rest
}
