//! `--output json`: the changes and diagnostics of a run.

use serde::Serialize;
use serde_json::json;

use super::explain::{ExplainedChange, explained_changes, file_and_line};
use crate::diagnostic::Diagnostic;
use crate::edit::Editor;
use crate::krm::Resources;
use crate::yaml::LineIndex;

/// Writes an object with the run's `changes` and `diagnostics` to `sink`.
pub fn write_json(editor: &Editor, sink: &mut dyn FnMut(&str)) {
    write_json_with(explained_changes(editor), editor, sink);
}

/// Does the same as [`write_json`], with changes that other editors have made.
pub fn write_json_with<'e>(
    all: impl Iterator<Item = ExplainedChange<'e>>,
    editor: &Editor,
    sink: &mut dyn FnMut(&str),
) {
    sink("{\n  \"changes\": ");
    let mut changes = ArrayWriter::new("\n  ", sink);
    for change in all {
        changes.push(&change);
    }
    changes.finish();

    sink(",\n  \"diagnostics\": ");
    let mut diagnostics = ArrayWriter::new("\n  ", sink);
    let mut lines = LineIndex::default();
    for diagnostic in editor.journal().diagnostics() {
        diagnostics.push(&diagnostic_as_json(editor.resources(), diagnostic, &mut lines));
    }
    diagnostics.finish();
    sink("\n}\n");
}

fn diagnostic_as_json(resources: &Resources, diagnostic: &Diagnostic, lines: &mut LineIndex) -> serde_json::Value {
    let location = diagnostic.config_location();
    let node = diagnostic.node().or(location.map(|location| location.node));
    let (file, line) = diagnostic.line().or_else(|| file_and_line(resources, node?, lines)).unzip();
    json!({
        "severity": diagnostic.severity.name(),
        "code": diagnostic.code.name(),
        "message": &*diagnostic.message,
        "file": file.or(diagnostic.file.as_ref().map(|file| file.path.as_str())),
        "line": line,
        "resource": diagnostic.resource.as_ref().map(ToString::to_string),
        "field": diagnostic.field.as_deref(),
        "cause": location.map(ToString::to_string),
        "hint": diagnostic.hint_text(),
    })
}

/// Writes a JSON array one element at a time, since the elements take far more memory as data than as text.
struct ArrayWriter<'s> {
    /// The line break and the indentation before the closing bracket.
    margin: &'static str,
    sink: &'s mut dyn FnMut(&str),
    buffer: String,
    is_empty: bool,
}

impl<'s> ArrayWriter<'s> {
    const BUFFER_SIZE: usize = 64 << 10;

    fn new(margin: &'static str, sink: &'s mut dyn FnMut(&str)) -> Self {
        Self { margin, sink, buffer: "[".into(), is_empty: true }
    }

    fn push(&mut self, element: &impl Serialize) {
        if !std::mem::take(&mut self.is_empty) {
            self.buffer.push(',');
        }
        for line in serde_json::to_string_pretty(element).unwrap_or_default().split('\n') {
            self.buffer.extend([self.margin, "  ", line]);
        }
        if self.buffer.len() > Self::BUFFER_SIZE {
            (self.sink)(&self.buffer);
            self.buffer.clear();
        }
    }

    fn finish(mut self) {
        self.buffer.extend([if self.is_empty { "" } else { self.margin }, "]"]);
        (self.sink)(&self.buffer);
    }
}
