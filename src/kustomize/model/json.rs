//! Writes JSON with the bytes that Go's encoder gives, since hashes and embedded documents depend on them.

use std::fmt::Write;

use super::scalar::kind_of;
use crate::yaml::{Data, ScalarKind, Value};

/// Appends a value with sorted keys. With an `indent`, each entry has a line of its own, below that indentation.
pub fn push_go_json(out: &mut String, value: &Value, indent: Option<usize>) {
    let (brackets, mut children): (_, Vec<(Option<&str>, &Value)>) = match &value.data {
        Data::Scalar(scalar) if kind_of(scalar) == ScalarKind::String => return push_string(out, &scalar.text),
        Data::Scalar(scalar) if scalar.text == "-0" => return out.push_str("-0"),
        Data::Scalar(scalar) => return out.push_str(&scalar.canonical()),
        Data::List(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        Data::Map(_) => (['{', '}'], value.entries().map(|(key, child)| (Some(key), child)).collect()),
    };
    children.sort_by_key(|(key, _)| *key);
    let new_line = |out: &mut String, indent: Option<usize>| {
        if let Some(indent) = indent {
            let _ = write!(out, "\n{:indent$}", "");
        }
    };
    let inner = indent.map(|indent| indent + 2);
    out.push(brackets[0]);
    for (position, (key, child)) in children.iter().enumerate() {
        if position > 0 {
            out.push(',');
        }
        new_line(out, inner);
        if let Some(key) = key {
            push_string(out, key);
            out.push_str(if indent.is_some() { ": " } else { ":" });
        }
        push_go_json(out, child, inner);
    }
    new_line(out, indent.filter(|_| !children.is_empty()));
    out.push(brackets[1]);
}

fn push_string(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\0'..='\u{1f}' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                let _ = write!(out, "\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out.push('"');
}
