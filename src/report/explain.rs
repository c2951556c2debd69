//! `--explain`: each change with its place, its old and new value, and its cause.

use std::fmt;

use serde::Serialize;

use crate::edit::{Change, ChangeKind, Editor, HIDDEN};
use crate::krm::Resources;
use crate::yaml::{LineIndex, NodeId};

/// The most characters of a value that one line shows.
const MAX_SHOWN: usize = 200;

/// A change as a report shows it. This is also an entry of `changes` in the JSON report.
#[derive(Serialize)]
pub struct ExplainedChange<'e> {
    file: Option<&'e str>,
    /// The line in the file before the run. A new field has the line of the collection that holds it.
    line: Option<usize>,
    resource: String,
    field: &'e str,
    op: ChangeKind,
    old: Option<serde_json::Value>,
    new: Option<serde_json::Value>,
    cause: String,
}

impl<'e> ExplainedChange<'e> {
    /// Returns the change to a built resource with the line in which it has been written.
    pub fn at(self, file: &'e str, line: usize) -> Self {
        Self { file: Some(file), line: Some(line), ..self }
    }
}

/// Formats the change as `web.yaml:7: spec.replicas: 1 -> 3 (inlay set)`.
impl fmt::Display for ExplainedChange<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, line, resource, field, op, old, new, cause } = self;
        let place = file.zip(*line).map_or_else(|| resource.clone(), |(file, line)| format!("{file}:{line}"));
        let field = if field.is_empty() { resource.as_str() } else { field };
        let prefix = if *op == ChangeKind::Comment { "the comment on " } else { "" };
        write!(out, "{place}: {prefix}{field}: {} -> {} ({cause})", abbreviate(old.as_ref()), abbreviate(new.as_ref()))
    }
}

/// Returns a line for each change.
pub fn explain(editor: &Editor) -> impl Iterator<Item = String> {
    explained_changes(editor).map(|change| change.to_string())
}

fn abbreviate(value: Option<&serde_json::Value>) -> String {
    match value {
        None => "(none)".into(),
        Some(value) if *value == HIDDEN => HIDDEN.into(),
        Some(value) => {
            let text = value.to_string();
            match text.char_indices().nth(MAX_SHOWN) {
                Some((end, _)) => format!("{}...", &text[..end]),
                None => text,
            }
        }
    }
}

/// Returns the run's changes. After a failure there are none, because nothing is written.
pub fn explained_changes(editor: &Editor) -> impl Iterator<Item = ExplainedChange<'_>> {
    let mut lines = LineIndex::default();
    let changes = editor.journal().changes().filter(|_| !editor.has_failed());
    changes.map(move |change| explain_change(editor.resources(), change, &mut lines))
}

fn explain_change<'e>(resources: &'e Resources, change: &'e Change, lines: &mut LineIndex) -> ExplainedChange<'e> {
    let resource = resources.resource(change.resource);
    let (file, line) = file_and_line(resources, change.node, lines).unzip();
    // A later edit may have made the resource a Secret.
    let is_secret = resource.is_tainted && resource.identity.kind == "Secret";
    let [old, new] = [0, 1].map(|side| {
        let value = change.values.as_ref()?[side].as_ref()?;
        Some(if is_secret { HIDDEN.into() } else { value.to_json() })
    });
    ExplainedChange {
        file: file.or(resource.file.as_ref().map(|file| file.path.as_str())),
        line,
        resource: resource.identity.to_string(),
        field: &change.field.text,
        op: change.kind,
        old,
        new,
        cause: describe_cause(resources, change, lines),
    }
}

/// Names the cause with its file and line. For a patch, the line is that of the value in the patch.
fn describe_cause(resources: &Resources, change: &Change, lines: &mut LineIndex) -> String {
    let Some(location) = change.cause.location() else { return change.cause.name().to_string() };
    let value_line = if change.cause.is_patch() { lines.at(&resources.tree, change.origin) } else { None };
    let value_line = value_line.and_then(|(source, line)| Some((resources.sources.name(source)?, line)));
    match value_line.or_else(|| file_and_line(resources, location.node, lines)) {
        Some((file, line)) => format!("{file}:{line}, {}", location.short()),
        None => location.to_string(),
    }
}

/// Returns where a node was parsed, unless its text has no name that the user knows.
pub(super) fn file_and_line<'r>(
    resources: &'r Resources,
    node: NodeId,
    lines: &mut LineIndex,
) -> Option<(&'r str, usize)> {
    let (source, line) = lines.of(&resources.tree, node)?;
    Some((resources.sources.name(source)?, line))
}
