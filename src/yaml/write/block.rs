//! Writes a parsed block collection whose entries were added, removed or moved.

use std::ops::Range;

use smallvec::SmallVec;

use super::Writer;
use super::output::OpenBlock;
use crate::yaml::node::{Syntax, flag};
use crate::yaml::scalar::{Chomp, Header};
use crate::yaml::text::{BlockEntry, CollectionEntry};
use crate::yaml::{NodeId, is_directive};

impl Writer<'_, '_> {
    pub(super) fn rearranged_block(&mut self, id: NodeId) {
        let tree = self.tree;
        let mut parsed = tree.block_entries(id);
        self.include_directives(&mut parsed);
        let (Some(first), Some(last)) = (parsed.first(), parsed.last()) else { return };
        let column = tree.column(first.start);
        let is_compact = !tree.starts_line(first.start);
        let entries = self.entries(id);
        let index_of =
            |entry: &CollectionEntry| parsed.binary_search_by_key(&entry.value, |block| block.entry.value).ok();
        let indexes: SmallVec<[Option<usize>; 8]> = entries.iter().map(index_of).collect();
        let mut kept: SmallVec<[usize; 8]> = indexes.iter().flatten().copied().collect();
        kept.sort_unstable();
        let mut kept = kept.into_iter();
        let spacing = self.even_spacing(&parsed);
        let dash_width = (tree.node(id).syntax == Syntax::BlockList).then(|| tree.dash_width(id));

        self.copy_to(first.lines.start);
        self.out.continues_line |= is_compact;
        // Blank lines and loose comments keep their place, whichever entries end up around them.
        let mut next_gap = 1;
        for (position, &entry) in entries.iter().enumerate() {
            if let Some(spacing) = spacing.filter(|_| position > 0) {
                self.guard_if(spacing.contains('\t'));
                self.out.push(spacing);
            }
            let Some(index) = indexes[position] else {
                self.adopt_style_near(id);
                self.inserted_entry(entry, column, dash_width);
                continue;
            };
            let gaps = next_gap..kept.next().unwrap_or(0) + 1;
            next_gap = gaps.end;
            if spacing.is_none() {
                self.guard_if(gaps.len() > 1 || !ends_with(&entries[..position], &parsed[gaps.start - 1]));
                self.gaps(&parsed, gaps, position > 0);
            }
            if index == 0 && is_compact {
                self.out.spaces(column);
            }
            self.parsed_entry(&parsed[index]);
            if entries.get(position + 1).is_some_and(|&next| self.would_join(entry, next)) {
                self.out.spaces(column);
                self.out.push(":");
                self.adopt_style_near(id);
                self.out.push(self.newline);
            }
        }
        self.guard_if(next_gap < parsed.len() || !ends_with(&entries, last));
        self.gaps(&parsed, next_gap..parsed.len(), false);
        self.cursor = last.lines.end;
    }

    /// Extends the lines of each entry that gains a prose comment up over its directives, so that the
    /// prose can go above them.
    fn include_directives(&self, parsed: &mut [BlockEntry]) {
        let mut floor = self.cursor;
        for block in parsed {
            if let Some(start) = self.place_for_comments(block, floor) {
                block.lines.start = block.lines.start.min(start);
            }
            floor = block.lines.end;
        }
    }

    /// Returns where an entry's new comment lines go, if it has some and none of them is a directive.
    fn place_for_comments(&self, block: &BlockEntry, floor: usize) -> Option<usize> {
        let tree = self.tree;
        if !tree.node(block.entry.value).has(flag::HAS_TRIVIA) || !tree.starts_line(block.start) {
            return None;
        }
        let lines = &tree.trivia.get(&block.entry.value)?.above;
        let is_prose = !lines.is_empty() && !lines.iter().any(|line| is_directive(line));
        is_prose.then(|| tree.start_of_directives(tree.line_start(block.start), floor))
    }

