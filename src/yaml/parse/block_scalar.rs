//! Finds the extent and indentation of `|` and `>` scalars.

use super::cursor::END;
use super::{Parser, Result, fault};
use crate::yaml::NodeId;
use crate::yaml::node::{Node, Props, Syntax, flag};
use crate::yaml::scalar::{Chomp, Header};

impl Parser<'_> {
    pub(super) fn block_scalar(&mut self, parent: NodeId, props: &Props, min_indent: usize) -> Result<()> {
        let start = self.at.pos;
        let syntax = if self.at.peek() == b'|' { Syntax::Literal } else { Syntax::Folded };
        let header = Header::read(self.at.rest());
        self.at.pos += header.length;
        self.end_of_line("`|` or `>`")?;
        let mut end = self.at.pos;
        let indent = match header.indent {
            Some(step) => min_indent.saturating_sub(1) + step,
            None => self.detect_indent(min_indent)?,
        };
        let mut flags = flag::ENCODED;
        while self.at.take_break() && !self.at.follows_bom() {
            let is_empty = self.on_empty_line();
            if is_empty && self.at.indent <= indent {
                if header.chomp == Chomp::Keep && self.at.peek() != END {
                    end = self.at.pos;
                }
            } else if self.at.indent < indent || (!is_empty && self.at.at_marker()) {
                break;
            } else {
                self.at.skip_line();
                end = self.at.pos;
                if self.at.peek() == END {
                    flags |= flag::UNTERMINATED;
                }
            }
        }
        self.push(Node { flags, link: indent as u32, ..Node::new(syntax, start..end, parent) }, props);
        Ok(())
    }

    fn on_empty_line(&self) -> bool {
        matches!(self.at.peek(), b'\r' | b'\n' | END) && !self.at.is_tab_indented()
    }

    /// Returns the indentation of the scalar's first line with text. The cursor stays where it is.
    fn detect_indent(&mut self, min_indent: usize) -> Result<usize> {
        let header_end = self.at;
        let mut widest_empty = 0;
        while self.at.take_break() && self.on_empty_line() && !self.at.follows_bom() {
            widest_empty = widest_empty.max(self.at.indent);
        }
        let first = std::mem::replace(&mut self.at, header_end);
        if first.indent < min_indent && first.is_tab_indented() && first.peek() != b'#' {
            return fault(first.pos, "a tab is used to indent a block of text; YAML needs spaces");
        }
        if first.indent < min_indent || first.follows_bom() || (first.ends_document() && !first.is_tab_indented()) {
            return Ok(widest_empty.max(min_indent));
        }
        // To go-yaml, a comment that is indented less than the empty lines ends an empty block.
        if widest_empty > first.indent && first.peek() != b'#' {
            return fault(first.pos, "an empty line above has more spaces than this first line of the block");
        }
        Ok(first.indent.max(widest_empty))
    }
}
