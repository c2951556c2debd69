//! The views of the journal that show values: `--explain` and `--output json`.

use serde::Serialize;
use serde_json::json;

use super::cause::{HIDDEN, Wording};
use super::journal::{Change, Op};
use super::{Editor, Field};
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::{Data, LineIndex, NodeId, ScalarKind, Value};

/// A value on one line is cut short past this many characters.
const MAX_SHOWN: usize = 200;
const DRAIN_AT: usize = 64 << 10;

#[derive(Serialize)]
struct Explained<'e> {
    file: Option<&'e str>,
    /// In the file as it was. What is new has the line of what holds it.
    line: Option<usize>,
    resource: String,
    field: &'e str,
    op: &'static str,
    old: Option<serde_json::Value>,
    new: Option<serde_json::Value>,
    cause: String,
}

impl Editor {
    /// A line for each change: where, the field, the old and the new value, and the cause.
    pub fn explain(&self) -> impl Iterator<Item = String> {
        let show = |value: Option<serde_json::Value>| match value {
            None => "(none)".into(),
            Some(value) if value == HIDDEN => HIDDEN.into(),
            Some(value) => {
                let text = value.to_string();
                text.char_indices().nth(MAX_SHOWN).map_or_else(|| text.clone(), |(at, _)| format!("{}...", &text[..at]))
            }
        };
        let line = move |Explained { file, line, resource, field, op, old, new, cause }| {
            let place = file.zip(line).map_or_else(|| resource.clone(), |(file, line)| format!("{file}:{line}"));
            let field = if field.is_empty() { &resource } else { field };
            let what = if op == "comment" { "the comment on " } else { "" };
            format!("{place}: {what}{field}: {} -> {} ({cause})", show(old), show(new))
        };
        self.explained().map(line)
    }

    /// The changes and the diagnostics.
    pub fn report_as_json(&self, sink: &mut dyn FnMut(&str)) {
        sink("{\n  \"changes\": ");
        write_list(self.explained(), "\n  ", sink);
        sink(",\n  \"diagnostics\": ");
        let mut lines = LineIndex::default();
        write_list(self.messages().into_iter().map(|message| self.as_json(message, &mut lines)), "\n  ", sink);
        sink("\n}\n");
    }

    /// What the fields hold, and where. Nothing is hidden, as this is no message but what was asked for.
    pub fn values_as_json(&self, fields: &[Field]) -> Result<String> {
        let (mut lines, mut text, mut outcome) = (LineIndex::default(), String::new(), Ok(()));
        let mut entry = |field: &Field, node| {
            let (file, line) = self.line_of(node, &mut lines).unzip();
            let (resource, path) = (self.resources.identity(field.resource).to_string(), field.path.to_string());
            self.tree().spend(resource.len() + path.len())?;
            let value = to_json(&self.tree().bare_value(node)?);
            Result::Ok(json!({"file": file, "line": line, "resource": resource, "field": path, "value": value}))
        };
        let entries = fields.iter().filter_map(|field| Some(entry(field, self.node(field)?)));
        let entries = entries.map_while(|entry| entry.map_err(|error| outcome = Err(error)).ok());
        write_list(entries, "\n", &mut |part| text.push_str(part));
        outcome.map(|()| text + "\n")
    }

    fn as_json(&self, diagnostic: &Diagnostic, lines: &mut LineIndex) -> serde_json::Value {
        let (location, hint) = (diagnostic.config_location(), diagnostic.hint_text());
        let node = diagnostic.node().or(location.map(|location| location.node));
        let (file, line) = diagnostic.line().or_else(|| self.line_of(node?, lines)).unzip();
        json!({
            "severity": diagnostic.severity.name(),
            "code": diagnostic.code.name(),
            "message": &*diagnostic.message,
            "file": file.or(diagnostic.file.as_ref().map(|file| file.path.as_str())),
            "line": line,
            "resource": diagnostic.resource.as_ref().map(ToString::to_string),
            "field": diagnostic.field.as_deref(),
            "cause": location.map(ToString::to_string),
            "hint": hint,
        })
    }

