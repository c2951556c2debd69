//! Finds lines, indicators, and the lines that belong to an entry in the source text. Every line of the
//! tree's text ends in a line break, so no search here leaves its source.

use std::ops::Range;

use memchr::{memchr, memchr2, memrchr};

use super::skip_spaces;
use crate::yaml::node::Syntax;
use crate::yaml::{NodeId, Tree};

pub const BOM: &str = "\u{feff}";

/// An entry of a collection: a list's item, or a mapping's key and value.
#[derive(Clone, Copy)]
pub struct CollectionEntry {
    pub key: Option<NodeId>,
    pub value: NodeId,
}

impl CollectionEntry {
    /// Groups a collection's children into entries.
    pub fn all(is_map: bool, mut children: impl Iterator<Item = NodeId>) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let key = if is_map { Some(children.next()?) } else { None };
            Some(Self { key, value: children.next()? })
        })
    }
}

/// An entry of a block collection, with the text that is moved or removed with it.
pub struct BlockEntry {
    pub entry: CollectionEntry,
    /// The offset of the entry's dash or key.
    pub start: usize,
    /// The entry's whole lines, from the comments directly above it to the deeper comments directly
    /// below. The first key of `- a: b` has no line of its own, so its range begins at `start`.
    pub lines: Range<usize>,
}

impl Tree {
    /// Returns the byte at an offset, or a line feed past the end of the text.
    pub(in crate::yaml) fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    /// Returns the start of the line that holds `at`, past any byte order mark.
    pub(in crate::yaml) fn line_start(&self, at: usize) -> usize {
        let before = &self.text.as_bytes()[..at];
        let mut start = memrchr(b'\n', before).map_or(0, |found| found + 1);
        while before[start..].starts_with(BOM.as_bytes()) {
            start += BOM.len();
        }
        start
    }

    /// Returns the offset of the line break that ends the line of `at`.
    pub(in crate::yaml) fn line_end(&self, at: usize) -> usize {
        memchr2(b'\r', b'\n', &self.text.as_bytes()[at..]).map_or(self.text.len(), |found| at + found)
    }

    pub(in crate::yaml) fn next_line(&self, at: usize) -> usize {
        memchr(b'\n', &self.text.as_bytes()[at..]).map_or(self.text.len(), |found| at + found + 1)
    }

