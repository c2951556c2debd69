//! Finds the extent and indentation of `|` and `>` scalars.

use super::cursor::END;
use super::{Parser, Result, error_at};
use crate::yaml::NodeId;
use crate::yaml::node::{Node, Props, Syntax, flag};
use crate::yaml::scalar::{Chomp, Header};

impl Parser<'_> {
    pub(super) fn block_scalar(&mut self, parent: NodeId, props: &Props, min_indent: usize) -> Result<()> {
        let start = self.cursor.pos;
        let syntax = if self.cursor.peek() == b'|' { Syntax::Literal } else { Syntax::Folded };
        let header = Header::read(self.cursor.rest());
        self.cursor.pos += header.length;
        self.end_of_line("`|` or `>`")?;
        let mut end = self.cursor.pos;
        let indent = match header.indent {
            Some(step) => min_indent.saturating_sub(1) + step,
            None => self.detect_indent(min_indent)?,
        };
        let mut flags = flag::ENCODED;
        while self.cursor.take_break() && !self.cursor.follows_bom() {
            let is_empty = self.on_empty_line();
            if is_empty && self.cursor.indent <= indent {
                if header.chomp == Chomp::Keep && self.cursor.peek() != END {
                    end = self.cursor.pos;
                }
            } else if self.cursor.indent < indent || (!is_empty && self.cursor.at_marker()) {
                break;
            } else {
                self.cursor.skip_line();
                end = self.cursor.pos;
                if self.cursor.peek() == END {
                    flags |= flag::UNTERMINATED;
                }
            }
        }
        self.push(Node { flags, link: indent as u32, ..Node::new(syntax, start..end, parent) }, props);
        Ok(())
    }

    fn on_empty_line(&self) -> bool {
        matches!(self.cursor.peek(), b'\r' | b'\n' | END) && !self.cursor.is_tab_indented()
    }

    /// Returns the indentation of the scalar's first line with text. The cursor stays where it is.
    fn detect_indent(&mut self, min_indent: usize) -> Result<usize> {
        let header_end = self.cursor;
        let mut widest_empty = 0;
        while self.cursor.take_break() && self.on_empty_line() && !self.cursor.follows_bom() {
            widest_empty = widest_empty.max(self.cursor.indent);
        }
        let first = std::mem::replace(&mut self.cursor, header_end);
        if first.indent < min_indent && first.is_tab_indented() && first.peek() != b'#' {
            return error_at(first.pos, "a tab is used to indent a block of text; YAML needs spaces");
        }
        if first.indent < min_indent || first.follows_bom() || (first.ends_document() && !first.is_tab_indented()) {
            return Ok(widest_empty.max(min_indent));
        }
        // To go-yaml, a comment that is indented less than the empty lines ends an empty block.
        if widest_empty > first.indent && first.peek() != b'#' {
            return error_at(first.pos, "an empty line above has more spaces than this first line of the block");
        }
        Ok(first.indent.max(widest_empty))
    }
}
