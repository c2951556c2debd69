//! Functions that write base64, JSON and YAML, laid out as Helm lays them out.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::call::{Call, Function};
use crate::go::template::context::Context;
use crate::go::template::{Datum, Dialect, Result};
use crate::yaml::{Scalar, ScalarKind, push_json_string, push_string};

pub const FUNCTIONS: &[Function] = &[
    Function("b64enc", 1..=1, |call| call.new_text(STANDARD.encode(call.text(0)?))),
    Function("toJson", 1..=1, |call| call.new_text(escape_html(&json(call, false)?))),
    Function("toPrettyJson", 1..=1, |call| call.new_text(escape_html(&json(call, true)?))),
    Function("toRawJson", 1..=1, |call| call.new_text(json(call, false)?)),
    Function("toYaml", 1..=1, |call| {
        let mut encoder = Encoder { out: String::new(), context: call.context, pretty: true };
        encoder.yaml(&call.args[0], 0, 0)?;
        call.new_text(encoder.out.strip_suffix('\n').unwrap_or(&encoder.out))
    }),
];

fn json(call: &Call, pretty: bool) -> Result<String> {
    let mut encoder = Encoder { out: String::new(), context: call.context, pretty };
    encoder.json(&call.args[0], 0)?;
    Ok(encoder.out)
}

fn escape_html(json: &str) -> String {
    json.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026")
}

/// Writes a value as JSON or YAML.
struct Encoder<'b> {
    out: String,
    context: &'b Context,
    pretty: bool,
}

impl Encoder<'_> {
    fn push(&mut self, text: &str) -> Result<()> {
        self.context.push(&mut self.out, text)
    }

    fn new_line(&mut self, indent: usize) -> Result<()> {
        if self.pretty { self.push(&format!("\n{:indent$}", "")) } else { Ok(()) }
    }

    fn json(&mut self, datum: &Datum, depth: usize) -> Result<()> {
        self.context.visit(datum, depth)?;
        match datum {
            Datum::List(list) if !list.items.is_empty() => {
                for (index, item) in list.items.iter().enumerate() {
                    self.push(if index == 0 { "[" } else { "," })?;
                    self.new_line(2 * depth + 2)?;
                    self.json(item, depth + 1)?;
                }
                self.new_line(2 * depth)?;
                self.push("]")
            }
            Datum::Map(map) if !map.borrow().is_empty() => {
                for (index, (key, value)) in map.borrow().iter().enumerate() {
                    self.push(if index == 0 { "{" } else { "," })?;
                    self.new_line(2 * depth + 2)?;
                    self.push(&json_string(key))?;
                    self.push(if self.pretty { ": " } else { ":" })?;
                    self.json(value, depth + 1)?;
                }
                self.new_line(2 * depth)?;
                self.push("}")
            }
            Datum::Text(text) => self.push(&json_string(text)),
            Datum::Version(version) => self.push(&json_string(&version.to_string())),
            Datum::Number(number) => self.push(&json_number(number)?),
            Datum::Bool(flag) => self.push(&flag.to_string()),
            Datum::List(list) => self.push(if list.is_nil_slice { "null" } else { "[]" }),
            Datum::Map(_) => self.push("{}"),
            Datum::Null => self.push("null"),
            Datum::Missing(_) if self.context.dialect == Dialect::ClusterApi => self.push("null"),
            Datum::Missing(_) => Err(datum.type_error("a value")),
        }
    }

    /// Writes from the current column on, and ends the line. Later lines start at `indent`.
    fn yaml(&mut self, datum: &Datum, indent: usize, depth: usize) -> Result<()> {
        self.context.visit(datum, depth)?;
        match datum {
            Datum::List(list) if !list.items.is_empty() => {
                for (index, item) in list.items.iter().enumerate() {
                    self.push(&" ".repeat(if index == 0 { 0 } else { indent }))?;
                    self.push("- ")?;
                    self.yaml(item, indent + 2, depth + 1)?;
                }
                Ok(())
            }
            Datum::Map(map) if !map.borrow().is_empty() => {
                let map = map.borrow();
                let mut entries: Vec<_> = map.iter().collect();
                self.context.spend(map.keys().map(|key| key.len() * size_of::<KeyPart>()).sum())?;
                entries.sort_by_cached_key(|(key, _)| natural_order(key));
                for (index, (key, value)) in entries.into_iter().enumerate() {
                    self.push(&" ".repeat(if index == 0 { 0 } else { indent }))?;
                    self.push(&(yaml_string(key) + ":"))?;
                    let inner = if let Datum::List(_) = value { indent } else { indent + 2 };
                    let is_block = matches!(value, Datum::List(_) | Datum::Map(_)) && value.is_true();
                    if is_block { self.new_line(inner) } else { self.push(" ") }?;
                    self.yaml(value, inner, depth + 1)?;
                }
                Ok(())
            }
            Datum::Text(text) if fits_literal_block(text) => {
                self.push(if text.ends_with('\n') { "|\n" } else { "|-\n" })?;
                for line in text.lines() {
                    self.push(&" ".repeat(if line.is_empty() { 0 } else { indent.max(2) }))?;
                    self.push(&format!("{line}\n"))?;
                }
                Ok(())
            }
            Datum::Text(text) => self.push(&(yaml_string(text) + "\n")),
            Datum::Number(number) => self.push(&format!("{}\n", number.text)),
            _ => self.json(datum, depth).and_then(|()| self.push("\n")),
        }
    }
}

fn json_string(text: &str) -> String {
    let mut out = String::new();
    push_json_string(&mut out, text);
    out
}

fn json_number(number: &Scalar) -> Result<String> {
    if serde_json::from_str::<serde_json::Number>(&number.text).is_ok() {
        return Ok(number.text.to_string());
    }
    let finite = number.as_float().is_some_and(f64::is_finite);
    finite.then(|| number.canonical().into_owned()).ok_or_else(|| "JSON has no `.inf` or `.nan`".into())
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether a text can be a plain `|` block. One that needs an indent or a `+` in its header goes in quotes, which
/// read the same anywhere.
fn fits_literal_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && !text.ends_with(' ')
        && !text.contains(" \n")
        && !text.chars().any(|c| is_unprintable(c) && c != '\n')
}

/// Quotes a string as go-yaml does: double quotes for escapes and for what looks like another type, else single
/// ones.
fn yaml_string(text: &str) -> String {
    let mut out = String::new();
    push_string(&mut out, text);
    let is_date_or_time =
        text.starts_with(|c: char| c.is_ascii_digit()) && !text.contains(": ") && !text.contains(" #");
    let needs_double =
        ScalarKind::of_plain(text) != ScalarKind::String || is_date_or_time || text.chars().any(is_unprintable);
    if out == text || needs_double { out } else { format!("'{}'", text.replace('\'', "''")) }
}

/// A sort key for a character or a run of digits: whether it is a letter, the run's value and length, and the
/// character.
type KeyPart = (bool, u64, usize, char);

/// Returns the sort key of a mapping's key. go-yaml sorts `a2` before `a10`, and letters after all else.
fn natural_order(key: &str) -> Vec<KeyPart> {
    let mut parts: Vec<KeyPart> = Vec::new();
    for c in key.chars() {
        match (c.to_digit(10).map(u64::from), parts.last_mut()) {
            (Some(digit), Some((_, value, length @ 1.., _))) => {
                *value = value.saturating_mul(10).saturating_add(digit);
                *length += 1;
            }
            (Some(digit), _) => parts.push((false, digit, 1, c)),
            (None, _) => parts.push((c.is_alphabetic(), 0, 0, c)),
        }
    }
    parts
}
