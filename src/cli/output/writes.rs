//! What `inlay why` prints: each field with its value and its writes. Secret values are hidden.

use std::fmt::Write as _;

use serde::Serialize;

use crate::edit::to_json;
use crate::kustomize::SourceMap;
use crate::kustomize::history::Write;
use crate::kustomize::model::Resource;
use crate::kustomize::query::Match;
use crate::yaml::{Origin, ScalarKind, Value, canonical};

/// A write's value is cut after this many characters, so that it keeps to one line. JSON has it whole.
const MAX_VALUE_WIDTH: usize = 100;

#[derive(Serialize)]
struct Answer {
    resource: String,
    field: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<serde_json::Value>,
    writes: Vec<WriteEntry>,
}

#[derive(Serialize)]
struct WriteEntry {
    #[serde(flatten)]
    place: Place,
    by: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Place>,
}

/// A file and a line. A value from the command line has neither.
#[derive(Serialize)]
struct Place {
    file: Option<String>,
    line: Option<usize>,
}

impl Place {
    fn of(sources: &SourceMap, origin: Origin) -> Self {
        let (file, line) = sources.locate(origin).map(|at| (at.file.name.clone(), at.line)).unzip();
        Self { file, line }
    }
}

pub fn as_json(sources: &SourceMap, resources: &[Resource], fields: &[(Match, Vec<Write>)]) -> String {
    let answer = |(field, writes): &(Match, Vec<Write>)| {
        let resource = &resources[field.resource];
        let entry = |write: &Write| WriteEntry {
            place: Place::of(sources, write.origin),
            by: write.by.name(),
            value: write.redacted(resource).as_ref().map(to_json),
            from: write.from.map(|origin| Place::of(sources, origin)),
        };
        Answer {
            resource: resource.redacted_identity().to_string(),
            field: resource.redacted_path(&field.path).to_string(),
            value: field.value.as_ref().map(|value| to_json(&resource.redacted(&field.path, value))),
            writes: writes.iter().map(entry).collect(),
        }
    };
    serde_json::to_string_pretty(&fields.iter().map(answer).collect::<Vec<_>>()).unwrap_or_default() + "\n"
}

pub fn as_text(sources: &SourceMap, resources: &[Resource], fields: &[(Match, Vec<Write>)]) -> String {
    let mut out = String::new();
    for (field, writes) in fields {
        let resource = &resources[field.resource];
        if !out.is_empty() {
            out.push('\n');
        }
        out += &printable(&format!("{}: {} is", resource.redacted_identity(), resource.redacted_path(&field.path)));
        push_value(&mut out, field.value.as_ref().map(|value| resource.redacted(&field.path, value)));
        push_writes(&mut out, sources, resource, writes);
    }
    out
}

/// Ends the heading with the value. One that needs several lines stands below the heading, as YAML.
fn push_value(out: &mut String, value: Option<Value>) {
    let Some(value) = value else { return out.push_str(" not set\n") };
    if value.child(0).is_none() && !value.text().is_some_and(|text| text.contains('\n')) {
        return out.extend([" ", &on_one_line(&value), "\n"]);
    }
    let mut yaml = String::new();
    canonical::write_unfolded(&value, &mut yaml);
    out.push('\n');
    for line in yaml.lines() {
        out.extend([if line.is_empty() { "" } else { "    " }, line, "\n"]);
    }
}

fn push_writes(out: &mut String, sources: &SourceMap, resource: &Resource, writes: &[Write]) {
    let place = |origin| printable(&sources.file_and_line(origin).unwrap_or_else(|| "-".into()));
    let places: Vec<String> = writes.iter().map(|write| place(write.origin)).collect();
    let place_width = places.iter().map(|place| place.chars().count()).max().unwrap_or(0);
    let by_width = writes.iter().map(|write| write.by.name().len()).max().unwrap_or(0);
    for (write, own_place) in writes.iter().zip(&places) {
        let mut value = write.redacted(resource).map_or_else(|| "(removed)".into(), |value| on_one_line(&value));
        if let Some((end, _)) = value.char_indices().nth(MAX_VALUE_WIDTH) {
            value.replace_range(end.., "...");
        }
        let _ = write!(out, "  {own_place:place_width$}  {:by_width$}  {value}", write.by.name());
        if let Some(from) = write.from.filter(|&from| from != write.origin) {
            let _ = write!(out, "  (from {})", place(from));
        }
        out.push('\n');
    }
}

/// Spells a value as JSON, but leaves the quotes off a string that cannot be taken for anything else.
fn on_one_line(value: &Value) -> String {
    let is_clear = |text: &&str| {
        ScalarKind::of_plain(text) == ScalarKind::String
            && text.trim() == *text
            && !text.starts_with(['"', '{', '[', '('])
            && !text.contains(char::is_control)
    };
    value.text().filter(is_clear).map_or_else(|| printable(&to_json(value).to_string()), String::from)
}

/// Keeps a name from a file from moving the cursor or starting a line.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
