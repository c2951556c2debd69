//! The views of the journal that show values: `--explain` and `--output json`.

use serde::Serialize;
use serde_json::json;

use super::cause::HIDDEN;
use super::editor::Editor;
use super::field::Field;
use super::journal::{Change, Op};
use crate::krm::{Diagnostic, Result};
use crate::yaml::{Data, Lines, NodeId, ScalarKind, Value};

/// A value on one line is cut short past this many characters.
const MAX_SHOWN: usize = 200;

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
    pub fn explain(&self) -> Vec<String> {
        let show = |value: Option<serde_json::Value>| match value {
            None => "(none)".into(),
            Some(value) if value == HIDDEN => HIDDEN.into(),
            Some(value) => {
                let text = value.to_string();
                text.char_indices().nth(MAX_SHOWN).map_or_else(|| text.clone(), |(at, _)| format!("{}...", &text[..at]))
            }
        };
        let line = |Explained { file, line, resource, field, op, old, new, cause }| {
            let place = file.zip(line).map_or_else(|| resource.clone(), |(file, line)| format!("{file}:{line}"));
            let field = if field.is_empty() { &resource } else { field };
            let what = if op == "comment" { "the comment on " } else { "" };
            format!("{place}: {what}{field}: {} -> {} ({cause})", show(old), show(new))
        };
        self.explained().into_iter().map(line).collect()
    }

    /// The changes and the diagnostics.
    pub fn report_as_json(&self) -> String {
        #[derive(Serialize)]
        struct Report<'e> {
            changes: Vec<Explained<'e>>,
            diagnostics: Vec<serde_json::Value>,
        }
        let mut lines = Lines::default();
        let diagnostics = self.messages().into_iter().map(|message| self.as_json(message, &mut lines)).collect();
        serde_json::to_string_pretty(&Report { changes: self.explained(), diagnostics }).unwrap_or_default() + "\n"
    }

    /// What the fields hold, and where. Nothing is hidden, as this is no message but what was asked for.
    pub fn values_as_json(&self, fields: &[Field]) -> Result<String> {
        let mut lines = Lines::default();
        let entries = fields.iter().filter_map(|field| Some((field, self.node(field)?))).map(|(field, node)| {
            let (file, line) = self.line_of(node, &mut lines).unzip();
            let (resource, value) = (self.package.identity(field.resource), to_json(&self.tree().bare_value(node)?));
            Result::Ok(json!({"file": file, "line": line, "resource": resource.to_string(), "field": field.path.to_string(), "value": value}))
        });
        // One at a time, since as data they take many times the memory of their text.
        let mut text = String::from("[");
        for entry in entries {
            let entry: serde_json::Value = entry?;
            text += if text.len() > 1 { "," } else { "" };
            text.extend(format!("{entry:#}").split('\n').flat_map(|line| ["\n  ", line]));
        }
        text += if text.len() > 1 { "\n]\n" } else { "]\n" };
        Ok(text)
    }

    fn as_json(&self, diagnostic: &Diagnostic, lines: &mut Lines) -> serde_json::Value {
        let (site, hint) = diagnostic.cause();
        let node = diagnostic.node().or(site.map(|site| site.node));
        let (file, line) = diagnostic.line().or_else(|| self.line_of(node?, lines)).unzip();
        json!({
            "severity": diagnostic.severity.name(),
            "message": &*diagnostic.message,
            "file": file.or(diagnostic.file.as_ref().map(|file| file.path.as_str())),
            "line": line,
            "resource": diagnostic.resource.as_ref().map(ToString::to_string),
            "field": diagnostic.field.as_deref(),
            "cause": site.map(ToString::to_string),
            "hint": hint,
        })
    }

    fn line_of(&self, node: NodeId, lines: &mut Lines) -> Option<(&str, usize)> {
        let (source, line) = lines.of(self.tree(), node)?;
        Some((self.package.sources.name(source)?, line))
    }

    /// After a failure there are none, as nothing has changed.
    fn explained(&self) -> Vec<Explained<'_>> {
        let mut lines = Lines::default();
        self.journal
            .changes()
            .filter(|_| !self.has_failed())
            .map(|change| self.explained_one(change, &mut lines))
            .collect()
    }

    fn explained_one<'e>(&'e self, change: &'e Change, lines: &mut Lines) -> Explained<'e> {
        let resource = self.package.resource(change.resource);
        let (file, line) = self.line_of(change.node, lines).unzip();
        // It may have become a Secret since.
        let is_hidden = self.tainted.contains(&resource.root) && resource.identity.kind == "Secret";
        let [old, new] = [0, 1].map(|side| {
            let value = change.values.as_ref()?[side].as_ref()?;
            Some(if is_hidden { HIDDEN.into() } else { to_json(value) })
        });
        let cause = match change.cause.site.as_ref().map(|site| (site, self.line_of(site.node, lines))) {
            Some((site, Some((config, line)))) => format!("{config}:{line}, {}", site.short()),
            Some((site, None)) => site.to_string(),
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
