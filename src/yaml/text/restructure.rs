//! Gives block collections another structure by indenting and moving their lines, which keeps every comment, blank
//! line and spelling. Each function returns the source's new text, or `None` for a layout that it cannot handle.
//!
//! They take no account of anchors, so the caller must check that the result reads as it should.

use std::ops::Range;

use super::BlockEntry;
use crate::yaml::node::Syntax;
use crate::yaml::{NodeId, Tree};

impl Tree {
    /// Makes each item of a list the value of a key, which `key_for` chooses by the item's text.
    ///
    /// ```text
    /// - a # why   ->   - path: a # why
    /// ```
    pub fn with_items_nested(&self, list: NodeId, key_for: fn(&str) -> &str) -> Option<String> {
        let dash = self.block_column(list, Syntax::BlockList)?;
        let mut splices = Vec::new();
        for item in self.items(list) {
            let (start, end) = (self.outer_start(item), self.node(item).end());
            splices.push((start..start, format!("{}: ", key_for(&self.text(item)?))));
            let rest = self.next_line(start).min(end)..end;
            splices.push((rest.clone(), shifted(&self.text[rest], dash, self.column(start))));
        }
        self.spliced(list, splices)
    }

    /// Makes a mapping the value of `key` in a list's only item, which also gets the entry `last_line`.
    ///
    /// ```text
    /// labels:        ->   labels:
    ///   a: b # why        - pairs:
    ///                         a: b # why
    ///                       last: line
    /// ```
    pub fn with_map_nested_in_list(&self, map: NodeId, key: &str, last_line: &str) -> Option<String> {
        let column = self.block_column(map, Syntax::BlockMap)?;
        let parent = self.node(map).parent;
        let outer = self.block_column(parent, Syntax::BlockMap)?;
        let dash = self.entries(parent).find_map(|(_, list)| self.block_column(list, Syntax::BlockList));
        let dash = dash.unwrap_or(outer);
        let (indent, newline) = (" ".repeat(dash), self.newline(self.source_at(self.node(map).start())));
        let body = self.next_line(self.key_line_end(map)?)..self.block_entry(map)?.lines.end;
        let entries = shifted(&self.text[body.clone()], column, dash + 2 + column.checked_sub(outer)?);
        self.spliced(map, vec![(body, format!("{indent}- {key}:{newline}{entries}{indent}  {last_line}{newline}"))])
    }

    /// Moves the items of the list `from` to one end of the list `to`. The key of `from` goes, and its comments go
    /// above the moved items.
    ///
    /// ```text
    /// to:           ->   to:
    ///   - a                - a
    /// from: # why          # why
    /// - b                  - b
    /// ```
    pub fn with_lists_joined(&self, from: NodeId, to: NodeId, in_front: bool) -> Option<String> {
        let (old_dash, dash) = (self.block_column(from, Syntax::BlockList)?, self.block_column(to, Syntax::BlockList)?);
        let entry = self.block_entry(from).filter(|entry| self.starts_line(entry.start))?;
        let newline = self.newline(self.source_at(entry.start));
        let above = self.text[entry.lines.start..self.line_start(entry.start)].lines().map(str::trim_start);
        let comments = above.chain(self.comment(from));
        let mut moved: String = comments.map(|comment| format!("{}{comment}{newline}", " ".repeat(dash))).collect();
        moved += &shifted(&self.text[self.next_line(self.key_line_end(from)?)..entry.lines.end], old_dash, dash);
        let at = if in_front { self.next_line(self.key_line_end(to)?) } else { self.block_entry(to)?.lines.end };
        self.spliced(from, vec![(at..at, moved), (self.with_spare_blank_line(entry.lines), String::new())])
    }

    /// Returns the column of a collection's keys or dashes, if it has this syntax.
    fn block_column(&self, id: NodeId, syntax: Syntax) -> Option<usize> {
        (self.node(id).syntax == syntax).then(|| self.column(self.node(id).start()))
    }

    /// Returns the entry of a block mapping that has this value.
    fn block_entry(&self, value: NodeId) -> Option<BlockEntry> {
        let map = self.node(value).parent;
        self.block_column(map, Syntax::BlockMap)?;
        self.block_entries(map).into_iter().find(|block| block.entry.value == value)
    }

    /// Extends lines that are to go over the blank line above them, if that would then separate nothing.
    fn with_spare_blank_line(&self, lines: Range<usize>) -> Range<usize> {
        let is_blank = |line: usize| self.skip_blanks(line) == self.line_end(line);
        let above = lines.start.checked_sub(1).map(|end| self.line_start(end));
        above.filter(|&above| is_blank(above) && is_blank(lines.end)).unwrap_or(lines.start)..lines.end
    }

    /// Returns the text of the source that holds `id`, with each range replaced.
    fn spliced(&self, id: NodeId, mut splices: Vec<(Range<usize>, String)>) -> Option<String> {
        let source = &self.sources[self.source_at(self.node(id).start()).0];
        splices.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut text, mut cursor) = (String::new(), source.span.start);
        for (range, new) in splices {
            text += self.text.get(cursor..range.start)?;
            text += &new;
            cursor = range.end;
        }
        text += self.text.get(cursor..source.padded_end)?;
        if source.padded_end > source.span.end {
            text.truncate(text.trim_end_matches(['\r', '\n']).len());
        }
        Some(text)
    }
}

/// Moves lines sideways, so that what is at the column `from` comes to the column `to`.
fn shifted(lines: &str, from: usize, to: usize) -> String {
    let shift = |line: &str| {
        let rest = line.trim_start_matches(' ');
        let indent = line.len() - rest.len();
        // A comment may stand further left than the lines around it.
        let stays = indent < from || line.trim_end_matches(['\r', '\n']).is_empty();
        " ".repeat(if stays { indent.min(to) } else { indent - from + to }) + rest
    };
    lines.split_inclusive('\n').map(shift).collect()
}
