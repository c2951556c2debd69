//! What `inlay get` prints. Secrets are shown, since the user has asked for them.

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::table::Table;
use crate::diagnostic::Result;
use crate::edit::to_json;
use crate::yaml::{Value, canonical};

/// A value, with the place where it was found.
#[derive(Serialize)]
pub struct FoundValue {
    pub field: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub resource: String,
    /// The target that builds it, if it was not read from a file as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(serialize_with = "serialize_value")]
    pub value: Value,
}

fn serialize_value<S: Serializer>(value: &Value, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    to_json(value).serialize(serializer)
}

impl FoundValue {
    /// Returns a scalar's bare text, or a list or a mapping as YAML. A built one is printed as the build prints it.
    fn text(&self) -> Result<String> {
        let mut text = String::new();
        match self.value.text() {
            Some(_) if self.value.is_null() => text.push_str("null"),
            Some(scalar) => text.push_str(scalar),
            None if self.target.is_some() => canonical::write(&self.value, &mut text),
            None => text = self.value.to_yaml()?,
        }
        Ok(text)
    }

    fn file_and_line(&self) -> Option<String> {
        Some(format!("{}:{}", self.file.as_ref()?, self.line?))
    }
}

pub fn as_json(values: impl Iterator<Item = Result<FoundValue>>) -> Result<String> {
    let mut serializer = serde_json::Serializer::pretty(Vec::new());
    // Writing to memory cannot fail.
    if let Ok(mut array) = serializer.serialize_seq(None) {
        for found in values {
            drop(array.serialize_element(&found?));
        }
        drop(array.end());
    }
    Ok(String::from_utf8(serializer.into_inner()).unwrap_or_default() + "\n")
}

/// Formats each scalar bare on a line, and each list or mapping as a YAML document.
pub fn as_text(values: impl Iterator<Item = Result<FoundValue>>) -> Result<String> {
    let mut out = String::new();
    let mut follows_document = false;
    for found in values {
        let found = found?;
        let is_document = found.value.as_scalar().is_none();
        if follows_document || (is_document && !out.is_empty()) {
            out.push_str("---\n");
        }
        follows_document = is_document;
        push_lines(&mut out, &found.text()?);
    }
    Ok(out)
}

/// Formats the values with their files and resources: as a table, or under a comment each if any has several lines.
pub fn for_terminal(values: &[FoundValue]) -> Result<String> {
    let rows = values.iter().map(|found| Ok((found, found.text()?))).collect::<Result<Vec<_>>>()?;
    let varies = |part: fn(&FoundValue) -> Option<&String>| values.windows(2).any(|two| part(&two[0]) != part(&two[1]));
    let (shows_target, shows_field) = (varies(|found| found.target.as_ref()), varies(|found| Some(&found.field)));
    if rows.iter().all(|(_, text)| !text.contains('\n')) {
        return Ok(Table::new(&rows)
            .optional_column("TARGET", |(found, _)| found.target.clone().filter(|_| shows_target))
            .optional_column("FILE", |(found, _)| found.file_and_line())
            .column("RESOURCE", |(found, _)| found.resource.clone())
            .optional_column("FIELD", |(found, _)| shows_field.then(|| found.field.clone()))
            .column("VALUE", |(_, text)| text.clone())
            .into_text());
    }
    let mut out = String::new();
    for (found, text) in &rows {
        let target = found.target.clone().filter(|_| shows_target);
        let parts =
            [target, found.file_and_line(), Some(found.resource.clone()), shows_field.then(|| found.field.clone())];
        let heading = parts.into_iter().flatten().collect::<Vec<_>>().join("  ").replace(char::is_control, " ");
        out.extend([if out.is_empty() { "# " } else { "---\n# " }, &heading, "\n"]);
        push_lines(&mut out, text);
    }
    Ok(out)
}

fn push_lines(out: &mut String, text: &str) {
    out.extend([text, if text.ends_with('\n') { "" } else { "\n" }]);
}