    pub(in crate::yaml) fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }

    /// Returns the spaces and tabs that begin the line of `at`.
    pub(in crate::yaml) fn indentation(&self, at: usize) -> &str {
        let start = self.line_start(at);
        &self.text[start..self.skip_blanks(start)]
    }

    /// Returns whether only white space stands before `at` on its line.
    pub(in crate::yaml) fn starts_line(&self, at: usize) -> bool {
        let mut before = &self.text.as_bytes()[..at];
        while let Some((rest, b"        ")) = before.split_last_chunk() {
            before = rest;
        }
        let last = before.iter().rposition(|byte| !matches!(byte, b' ' | b'\t'));
        last.is_none_or(|last| before[last] == b'\n' || self.text[..=last].strip_suffix(BOM).is_some_and(is_line_start))
    }

    pub(in crate::yaml) fn skip_blanks(&self, mut at: usize) -> usize {
        while matches!(self.byte(at), b' ' | b'\t') {
            at += 1;
        }
        at
    }

    /// Returns the first offset from `at` on that is not in white space or a comment.
    pub(in crate::yaml) fn skip_trivia(&self, mut at: usize) -> usize {
        loop {
            match self.text.as_bytes().get(at) {
                Some(b' ') => at = skip_spaces(self.text.as_bytes(), at),
                Some(b'\t' | b'\r' | b'\n') => at += 1,
                Some(b'#') => at = self.line_end(at),
                Some(b'/') => match self.json_comment_end(at) {
                    Some(end) => at = end,
                    None => return at,
                },
                Some(0xef) if self.text[at..].starts_with(BOM) && is_line_start(&self.text[..at]) => at += BOM.len(),
                _ => return at,
            }
        }
    }

    /// Returns where a node begins, counting its anchor and tag.
    pub(in crate::yaml) fn outer_start(&self, id: NodeId) -> usize {
        self.props(id).map_or(self.node(id).start(), |props| props.start())
    }

    /// Returns the descendant whose text ends the node's text. After a `? key` with no value, that is
    /// the key's last node.
    pub(in crate::yaml) fn last_written(&self, id: NodeId) -> NodeId {
        let mut last = self.node(id).after(id.index()) - 1;
        while self.nodes[last].is_blank() && self.nodes[last].start == self.nodes[last - 1].end {
            last -= 1;
        }
        NodeId::at(last)
    }

    /// Returns the parsed node before this one in the same collection.
    pub(in crate::yaml) fn previous_sibling(&self, id: NodeId) -> Option<NodeId> {
        let parent = self.node(id).parent;
        let before = NodeId::at(id.index().checked_sub(1)?);
        self.ancestors(before).take_while(|&other| other != parent).last()
    }

    /// Returns the offset just past the `:` or `-` before a parsed value, if it has one.
    pub(in crate::yaml) fn indicator_end(&self, id: NodeId) -> Option<usize> {
        if self.is_root(id) {
            return None;
        }
        let parent = self.node(self.node(id).parent);
        let indicator = if parent.syntax == Syntax::BlockList { b'-' } else { b':' };
        let at = match self.previous_sibling(id) {
            Some(previous) => self.skip_trivia(self.node(previous).end()),
            None => parent.start(),
        };
        (at < self.node(id).start() && self.byte(at) == indicator).then_some(at + 1)
    }

    pub(in crate::yaml) fn parsed_entries(&self, collection: NodeId) -> impl Iterator<Item = CollectionEntry> {
        CollectionEntry::all(self.node(collection).syntax.is_map(), self.parsed_children(collection))
    }

    /// Returns the parsed entries of a block collection, each with its lines.
    pub(in crate::yaml) fn block_entries(&self, collection: NodeId) -> Vec<BlockEntry> {
        let first = self.node(collection).start();
        let column = self.column(first);
        let source = &self.sources[self.source_at(first).0];
        // A comment at the top of a document is about the document, not about its first entry.
        let mut floor = if self.is_root(collection) { self.line_start(first) } else { source.span.start };
        let mut all = Vec::with_capacity(self.parsed_entries(collection).count());
        // Most entries start on the line right after the one before, which spares the searches.
        let mut next_start = None;
        for entry in self.parsed_entries(collection) {
            let (start, head) = next_start.map(|start| (start, floor)).unwrap_or_else(|| {
                let start = if all.is_empty() { first } else { self.skip_trivia(floor) };
                (start, self.entry_lines_start(start, column, floor))
            });
            let is_detached = self.detached.contains(&entry.value);
            let head = if is_detached { head.max(self.line_start(start)) } else { head };
            floor = self.next_line(self.node(entry.value).end());
            let token = skip_spaces(self.text.as_bytes(), floor);
            next_start = matches!(self.byte(token), b'-' | b'0'..=b'z').then_some(token);
            while next_start.is_none()
                && !is_detached
                && floor < source.padded_end
                && self.comment_column(floor).is_some_and(|at| at > column)
            {
                floor = self.next_line(floor);
            }
            all.push(BlockEntry { entry, start, lines: head..floor });
        }
        all
    }

    /// Returns where an entry's lines begin, counting the comments directly above it as far up as
    /// `floor`.
    fn entry_lines_start(&self, start: usize, column: usize, floor: usize) -> usize {
        let mut head = if self.starts_line(start) { self.line_start(start) } else { start };
        while head > floor && self.byte(head - 1) == b'\n' {
            let above = self.line_start(head - 1);
            if self.comment_column(above) != Some(column) {
                break;
            }
            head = above;
        }
        head
    }

    /// Returns the width of a block list's dash with the spaces after it: 2 for `- a`, and 4 for `-
    /// a`.
    pub(in crate::yaml) fn dash_width(&self, list: NodeId) -> usize {
        let dash = self.node(list).start();
        let item = self.skip_blanks(dash + 1);
        if matches!(self.byte(item), b'#' | b'\r' | b'\n') { 2 } else { item - dash }
    }

    /// Returns the column of the comment, if the line that begins at `line` holds only a comment.
    fn comment_column(&self, line: usize) -> Option<usize> {
        let first = self.skip_blanks(skip_spaces(self.text.as_bytes(), line));
        (self.byte(first) == b'#').then_some(first - line)
    }
}

fn is_line_start(before: &str) -> bool {
    let before = before.trim_end_matches(BOM);
    before.is_empty() || before.ends_with('\n')
}
