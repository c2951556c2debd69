//! The short way through an entry of a block mapping whose key is one bare word. Whatever is not
//! plain at a glance goes back to the general way.

use super::block::Slot;
use super::cursor::is_space;
use super::scan::{skip_spaces, skip_word};
use super::{Node, NodeId, Parser, Props, Result, Syntax};

impl Parser<'_> {
    /// Where the key ends, if one word and a `:` are at `start`. Nearly every key of a manifest is such,
    /// and this spares them the general way.
    #[inline(always)]
    pub(super) fn bare_key_end(&self, start: usize) -> Option<usize> {
        let end = self.at.byte(start).is_ascii_alphanumeric().then(|| skip_word(self.at.text.as_bytes(), start))?;
        (self.at.byte(end) == b':' && is_space(self.at.byte(end + 1))).then_some(end)
    }

    /// Reads an entry whose key is one word, and tells whether another follows.
    #[inline(always)]
    pub(super) fn bare_entry(&mut self, map: NodeId, column: usize, key_end: usize) -> Result<bool> {
        let key = Node::new(Syntax::Plain, self.at.pos..key_end, map);
        let start = key_end + 2;
        if self.at.byte(key_end + 1) != b' ' || !self.at.byte(start).is_ascii_alphanumeric() {
            self.nodes.push(key);
            self.nested_value(map, column, key_end + 1)?;
            return self.next_entry(column);
        }
        // Most lines are `word: word`, above a line that plainly does not continue them.
        let end = skip_word(self.at.text.as_bytes(), start);
        if self.at.byte(end) == b'\n' {
            let next = skip_spaces(self.at.text.as_bytes(), end + 1);
            if (1..=column).contains(&(next - end - 1)) && self.at.byte(next) > b'#' {
                self.nodes.extend([key, Node::new(Syntax::Plain, start..end, map)]);
                self.last_end = end;
                self.at.enter_line(end + 1, next);
                return Ok(self.at.indent == column);
            }
        }
        self.nodes.push(key);
        self.at.pos = start;
        self.plain_value(map, column)?;
        self.next_entry(column)
    }

    /// Reads what follows a key's `:`, by a short way if that is a mapping on the next line.
    #[inline(always)]
    fn nested_value(&mut self, map: NodeId, column: usize, colon_end: usize) -> Result<()> {
        if self.at.byte(colon_end) == b'\n' {
            let next = skip_spaces(self.at.text.as_bytes(), colon_end + 1);
            if next - colon_end - 1 > column
                && let key_end @ Some(_) = self.bare_key_end(next)
            {
                self.at.enter_line(colon_end + 1, next);
                return self.block_map(map, &Props::NONE, key_end);
            }
        }
        self.at.pos = colon_end;
        self.block_node(map, Slot::Value(column))
    }
}
