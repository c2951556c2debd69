//! Parses a replacement's `format`: text in which `${NAME}` stands for a source.

use crate::diagnostic::{ConfigLocation, Result, did_you_mean};

pub(super) enum FormatPiece {
    Text(String),
    /// A source, by its index among the names.
    Source(usize),
}

/// Splits a format into text and sources. Each `${NAME}` must be among `names`.
pub(super) fn parse(format: &str, names: &[&str], location: &ConfigLocation) -> Result<Vec<FormatPiece>> {
    const ESCAPE: &str = "write `$${` for a `${` that is to stay";
    let mut pieces = Vec::new();
    let mut rest = format;
    while let Some((before, after)) = rest.split_once("${") {
        // Two `$` before the brace are one that is text, so `$$${a}` is a `$` and then the source.
        let text = before.trim_end_matches('$');
        let dollars = before.len() - text.len() + 1;
        pieces.push(FormatPiece::Text(format!("{text}{}", "$".repeat(dollars / 2))));
        if dollars % 2 == 0 {
            pieces.push(FormatPiece::Text("{".into()));
            rest = after;
            continue;
        }
        let (name, after) = after.split_once('}').ok_or_else(|| {
            location.error("a `${` in the format is never closed").hint(format!("close it with `}}`, or {ESCAPE}"))
        })?;
        let position = names.iter().position(|known| *known == name).ok_or_else(|| {
            location
                .error(format!("the format names {name:?}, which is not among the `sources`"))
                .hint(format!("{} ({ESCAPE})", did_you_mean(name, names, "sources")))
        })?;
        pieces.push(FormatPiece::Source(position));
        rest = after;
    }
    if !pieces.iter().any(|piece| matches!(piece, FormatPiece::Source(_))) {
        let first = names.first().unwrap_or(&"NAME");
        return Err(location
            .error("the format names no source")
            .hint(format!("write ${{{first}}} where its value goes, or use `sourceValue` for fixed text")));
    }
    pieces.push(FormatPiece::Text(rest.into()));
    Ok(pieces)
}
