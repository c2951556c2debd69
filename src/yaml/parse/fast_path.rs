//! Fast paths for the commonest lines of block collections, such as `key: word`. Anything else falls
//! back to the general parser.

use super::block::Indicator;
use super::cursor::is_space;
use super::{Parser, Result};
use crate::yaml::NodeId;
use crate::yaml::node::{Node, Syntax};
use crate::yaml::text::{skip_spaces, skip_to_break, skip_word};

static IS_ALPHANUMERIC: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

impl Parser<'_> {
    #[inline(always)]
    fn starts_word(&self, at: usize) -> bool {
        IS_ALPHANUMERIC[usize::from(self.cursor.byte(at))]
    }

    /// Returns the end of the key if an unquoted word and a `:` are at `start`, as for nearly every key
    /// of a manifest.
    #[inline(always)]
    pub(super) fn bare_key_end(&self, start: usize) -> Option<usize> {
        let end = self.starts_word(start).then(|| skip_word(self.cursor.text.as_bytes(), start))?;
        (self.cursor.byte(end) == b':' && is_space(self.cursor.byte(end + 1))).then_some(end)
    }

    /// Parses a one-word key, and also its value if that is one word. Returns whether it parsed the
    /// value.
    #[inline(always)]
    pub(super) fn bare_entry(&mut self, map: NodeId, column: usize, key_end: usize) -> bool {
        self.nodes.push(Node::new(Syntax::Plain, self.cursor.pos..key_end, map));
        self.cursor.byte(key_end + 1) == b' ' && self.starts_word(key_end + 2) && self.word(map, column, key_end + 2)
    }

    /// Parses the item after a dash if it is one word, such as `--flag`. Returns whether it did.
    #[inline(always)]
    pub(super) fn bare_item(&mut self, list: NodeId, column: usize, start: usize) -> bool {
        let is_flag = || self.cursor.byte(start) == b'-' && !is_space(self.cursor.byte(start + 1));
        (self.starts_word(start) || is_flag()) && self.word(list, column, start)
    }

    /// Parses a one-word value that has at most a comment after it, if the next line surely does not
    /// continue it. On success, the cursor moves to that line's first token.
    #[inline(always)]
    fn word(&mut self, parent: NodeId, column: usize, start: usize) -> bool {
        let bytes = self.cursor.text.as_bytes();
        let end = skip_word(bytes, start);
        let ends = if self.cursor.byte(end) == b'\n' { Some((end, end)) } else { self.word_and_line_end(end) };
        let Some((end, line_end)) = ends else { return false };
        let next = skip_spaces(bytes, line_end + 1);
        let indent = next - line_end - 1;
        if indent > column || !(self.starts_word(next) || (indent > 0 && self.cursor.byte(next) > b'#')) {
            return false;
        }
        self.nodes.push(Node::new(Syntax::Plain, start..end, parent));
        self.last_end = end;
        self.cursor.enter_line(line_end + 1, next);
        true
    }

    /// Returns the ends of a word and of its line, for a word that stopped at a `:` (as in an image) or
    /// before a comment.
    #[inline(never)]
    fn word_and_line_end(&self, mut end: usize) -> Option<(usize, usize)> {
        let bytes = self.cursor.text.as_bytes();
        while self.cursor.byte(end) == b':' && !is_space(self.cursor.byte(end + 1)) {
            end = skip_word(bytes, end + 1);
        }
        let has_comment = self.cursor.byte(end) == b' ' && self.cursor.byte(end + 1) == b'#';
        let line_end = if has_comment { skip_to_break(bytes, end + 1) } else { end };
        (self.cursor.byte(line_end) == b'\n').then_some((end, line_end))
    }

    /// Parses what follows the `:` of a one-word key.
    #[inline(always)]
    pub(super) fn bare_key_value(&mut self, map: NodeId, column: usize, colon_end: usize) -> Result<()> {
        if self.cursor.byte(colon_end) == b'\n' {
            let next = skip_spaces(self.cursor.text.as_bytes(), colon_end + 1);
            if next - colon_end - 1 > column
                && let Some(key_end) = self.bare_key_end(next)
            {
                self.cursor.enter_line(colon_end + 1, next);
                return self.bare_map(map, key_end);
            }
        } else if self.cursor.byte(colon_end) == b' '
            && (self.starts_word(colon_end + 1)
                || matches!(self.cursor.byte(colon_end + 1), b'"' | b'\'' | b'[' | b'{'))
        {
            self.cursor.pos = colon_end + 1;
            return self.inline_value(map, column);
        }
        self.cursor.pos = colon_end;
        self.block_node(map, Indicator::Value(column))
    }
}
