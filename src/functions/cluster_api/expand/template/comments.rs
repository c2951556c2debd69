//! Keeps the comments of a template that stand outside the text of its items.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::ListItem;
use crate::diagnostic::Result;
use crate::functions::cluster_api::actions::{TokenKind, tokens};
use crate::yaml::Value;

/// Gives each comment between the items to the next item. One on the line of an item, or after the
/// last, goes to that item. `spans` are the items' places in the text.
pub fn attach_comments(text: &str, spans: &[Range<usize>], items: &mut [ListItem]) {
    let mut start = 0;
    for next in 0..=spans.len() {
        let gap = text.get(start..spans.get(next).map_or(text.len(), |span| span.start)).unwrap_or_default();
        let first_line = gap.find('\n').unwrap_or(0);
        for (offset, comment) in comments_between_items(gap) {
            let owner = if offset < first_line || next == spans.len() { next.saturating_sub(1) } else { next };
            if let Some(item) = items.get_mut(owner) {
                item.comments.push(comment);
            }
        }
        start = spans.get(next).map_or(start, |span| span.end);
    }
}

/// Returns the YAML comments and the template comments, each with its offset, as YAML comments of one line.
fn comments_between_items(gap: &str) -> Vec<(usize, String)> {
    let mut comments = Vec::new();
    let mut done = 0;
    for token in tokens(gap) {
        if token.kind == TokenKind::Comment && token.span.start >= done {
            let lines = token.body.trim_start_matches("/*").trim_end_matches("*/").trim().lines();
            comments.extend(lines.map(|line| (token.span.start, format!("# {}", line.trim()).trim_end().into())));
        } else if token.kind == TokenKind::Text {
            for (offset, _) in token.body.match_indices('#') {
                let at = token.span.start + offset;
                if at >= done {
                    let line = gap[at..].lines().next().unwrap_or_default();
                    comments.push((at, line.trim_end().into()));
                    done = at + line.len();
                }
            }
        }
    }
    comments
}

/// Returns the comments in an item's text that its value does not carry, such as those after its last entry.
pub fn dropped_comments(text: &str, value: &Value) -> Result<Vec<String>> {
    fn from_hash(line: &str) -> Option<&str> {
        let start = if line.starts_with('#') { 0 } else { line.find(" #")? + 1 };
        Some(line[start..].trim_end())
    }
    // A `#` within a string is found in both texts, and so is not taken for a comment.
    let written = Value::map([("value", value.clone())]).to_yaml()?;
    let kept: FxHashSet<&str> = written.lines().filter_map(from_hash).collect();
    Ok(text.lines().filter_map(from_hash).filter(|comment| !kept.contains(comment)).map(String::from).collect())
}
