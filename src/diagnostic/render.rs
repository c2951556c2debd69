//! A diagnostic as text: several lines for a person, or one for a ResourceList's result.

use std::fmt::Write;
use std::sync::Arc;

use super::Diagnostic;
use crate::yaml::{NodeId, Position};

impl Diagnostic {
    /// Returns the message with its cause and hint, for a ResourceList's result, which has no fields for them.
    pub fn one_line(&self) -> Arc<str> {
        let detail = self.detail.as_ref().filter(|detail| detail.location.is_some() || detail.hint.is_some());
        let Some(detail) = detail else { return self.message.clone() };
        let mut line = self.message.to_string();
        if let Some(location) = &detail.location {
            let _ = write!(line, " (from {location})");
        }
        if let Some(hint) = &detail.hint {
            let _ = write!(line, "; hint: {hint}");
        }
        line.into()
    }

    /// Formats the diagnostic as lines for a person. The message comes first, since kpt shows only the first few
    /// lines.
    ///
    /// `place_of` returns the file and the position of a node.
    pub fn render(&self, place_of: &dyn Fn(NodeId) -> Option<(String, Position)>) -> Vec<String> {
        let mut out = vec![format!("{}: {} [{}]", self.severity.name(), self.message, self.code.name())];
        let detail = self.detail.as_deref().cloned().unwrap_or_default();
        let site_node = detail.location.as_ref().map(|location| location.node);
        if let Some((name, position)) = detail.place.or_else(|| place_of(detail.node.or(site_node)?)) {
            render_place(&mut out, &name, &position, !detail.hides_line);
        }
        let file = self.file.as_ref().map(|file| format!(" ({})", file.path)).unwrap_or_default();
        let location =
            detail.location.map(|location| match place_of(location.node).filter(|_| detail.node.is_some()) {
                Some((name, position)) => format!("{location} ({name}:{}:{})", position.line, position.column),
                None => location.to_string(),
            });
        let resource = self.resource.as_ref().map(|resource| format!("{resource}{file}"));
        let parts = [
            ("resource:", resource.as_deref()),
            ("field:", self.field.as_deref()),
            ("from:", location.as_deref()),
            ("hint:", detail.hint.as_deref()),
        ];
        for (label, text) in parts {
            if let Some(text) = text {
                out.push(format!("  {label:<9} {text}"));
            }
        }
        out
    }
}

fn render_place(out: &mut Vec<String>, name: &str, position: &Position, shows_line: bool) {
    let line = position.line.to_string();
    let (before, after) = &position.excerpt;
    out.push(format!("  --> {name}:{line}:{}", position.column));
    if shows_line && !(before.is_empty() && after.is_empty()) {
        let shown = |text: &str| text.replace(char::is_control, " ");
        out.push(format!("  {line} | {}{}", shown(before), shown(after)));
        out.push(format!("  {} | {}^", " ".repeat(line.len()), " ".repeat(before.chars().count())));
    }
}
