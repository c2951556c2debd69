//! Builds one text from a replacement's `sources` and its `format`.

use std::collections::BTreeMap;

use super::config::SourceConfig;
use super::format::{self, FormatPiece};
use super::source::{CopiedValue, FieldSource};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, listing};
use crate::edit::{Cause, Editor, Sensitivity};
use crate::krm::Located;
use crate::yaml::{Tree, Value};

pub(super) struct FormattedSource {
    sources: Vec<(ConfigLocation, FieldSource)>,
    pieces: Vec<FormatPiece>,
    cause: Cause,
    /// One warning for each source that the format does not use.
    warnings: Vec<Diagnostic>,
}

impl FormattedSource {
    pub fn new(
        tree: &Tree,
        entry: &ConfigLocation,
        sources: Located<BTreeMap<String, Located<SourceConfig>>>,
        format: &Located<String>,
    ) -> Result<Self> {
        let (location, names): (_, Vec<&str>) =
            (entry.part("sources", sources.node), sources.value.keys().map(String::as_str).collect());
        for name in &names {
            tree.get_unique(location.node, name).map_err(|error| location.error(error.to_string()))?;
        }
        // The text around the names may be meant for a Secret.
        let pieces = format::parse(&format.value, &names, &entry.part("format", format.node))
            .map_err(|error| error.hide_source_line(true))?;
        let is_used =
            |position| pieces.iter().any(|piece| matches!(piece, FormatPiece::Source(used) if *used == position));
        let warnings = names.iter().enumerate().filter(|(position, _)| !is_used(*position)).map(|(_, name)| {
            location
                .error(format!("the format does not use the source {name:?}"))
                .hint(format!("write ${{{name}}} where its value goes, or drop it"))
        });
        let warnings = warnings.collect();
        let cause = Cause::new("a replacement", format!("replaced with the format of {}", listing(&names)));
        let sources = sources.value.into_iter().map(|(name, source)| {
            let location = location.part(name, source.node);
            Ok((location.clone(), FieldSource::new(tree, location, source.value)?))
        });
        Ok(Self { sources: sources.collect::<Result<_>>()?, pieces, cause, warnings })
    }

    /// Returns the formatted text, or none if an optional source is missing.
    pub fn copy(&self, editor: &mut Editor) -> Result<Option<CopiedValue>> {
        for warning in &self.warnings {
            editor.warn(warning.clone());
        }
        let mut texts = Vec::new();
        let mut sensitivity = Sensitivity::default();
        for (location, source) in &self.sources {
            let Some(read) = source.read(editor)? else { continue };
            let text = if read.value.is_null() { Some("") } else { read.value.text() };
            let text = text.ok_or_else(|| {
                location
                    .diagnostic(
                        Code::TypeMismatch,
                        format!("a format is made of text, but this source is {}", read.value.describe()),
                    )
                    .hint("point it at one item or key; `options: {join: \",\"}` makes text of a list")
            })?;
            texts.push(text.to_owned());
            sensitivity = sensitivity.and(read.sensitivity);
        }
        if texts.len() < self.sources.len() {
            return Ok(None);
        }
        let mut whole = String::new();
        for piece in &self.pieces {
            let text = match piece {
                FormatPiece::Text(text) => text,
                FormatPiece::Source(position) => &texts[*position],
            };
            editor.tree().spend(text.len())?;
            whole.push_str(text);
        }
        Ok(Some(CopiedValue { value: Value::string(&whole), cause: self.cause.clone().with_sensitivity(sensitivity) }))
    }
}