    fn line_of(&self, node: NodeId, lines: &mut LineIndex) -> Option<(&str, usize)> {
        let (source, line) = lines.of(self.tree(), node)?;
        Some((self.resources.sources.name(source)?, line))
    }

    /// After a failure there are none, as nothing has changed.
    fn explained(&self) -> impl Iterator<Item = Explained<'_>> {
        let mut lines = LineIndex::default();
        let changes = self.journal.changes().filter(|_| !self.has_failed());
        changes.map(move |change| self.explained_one(change, &mut lines))
    }

    fn explained_one<'e>(&'e self, change: &'e Change, lines: &mut LineIndex) -> Explained<'e> {
        let resource = self.resources.resource(change.resource);
        let (file, line) = self.line_of(change.node, lines).unzip();
        // It may have become a Secret since.
        let is_hidden = self.tainted.contains(&resource.root) && resource.identity.kind == "Secret";
        let [old, new] = [0, 1].map(|side| {
            let value = change.values.as_ref()?[side].as_ref()?;
            Some(if is_hidden { HIDDEN.into() } else { value.to_json() })
        });
        let is_patch = matches!(change.cause.wording, Wording::Patch);
        let written_at = lines.at(self.tree(), change.origin).filter(|_| is_patch);
        let written_at = written_at.and_then(|(source, line)| Some((self.resources.sources.name(source)?, line)));
        let location = change.cause.location.as_ref();
        let cause = match location.map(|location| (location, written_at.or_else(|| self.line_of(location.node, lines))))
        {
            Some((location, Some((config, line)))) => format!("{config}:{line}, {}", location.short()),
            Some((location, None)) => location.to_string(),
            None => change.cause.name.to_string(),
        };
        let op = match change.op {
            Op::Add => "add",
            Op::Replace => "replace",
            Op::Remove => "remove",
            Op::Comment => "comment",
            Op::Move => "move",
        };
        let file = file.or(resource.file.as_ref().map(|file| file.path.as_str()));
        Explained {
            file,
            line,
            resource: resource.identity.to_string(),
            field: &change.field.text,
            op,
            old,
            new,
            cause,
        }
    }
}

/// One entry at a time, since as data they take many times the memory of their text. `margin` starts
/// the line of the closing bracket.
fn write_list(entries: impl Iterator<Item: Serialize>, margin: &str, sink: &mut dyn FnMut(&str)) {
    let (mut text, mut is_empty) = (String::from("["), true);
    for entry in entries {
        text += if std::mem::take(&mut is_empty) { "" } else { "," };
        let entry = serde_json::to_string_pretty(&entry).unwrap_or_default();
        text.extend(entry.split('\n').flat_map(|line| [margin, "  ", line]));
        if text.len() > DRAIN_AT {
            sink(&std::mem::take(&mut text));
        }
    }
    text.extend([if is_empty { "" } else { margin }, "]"]);
    sink(&text);
}

/// As Kubernetes reads it. What JSON has no number for stays text.
pub fn to_json(value: &Value) -> serde_json::Value {
    match &value.data {
        Data::List(items) => items.iter().map(to_json).collect(),
        Data::Map(_) => value.entries().map(|(key, value)| (key, to_json(value))).collect(),
        Data::Scalar(scalar) => {
            let typed = match scalar.kind {
                ScalarKind::Null => Some(serde_json::Value::Null),
                ScalarKind::Bool => scalar.as_bool().map(Into::into),
                ScalarKind::Int => scalar.as_int().and_then(serde_json::Number::from_i128).map(Into::into),
                ScalarKind::Float => scalar.as_float().and_then(serde_json::Number::from_f64).map(Into::into),
                ScalarKind::String => None,
            };
            typed.unwrap_or_else(|| scalar.text.as_str().into())
        }
    }
}
