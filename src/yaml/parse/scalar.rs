//! Finds the ends of plain and quoted scalars. A scalar is decoded only when its text is read.

use super::cursor::{END, is_flow_indicator, is_space};
use super::{Parser, Result, error_at};
use crate::yaml::NodeId;
use crate::yaml::node::{Node, Props, Syntax, flag};
use crate::yaml::scalar::unescape;
use crate::yaml::text::{skip_flow_word, skip_word};

/// Where a plain scalar stands, which decides the characters that end it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScalarContext {
    /// In a block collection, with the least indentation of a line that continues the scalar.
    Block(usize),
    FlowKey,
    FlowValue,
}

impl Parser<'_> {
    /// Parses an unquoted scalar. The search for a continuation may leave the cursor on the next line.
    #[inline]
    pub(super) fn plain(&mut self, parent: NodeId, props: &Props, context: ScalarContext) -> Result<()> {
        let start = self.cursor.pos;
        let reserved = match self.cursor.peek() {
            b'-' | b'?' | b':' => is_space(self.cursor.byte(start + 1)),
            b',' | b']' | b'}' | b'#' | b'&' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' => true,
            byte => is_space(byte),
        };
        if reserved {
            return error_at(start, "a bare value cannot start with this character; put the value in quotes");
        }
        let mut end = self.plain_line(context);
        let mut flags = 0;
        while self.plain_continues(context) {
            let line = self.cursor.pos;
            let line_end = self.plain_line(context);
            if line_end == line {
                break;
            }
            (end, flags) = (line_end, flag::ENCODED);
        }
        self.push(Node { flags, ..Node::new(Syntax::Plain, start..end, parent) }, props);
        Ok(())
    }

    /// Moves to where the scalar stops on this line, and returns the end of its text.
    #[inline(always)]
    fn plain_line(&mut self, context: ScalarContext) -> usize {
        let bytes = self.cursor.text.as_bytes();
        let is_flow = !matches!(context, ScalarContext::Block(_));
        let start = self.cursor.pos;
        let mut pos = start;
        loop {
            if is_flow {
                pos = skip_flow_word(bytes, pos);
            } else {
                pos = skip_word(bytes, pos);
            }
            let next = self.cursor.byte(pos + 1);
            let stops = match self.cursor.byte(pos) {
                // To go-yaml, the item in `[a:]` is the string "a:".
                b':' => is_space(next) || (context == ScalarContext::FlowKey && is_flow_indicator(next)),
                b'#' => pos == start || is_space(bytes[pos - 1]),
                b' ' | b'\t' | b'!' | b'"' => false,
                _ => true,
            };
            if stops {
                break;
            }
            pos += 1;
        }
        self.cursor.pos = pos;
        while pos > start && matches!(bytes[pos - 1], b' ' | b'\t') {
            pos -= 1;
        }
        pos
    }

    #[inline(always)]
    fn plain_continues(&mut self, context: ScalarContext) -> bool {
        if !self.cursor.take_break() {
            return false;
        }
        while self.cursor.take_break() {}
        !matches!(context, ScalarContext::Block(min_indent) if self.cursor.indent < min_indent)
            && !self.cursor.ends_document()
    }

    pub(super) fn quoted(&mut self, parent: NodeId, props: &Props) -> Result<()> {
        let start = self.cursor.pos;
        let quote = self.cursor.peek();
        let (syntax, escape) = if quote == b'"' { (Syntax::Double, b'\\') } else { (Syntax::Single, quote) };
        let mut flags = 0;
        self.cursor.pos += 1;
        loop {
            let rest = self.cursor.rest();
            self.cursor.pos += memchr::memchr3(quote, escape, b'\n', rest).unwrap_or(rest.len());
            match (self.cursor.peek(), self.cursor.byte(self.cursor.pos + 1)) {
                (b'\'', b'\'') => self.cursor.pos += 2,
                (b'\'' | b'"', _) => break,
                (b'\\', b'\r' | b'\n' | END) => self.cursor.pos += 1,
                (b'\\', _) => match unescape(&self.cursor.text[self.cursor.pos..]) {
                    Some((_, length)) => self.cursor.pos += length,
                    None => {
                        return error_at(
                            self.cursor.pos,
                            "this is not an escape; double the backslash, or use single quotes",
                        );
                    }
                },
                _ => {
                    if !self.cursor.take_break() || self.cursor.ends_document() {
                        return error_at(start, "this quote is never closed");
                    }
                }
            }
            flags = flag::ENCODED;
        }
        self.cursor.pos += 1;
        self.push(Node { flags, ..Node::new(syntax, start..self.cursor.pos, parent) }, props);
        Ok(())
    }
}
