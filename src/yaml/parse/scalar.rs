//! Finds the ends of plain and quoted scalars. Decoding waits until someone reads them.

use super::cursor::{END, is_flow_indicator, is_space};
use super::{Node, NodeId, Parser, Props, Result, Syntax, fault, flag};
use crate::yaml::decode::unescape;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    /// With the least indentation of a line that continues the scalar.
    Block(usize),
    FlowKey,
    FlowValue,
}

const ORDINARY: u8 = 0;
const ENDS_IN_FLOW: u8 = 1;
const MAY_END: u8 = 2;

/// What each byte means for a plain scalar, so that the hot loop is one comparison.
static CLASSES: [u8; 256] = {
    let mut classes = [ORDINARY; 256];
    let (flow, any) = (b",[]{}", b":#\r\n\0");
    let mut at = 0;
    while at < flow.len() {
        classes[flow[at] as usize] = ENDS_IN_FLOW;
        classes[any[at] as usize] = MAY_END;
        at += 1;
    }
    classes
};

impl Parser<'_> {
    /// May leave the cursor on the next line, having looked there for a continuation.
    #[inline]
    pub(super) fn plain(&mut self, parent: NodeId, props: &Props, context: Context) -> Result<()> {
        let start = self.at.pos;
        let reserved = match self.at.peek() {
            b'-' | b'?' | b':' => is_space(self.at.byte(start + 1)),
            b',' | b']' | b'}' | b'#' | b'&' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' => true,
            byte => is_space(byte),
        };
        if reserved {
            return fault(start, "a bare value cannot start with this character; put the value in quotes");
        }
        let mut end = self.plain_line(context);
        let mut flags = 0;
        while self.plain_continues(context) {
            let line = self.at.pos;
            let line_end = self.plain_line(context);
            if line_end == line {
                break;
            }
            (end, flags) = (line_end, flag::ENCODED);
        }
        self.push(Node { flags, ..Node::new(Syntax::Plain, start..end, parent) }, props);
        Ok(())
    }

    /// Moves to where the scalar stops on this line, and gives the end of its text.
    #[inline]
    fn plain_line(&mut self, context: Context) -> usize {
        let bytes = self.at.text.as_bytes();
        let passes = if matches!(context, Context::Block(_)) { ENDS_IN_FLOW } else { ORDINARY };
        let start = self.at.pos;
        let mut pos = start;
        loop {
            while pos < bytes.len() && CLASSES[usize::from(bytes[pos])] <= passes {
                pos += 1;
            }
            let next = self.at.byte(pos + 1);
            let stops = match self.at.byte(pos) {
                // To go-yaml, the item in `[a:]` is the string "a:".
                b':' => is_space(next) || (context == Context::FlowKey && is_flow_indicator(next)),
                b'#' => pos == start || is_space(bytes[pos - 1]),
                _ => true,
            };
            if stops {
                break;
            }
            pos += 1;
        }
        self.at.pos = pos;
        while pos > start && matches!(bytes[pos - 1], b' ' | b'\t') {
            pos -= 1;
        }
        pos
    }

    #[inline]
    fn plain_continues(&mut self, context: Context) -> bool {
        if !self.at.take_break() {
            return false;
        }
        while self.at.take_break() {}
        !matches!(context, Context::Block(min_indent) if self.at.indent < min_indent) && !self.at.ends_document()
    }

    pub(super) fn quoted(&mut self, parent: NodeId, props: &Props) -> Result<()> {
        let (start, quote) = (self.at.pos, self.at.peek());
        let (syntax, escape) = if quote == b'"' { (Syntax::Double, b'\\') } else { (Syntax::Single, quote) };
        let mut flags = 0;
        self.at.pos += 1;
        loop {
            let rest = self.at.rest();
            self.at.pos += memchr::memchr3(quote, escape, b'\n', rest).unwrap_or(rest.len());
            match (self.at.peek(), self.at.byte(self.at.pos + 1)) {
                (b'\'', b'\'') => self.at.pos += 2,
                (b'\'' | b'"', _) => break,
                (b'\\', b'\r' | b'\n' | END) => self.at.pos += 1,
                (b'\\', _) => match unescape(&self.at.text[self.at.pos..]) {
                    Some((_, length)) => self.at.pos += length,
                    None => {
                        return fault(self.at.pos, "this is not an escape; double the backslash, or use single quotes");
                    }
                },
                _ => {
                    if !self.at.take_break() || self.at.ends_document() {
                        return fault(start, "this quote is never closed");
                    }
                }
            }
            flags = flag::ENCODED;
        }
        self.at.pos += 1;
        self.push(Node { flags, ..Node::new(syntax, start..self.at.pos, parent) }, props);
        Ok(())
    }
}