    /// Returns whether `? key` with no value is followed by `: value` with no key, which would read as
    /// one entry.
    fn would_join(&self, entry: CollectionEntry, next: CollectionEntry) -> bool {
        let tree = self.tree;
        next.key.is_some_and(|key| {
            tree.is_blank(key) && tree.props(key).is_none() && tree.byte(tree.node(key).start()) == b':'
        }) && tree.is_blank(entry.value)
            && tree.indicator_end(entry.value).is_none()
    }

    /// Calls [`Self::guard_against_tabs`] at the start of a line whose predecessor is not the parsed
    /// one.
    fn guard_if(&mut self, follows_other_text: bool) {
        if follows_other_text && self.out.ends_with('\n') {
            self.guard_against_tabs();
        }
    }

    /// Returns the blank lines between entries, if they are the same everywhere.
    fn even_spacing<'t>(&self, parsed: &[BlockEntry]) -> Option<&'t str>
    where
        Self: 't,
    {
        let mut gaps = parsed.windows(2).map(|pair| &self.tree.text[pair[0].lines.end..pair[1].lines.start]);
        gaps.next().filter(|first| !first.is_empty() && first.trim_ascii().is_empty() && gaps.all(|gap| gap == *first))
    }

    /// Writes the gaps before the entries in `range`, which have become neighbours. It writes each gap
    /// that has a comment, or else the last blank gap if `wants_blank_lines`.
    pub(super) fn gaps(&mut self, parsed: &[BlockEntry], range: Range<usize>, wants_blank_lines: bool) {
        let text = &self.tree.text;
        let gaps =
            range.map(|index| parsed[index - 1].lines.end..parsed[index].lines.start).filter(|gap| !gap.is_empty());
        let mut last_blank = None;
        let mut has_comments = false;
        for gap in gaps {
            if text[gap.clone()].contains('#') {
                self.out.copy(&text[gap.clone()], gap.start);
                has_comments = true;
            } else {
                last_blank = Some(gap);
            }
        }
        if let Some(gap) = last_blank.filter(|_| wants_blank_lines && !has_comments) {
            self.out.copy(&text[gap.clone()], gap.start);
        }
    }

    fn parsed_entry(&mut self, block: &BlockEntry) {
        self.cursor = block.lines.start;
        if self.tree.node(block.entry.value).has(flag::HAS_TRIVIA) && self.tree.starts_line(block.start) {
            let column = self.tree.column(block.start);
            self.copy_to(self.place_for_comments(block, block.lines.start).unwrap_or(block.start - column));
            self.adopt_style_near(block.entry.value);
            self.comments_above(block.entry.value, column);
        }
        self.entry(block.entry);
        self.copy_through(block.entry.value, block.lines.end);
    }

    /// Copies the source up to `end`, past the last line of `value`. If that line is in a block scalar,
    /// the output is told, so that later text cannot join the scalar.
    pub(super) fn copy_through(&mut self, value: NodeId, end: usize) {
        let tree = self.tree;
        let last = tree.last_written(value);
        let node = tree.node(last);
        if node.syntax.is_block_scalar() && self.cursor <= node.end() {
            self.copy_to(tree.next_line(node.end()));
            let chomp = Header::read(&tree.text.as_bytes()[node.span()]).chomp;
            let column = if tree.is_root(last) { 0 } else { tree.column(tree.node(node.parent).start()) };
            let has_body = tree.line_end(node.start()) < node.end();
            let has_text = tree.text[node.span()].lines().skip(1).any(|line| !line.trim_matches(' ').is_empty());
            self.out.after_block_scalar(OpenBlock {
                // After a root comes the rest of its own document, whose comments need not move.
                indent: if has_text || tree.is_root(last) { node.link as usize } else { column + 1 },
                column,
                keeps_blank_lines: chomp == Chomp::Keep,
                needs_final_break: chomp != Chomp::Strip && has_body && !node.has(flag::UNTERMINATED),
            });
        }
        self.copy_to(end);
    }
}

fn ends_with(entries: &[CollectionEntry], block: &BlockEntry) -> bool {
    entries.last().is_some_and(|entry| entry.value == block.entry.value)
}
