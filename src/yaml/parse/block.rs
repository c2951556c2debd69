//! Parses block collections: the mappings and lists that are laid out by indentation.

use super::cursor::END;
use super::keys::SeenKeys;
use super::props::TWO_PROPS;
use super::scalar::ScalarContext;
use super::{Parser, Result, error_at};
use crate::yaml::NodeId;
use crate::yaml::node::{Props, Syntax, flag};
use crate::yaml::read::SCAN_LIMIT;

const TAB: &str = "a tab is used for indentation; YAML needs spaces";
const MAP_ON_LINE: &str = "a mapping must start on a line of its own; quote the text if it is a string";
const LONG_KEY: &str =
    "a key must be on one line with its `:`; check the indentation, and the line above for a missing `:`";

/// What a node follows. Each variant but `Root` has the column of the entry that holds the node.
#[derive(Clone, Copy)]
pub(super) enum Indicator {
    Root,
    /// The node follows `key:`.
    Value(usize),
    /// The node follows `-`.
    Item(usize),
    /// The node follows `?`, or the `:` that belongs to a `?`.
    Explicit(usize),
}

impl Indicator {
    /// Returns the least indentation of a line that belongs to the node.
    fn min_indent(self) -> usize {
        match self {
            Self::Root => 0,
            Self::Value(column) | Self::Item(column) | Self::Explicit(column) => column + 1,
        }
    }
}

