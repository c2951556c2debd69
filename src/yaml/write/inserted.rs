//! Writes new values in block collections.

use super::Writer;
use super::output::OpenBlock;
use crate::yaml::scalar::quote;
use crate::yaml::text::CollectionEntry;
use crate::yaml::{NodeId, Scalar, ScalarKind, Shape, Style};

/// The length of the longest key that is written without `?`. YAML allows 1,024 characters.
pub(super) const MAX_IMPLICIT_KEY: usize = 1000;

/// The content of a node that is formatted and not copied from the source.
pub(super) enum Content {
    Scalar(Scalar, Style),
    Collection { entries: Vec<CollectionEntry>, map: bool, flow: bool },
}

impl Content {
    /// Returns whether the content starts and ends on the line of its key or dash.
    pub fn is_inline(&self) -> bool {
        match self {
            Self::Scalar(scalar, style) => {
                let wants_block = style.is_block_scalar() || (*style != Style::Double && scalar.text.contains('\n'));
                let can_be_block = || !scalar.text.trim().is_empty() && quote::is_printable(&scalar.text);
                !(scalar.kind == ScalarKind::String && wants_block && can_be_block())
            }
            Self::Collection { entries, flow, .. } => *flow || entries.is_empty(),
        }
    }
}

/// How to lay out the value after a `:` or `-` that was just written.
pub(super) struct ValueLayout<'t> {
    /// The column of the key or the dash.
    pub column: usize,
    /// For a list's item, the width of the dash and the spaces after it.
    pub dash_width: Option<usize>,
    pub anchor: &'t str,
    /// The spaces before the comment.
    pub gap: &'t str,
    pub comment: Option<&'t str>,
    /// How far the block scalar that the value replaces was indented from `column`.
    pub text_step: Option<usize>,
}

impl Writer<'_, '_> {
    pub(super) fn content(&self, id: NodeId) -> Content {
        let style = self.tree.style(id);
        match self.tree.scalar(id) {
            Some(scalar) => Content::Scalar(scalar, style),
            None => Content::Collection {
                entries: self.entries(id),
                map: self.tree.shape(id) == Shape::Map,
                flow: style == Style::Flow,
            },
        }
    }

    /// Writes a document's value in whole lines.
    pub(super) fn root_content(&mut self, root: NodeId, content: &Content) {
        match content {
            Content::Collection { entries, .. } if !content.is_inline() => {
                if let Some(tag) = self.tree.tag(root) {
                    self.out.push(tag);
                    self.out.push(self.newline);
                }
                for &entry in entries {
                    self.inserted_entry(entry, 0, None);
                }
            }
            _ => {
                self.inline(root, content, false, None);
                self.out.push(self.newline);
            }
        }
    }

    /// Writes a new entry in whole lines.
    pub(super) fn inserted_entry(&mut self, entry: CollectionEntry, column: usize, dash_width: Option<usize>) {
        self.comments_above(entry.value, column);
        self.entry_without_comments(entry, column, dash_width);
    }

    pub(super) fn comments_above(&mut self, id: NodeId, column: usize) {
        for comment in self.tree.trivia.get(&id).map_or(&[][..], |trivia| &trivia.above) {
            self.out.spaces(column);
            self.out.push(comment);
            self.out.push(self.newline);
        }
    }

    /// Writes a new entry without the comments above it.
    fn entry_without_comments(&mut self, entry: CollectionEntry, column: usize, dash_width: Option<usize>) {
        let content = self.content(entry.value);
        let dash_width = entry.key.is_none().then(|| dash_width.unwrap_or(2));
        let layout = ValueLayout {
            column,
            dash_width,
            anchor: "",
            gap: " ",
            comment: self.tree.comment(entry.value),
            text_step: None,
        };
        let shared_line = self.first_on_dash_line(entry.value, &content, &layout);
        // The entry on the dash's line has no line of its own, so its comments go above the dash.
        if let Some(first) = shared_line {
            self.comments_above(first.value, column);
        }
        self.out.spaces(column);
        match entry.key {
            Some(key) => self.block_key(key, column),
            None => self.out.push("-"),
        }
        self.block_value_after_comments(entry.value, &content, &layout, shared_line.is_some());
    }

