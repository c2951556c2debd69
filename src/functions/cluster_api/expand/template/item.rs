//! One item of the list that a template renders, as a template of its own.

use crate::functions::cluster_api::actions::{TokenKind, tokens};
use crate::functions::cluster_api::expand::guard::Guard;

/// An item, with the condition under which the template renders it.
#[derive(Debug)]
pub struct ListItem {
    pub guard: Guard,
    pub content: Content,
    /// The comments that stand outside the item's text, but belong to it.
    pub comments: Vec<String>,
}

#[derive(Debug)]
pub enum Content {
    /// A template that renders the item. It may have no action at all.
    Template(String),
    /// The path of a list variable, whose items stand here.
    Variable(String),
}

impl Content {
    /// Returns an item's text as a document. `dash` is the column of the dash that it starts with.
    pub(super) fn without_dash(text: &str, dash: Option<usize>, ends_line: bool) -> Option<String> {
        let rest = if dash.is_some() { text.get(1..)? } else { text };
        let value = rest.trim_start_matches([' ', '\t']);
        let column = dash.map_or(0, |dash| dash + 1 + rest.len() - value.len());
        let counts_columns = tokens(value).iter().filter(|token| token.kind != TokenKind::Text).any(|action| {
            action.has_word(&["indent", "nindent"]) || action.body.contains("\\n") || action.body.contains('\n')
        });
        let body = if value.starts_with(['|', '>']) {
            // An explicit indent counts from the dash, which is gone.
            (!value.split_whitespace().next()?.contains(|c: char| c.is_ascii_digit())).then(|| value.to_owned())?
        } else if value.is_empty() {
            "null".into()
        } else if counts_columns || ["\n", "\r", "%", "---", "..."].iter().any(|mark| value.starts_with(mark)) {
            format!("{:1$}{value}", "", column.max(1))
        } else {
            let dedented = |line: &'_ str| {
                let blanks = line.len() - line.trim_start_matches(' ').len();
                line[blanks.min(column)..].to_owned()
            };
            value.split_inclusive('\n').map(dedented).collect()
        };
        Some(if ends_line && (counts_columns || body.contains('\n')) { body + "\n" } else { body })
    }
}