impl Parser<'_> {
    /// Parses the node after an indicator, or at the start of a document.
    pub(super) fn block_node(&mut self, parent: NodeId, indicator: Indicator) -> Result<()> {
        let indicator_end = self.cursor.pos;
        self.cursor.skip_trivia();
        let key_end = self.bare_key_end(self.cursor.pos);
        let is_collection = key_end.is_some() || self.cursor.sees(b'-');
        if !is_collection || self.is_outside(indicator) || !self.can_nest(indicator, indicator_end) {
            return self.any_block_node(parent, indicator, indicator_end);
        }
        match key_end {
            Some(key_end) => self.bare_map(parent, key_end),
            None => self.block_list(parent, &Props::NONE),
        }
    }

    /// Parses a node that the fast path in [`Self::block_node`] does not handle.
    #[inline(never)]
    fn any_block_node(&mut self, parent: NodeId, indicator: Indicator, indicator_end: usize) -> Result<()> {
        // An anchor or tag on a line of its own belongs to the node. Any other may be its first key's.
        let mut own = Props::default();
        let (entry, can_nest, inline) = loop {
            self.cursor.skip_trivia();
            if self.is_outside(indicator) {
                self.blank(parent, indicator_end, &own);
                return Ok(());
            }
            let entry = self.checkpoint();
            let can_nest = self.can_nest(indicator, indicator_end);
            let inline = self.properties(false)?;
            if inline.is_empty() || !matches!(self.cursor.peek(), b'#' | b'\r' | b'\n' | END) {
                break (entry, can_nest, inline);
            }
            own = own.join(&inline).map_or_else(|| error_at(inline.start(), TWO_PROPS), Ok)?;
        };

        let whole = own.join(&inline);
        if self.cursor.sees(b'-') {
            return if can_nest && inline.is_empty() {
                self.block_list(parent, &own)
            } else {
                self.cannot_nest("a list must start on a line of its own; quote the text if it is a string")
            };
        }
        if matches!(self.cursor.peek(), b'|' | b'>') {
            let Some(whole) = whole else { return error_at(inline.start(), TWO_PROPS) };
            return self.block_scalar(parent, &whole, indicator.min_indent());
        }
        if !self.cursor.sees(b'?') && !self.cursor.sees(b':') {
            // If this proves to be a key, `own` belongs to the mapping, so a second anchor or tag is no
            // error yet.
            let fits = whole.as_ref().filter(|_| self.cursor.peek() != b'*' || own.is_empty());
            self.inline_node(parent, fits.unwrap_or(&inline), ScalarContext::Block(indicator.min_indent()))?;
            if !self.sees_colon() {
                return if fits.is_some() { Ok(()) } else { error_at(entry.cursor.pos, TWO_PROPS) };
            }
            if self.cursor.line_start != entry.cursor.line_start {
                return error_at(self.cursor.pos, LONG_KEY);
            }
        }
        if !can_nest {
            return self.cannot_nest(MAP_ON_LINE);
        }
        self.backtrack(&entry);
        self.block_map(parent, &own, self.bare_key_end(self.cursor.pos))
    }

    /// Returns whether the next token lies beyond the node, which is then empty.
    #[inline(always)]
    fn is_outside(&self, indicator: Indicator) -> bool {
        if !self.cursor.starts_line() {
            return self.cursor.peek() == END;
        }
        // A mapping's list may have its dashes level with the key.
        let level_list =
            matches!(indicator, Indicator::Value(column) | Indicator::Explicit(column) if column == self.cursor.indent);
        self.cursor.ends_document()
            || (self.cursor.indent < indicator.min_indent() && !(level_list && self.cursor.sees(b'-')))
    }

    /// Returns whether a block collection may start at the cursor.
    #[inline(always)]
    fn can_nest(&self, indicator: Indicator, indicator_end: usize) -> bool {
        if self.cursor.starts_line() {
            return !self.cursor.is_tab_indented();
        }
        matches!(indicator, Indicator::Item(_) | Indicator::Explicit(_))
            && !self.cursor.text.as_bytes()[indicator_end..self.cursor.pos].contains(&b'\t')
    }

    fn cannot_nest(&self, message: &str) -> Result<()> {
        error_at(self.cursor.pos, if self.cursor.is_tab_indented() { TAB } else { message })
    }

    /// Skips spaces, and returns whether a `:` follows on the line of what was just parsed.
    #[inline]
    fn sees_colon(&mut self) -> bool {
        self.cursor.skip_blanks();
        !self.cursor.starts_line() && self.cursor.sees(b':')
    }

    fn block_list(&mut self, parent: NodeId, props: &Props) -> Result<()> {
        let column = self.cursor.pos - self.cursor.line_start;
        let list = self.open(Syntax::BlockList, parent, props)?;
        let first = self.open_items.len();
        loop {
            self.check_node_limit()?;
            self.open_items.push(NodeId::at(self.nodes.len()));
            self.cursor.pos += 1;
            let has_space = self.cursor.peek() == b' ';
            if has_space && let Some(key_end) = self.bare_key_end(self.cursor.pos + 1) {
                self.cursor.pos += 1;
                self.bare_map(list, key_end)?;
            } else if !(has_space && self.bare_item(list, column, self.cursor.pos + 1)) {
                self.block_node(list, Indicator::Item(column))?;
            }
            if !self.next_entry(column)? || !self.cursor.sees(b'-') {
                break;
            }
        }
        if self.open_items.len() - first > SCAN_LIMIT {
            self.long_lists.push((list, self.open_items[first..].to_vec()));
        }
        self.open_items.truncate(first);
        self.close(list);
        Ok(())
    }

    /// Parses a mapping that has no anchor or tag, and whose first key is an unquoted word that ends at
    /// `key_end`.
    #[inline(never)]
    pub(super) fn bare_map(&mut self, parent: NodeId, key_end: usize) -> Result<()> {
        self.block_map(parent, &Props::NONE, Some(key_end))
    }

    /// Parses a block mapping. `key_end` is the [`Self::bare_key_end`] of its first entry.
    #[inline(always)]
    fn block_map(&mut self, parent: NodeId, props: &Props, mut key_end: Option<usize>) -> Result<()> {
        let column = self.cursor.pos - self.cursor.line_start;
        let map = self.open(Syntax::BlockMap, parent, props)?;
        let mut keys = SeenKeys::NONE;
        loop {
            self.check_node_limit()?;
            let goes_on = if let Some(end) = key_end {
                self.note_key(&mut keys, map, self.cursor.pos..end);
                if self.bare_entry(map, column, end) {
                    self.cursor.indent == column
                } else {
                    self.bare_key_value(map, column, end + 1)?;
                    self.next_entry(column)?
                }
            } else {
                keys.are_simple = false;
                self.any_entry(map, column)?;
                self.next_entry(column)?
            };
            if !goes_on {
                break;
            }
            key_end = self.bare_key_end(self.cursor.pos);
        }
        if keys.are_simple {
            self.nodes[map.index()].flags |= flag::SIMPLE_KEYS;
        }
        self.close(map);
        Ok(())
    }

    #[inline(never)]
    fn any_entry(&mut self, map: NodeId, column: usize) -> Result<()> {
        if self.cursor.sees(b'?') {
            return self.explicit_entry(map, column);
        }
        self.implicit_key(map, column)?;
        self.cursor.pos += 1;
        self.block_node(map, Indicator::Value(column))
    }

    /// Parses a value that starts on its key's line, is no block scalar, and has no anchor or tag.
    #[inline(never)]
    pub(super) fn inline_value(&mut self, map: NodeId, column: usize) -> Result<()> {
        let line = self.cursor.line_start;
        self.inline_node(map, &Props::NONE, ScalarContext::Block(column + 1))?;
        if !self.sees_colon() {
            return Ok(());
        }
        if self.cursor.line_start == line { self.cannot_nest(MAP_ON_LINE) } else { error_at(self.cursor.pos, LONG_KEY) }
    }

    /// Parses a key that has no `?`, and stops at its `:`.
    fn implicit_key(&mut self, map: NodeId, column: usize) -> Result<()> {
        let start = self.cursor.pos;
        let line = self.cursor.line_start;
        let props = self.properties(false)?;
        if self.cursor.sees(b':') {
            self.blank(map, start, &props);
            return Ok(());
        }
        if self.cursor.sees(b'-') {
            return error_at(start, "a list item stands among the keys of a mapping; check its indentation");
        }
        self.inline_node(map, &props, ScalarContext::Block(column + 1))?;
        if !self.sees_colon() || self.cursor.line_start != line {
            return error_at(start, "expected `key: value` here; check for a missing `:`, or the space after it");
        }
        self.note_merge_key(map)
    }

    #[cold]
    fn explicit_entry(&mut self, map: NodeId, column: usize) -> Result<()> {
        self.cursor.pos += 1;
        self.block_node(map, Indicator::Explicit(column))?;
        self.note_merge_key(map)?;
        if self.next_entry(column)? && self.cursor.sees(b':') {
            self.cursor.pos += 1;
            return self.block_node(map, Indicator::Explicit(column));
        }
        self.blank(map, self.last_end, &Props::default());
        Ok(())
    }

    /// Moves to the next token, and returns whether it lines up with the entries at `column`.
    #[inline(always)]
    pub(super) fn next_entry(&mut self, column: usize) -> Result<bool> {
        if self.cursor.starts_with_token() && self.cursor.indent <= column {
            return Ok(self.cursor.indent == column);
        }
        self.move_to_entry(column)?;
        Ok(self.cursor.indent == column && !self.cursor.ends_document())
    }

    #[inline(never)]
    fn move_to_entry(&mut self, column: usize) -> Result<()> {
        self.cursor.skip_trivia();
        let is_misplaced = !self.cursor.starts_line() || self.cursor.indent > column || self.cursor.is_tab_indented();
        if is_misplaced && !self.cursor.ends_document() { self.misplaced() } else { Ok(()) }
    }

    /// Returns the error for a token that belongs to no open collection.
    pub(super) fn misplaced<T>(&self) -> Result<T> {
        let message = match (self.cursor.starts_line(), self.cursor.is_tab_indented()) {
            (false, _) => "unexpected text after the end of a value; quote the whole value if it is one string",
            (true, true) => TAB,
            (true, false) => "this line does not line up with the entries above it; check its indentation",
        };
        error_at(self.cursor.pos, message)
    }
}