    fn block_key(&mut self, key: NodeId, column: usize) {
        let text = self.key_text(key, false);
        let is_long = text.len() > MAX_IMPLICIT_KEY;
        if is_long {
            self.out.push("? ");
        }
        self.out.push(&text);
        if is_long {
            self.out.push(self.newline);
            self.out.spaces(column);
        }
        self.out.push(":");
    }

    /// Returns the entry that shares the dash's line, as `a: b` does in `- a: b`.
    fn first_on_dash_line(&self, id: NodeId, content: &Content, layout: &ValueLayout) -> Option<CollectionEntry> {
        let line_is_free = layout.comment.is_none() && layout.anchor.is_empty() && self.tree.tag(id).is_none();
        match content {
            Content::Collection { entries, flow: false, .. } if layout.dash_width.is_some() && line_is_free => {
                entries.first().copied()
            }
            _ => None,
        }
    }

    /// Writes a value after its `:` or `-`, through the end of its last line.
    pub(super) fn block_value(&mut self, id: NodeId, content: &Content, layout: &ValueLayout) {
        self.block_value_after_comments(id, content, layout, false);
    }

    fn block_value_after_comments(
        &mut self,
        id: NodeId,
        content: &Content,
        layout: &ValueLayout,
        has_first_comments: bool,
    ) {
        let padding = layout.dash_width.map_or(1, |width| width - 1);
        if !layout.anchor.is_empty() {
            self.out.push(" ");
            self.out.push(layout.anchor);
        }
        if content.is_inline() {
            if !matches!(content, Content::Scalar(scalar, _) if scalar.kind == ScalarKind::Null && scalar.text.is_empty())
            {
                self.out.spaces(padding);
                self.inline(id, content, false, None);
            }
            return self.end_line(layout);
        }
        if let Some(tag) = self.tree.tag(id) {
            self.out.push(" ");
            self.out.push(tag);
        }
        let (entries, map) = match content {
            Content::Scalar(scalar, style) => return self.block_scalar(&scalar.text, *style, layout),
            Content::Collection { entries, map, .. } => (entries, *map),
        };
        if self.first_on_dash_line(id, content, layout).is_some() {
            self.out.spaces(padding);
            self.out.continues_line = true;
        } else {
            self.end_line(layout);
        }
        let column = layout.column
            + layout.dash_width.unwrap_or_else(|| if map { self.indent().step } else { self.indent().dash });
        for (index, &entry) in entries.iter().enumerate() {
            if index > 0 || !has_first_comments {
                self.comments_above(entry.value, column);
            }
            self.entry_without_comments(entry, column, None);
        }
    }

    fn end_line(&mut self, layout: &ValueLayout) {
        if let Some(comment) = layout.comment {
            // libyaml refuses a tab right after an indicator.
            let follows_indicator = self.out.ends_with('-') || self.out.ends_with(':');
            self.out.push(if follows_indicator && layout.gap.contains('\t') { " " } else { layout.gap });
            self.out.push(comment);
        }
        self.out.push(self.newline);
    }

    fn block_scalar(&mut self, text: &str, style: Style, layout: &ValueLayout) {
        let step = layout.text_step.or(layout.dash_width).unwrap_or_else(|| self.indent().step).min(9);
        let keeps = text.ends_with("\n\n");
        // One line reads the same folded or not.
        self.out.push(if style == Style::Folded && !text.trim_end_matches('\n').contains('\n') { " >" } else { " |" });
        if text.trim_start_matches('\n').starts_with([' ', '\t']) {
            self.out.push(&step.to_string());
        }
        self.out.push(if keeps {
            "+"
        } else if text.ends_with('\n') {
            ""
        } else {
            "-"
        });
        self.end_line(layout);
        for line in text.split_terminator('\n') {
            if !line.is_empty() {
                self.out.spaces(layout.column + step);
                self.out.push(line);
            }
            self.out.push(self.newline);
        }
        self.out.after_block_scalar(OpenBlock {
            indent: layout.column + step,
            column: layout.column,
            keeps_blank_lines: keeps,
            needs_final_break: text.ends_with('\n'),
        });
    }
}
