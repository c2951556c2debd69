//! The parser's position in the text, and what it knows of the current line.

use crate::yaml::text::{skip_spaces, skip_to_break};

/// The byte that the cursor reads past the end of the text. A text with a real NUL is refused earlier.
pub(super) const END: u8 = 0;
const BOM: &[u8] = "\u{feff}".as_bytes();

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | END)
}

/// Returns whether `line` begins with a document marker: `---` or `...` as a word of its own.
#[inline(never)]
pub fn starts_with_marker(line: &[u8]) -> bool {
    (line.starts_with(b"---") || line.starts_with(b"...")) && line.get(3).copied().is_none_or(is_space)
}

pub(super) fn is_flow_indicator(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    pub text: &'t str,
    pub pos: usize,
    pub line_start: usize,
    /// The number of spaces that begin the line.
    pub indent: usize,
    /// The offset of the line's first character that is neither a space nor a tab.
    first: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str, start: usize) -> Self {
        let mut cursor = Self { text, pos: start, line_start: start, indent: 0, first: start };
        cursor.begin_line(start);
        cursor
    }

    #[inline]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(END)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.pos)
    }

    pub fn rest(&self) -> &'t [u8] {
        self.text.as_bytes().get(self.pos..).unwrap_or_default()
    }

    /// Returns whether `indicator` is next, with a space or the end of the line after it.
    #[inline]
    pub fn sees(&self, indicator: u8) -> bool {
        self.peek() == indicator && is_space(self.byte(self.pos + 1))
    }

    /// Moves to the first token of the line that begins at `start`.
    #[inline(always)]
    pub fn begin_line(&mut self, start: usize) {
        self.enter_line(start, skip_spaces(self.text.as_bytes(), start));
        if self.peek() == b'\t' || self.peek() == BOM[0] {
            self.begin_line_with_tab_or_bom();
        }
    }

    /// Moves to the first token of a line, for a caller that knows that only spaces lie between `start`
    /// and `first`.
    #[inline(always)]
    pub fn enter_line(&mut self, start: usize, first: usize) {
        (self.line_start, self.indent, self.pos, self.first) = (start, first - start, first, first);
    }

    /// Finishes [`Self::begin_line`] for a line that may start with a tab or a byte order mark.
    #[cold]
    fn begin_line_with_tab_or_bom(&mut self) {
        // Files that were joined with `cat` have a byte order mark at the top of each.
        while self.indent == 0 && self.rest().starts_with(BOM) {
            self.line_start += BOM.len();
            self.pos = skip_spaces(self.text.as_bytes(), self.line_start);
            self.indent = self.pos - self.line_start;
        }
        self.skip_blanks();
        self.first = self.pos;
    }

    #[inline]
    pub fn skip_blanks(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') {
            self.pos += 1;
        }
    }

    /// Moves to the line's break, or to the end of the text.
    pub fn skip_line(&mut self) {
        self.pos = skip_to_break(self.text.as_bytes(), self.pos);
    }

    /// Moves over a line break if one is next, and returns whether one was.
    #[inline(always)]
    pub fn take_break(&mut self) -> bool {
        match self.peek() {
            b'\n' => self.begin_line(self.pos + 1),
            b'\r' => self.begin_line(self.pos + 2),
            _ => return false,
        }
        true
    }

    /// Moves over spaces, line breaks and comments.
    #[inline(always)]
    pub fn skip_trivia(&mut self) {
        match self.peek() {
            b'\n' => self.begin_line(self.pos + 1),
            b' ' => self.pos += 1,
            _ => {}
        }
        if self.peek() <= b'#' {
            self.skip_any_trivia();
        }
    }

    fn skip_any_trivia(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' | b'\r' => self.pos += 1,
                b'\n' => self.begin_line(self.pos + 1),
                b'#' => self.skip_line(),
                _ => return,
            }
        }
    }

    #[inline]
    pub fn starts_line(&self) -> bool {
        self.pos == self.first
    }

    /// Returns whether the cursor is at a line's first token, with only spaces before it, and that token
    /// is surely no comment or document marker.
    #[inline(always)]
    pub fn starts_with_token(&self) -> bool {
        let is_no_marker = || self.indent > 0 || !matches!(self.byte(self.pos + 1), b'-' | b'.');
        self.pos == self.line_start + self.indent && self.peek() > b'#' && is_no_marker()
    }

    #[inline]
    pub fn is_tab_indented(&self) -> bool {
        self.first != self.line_start + self.indent
    }

    /// Returns whether the line starts with a byte order mark. Such a line starts another file, so it is
    /// no part of a block scalar.
    pub fn follows_bom(&self) -> bool {
        self.text.as_bytes()[..self.line_start].ends_with(BOM)
    }

    pub fn sees_marker(&self, marker: &[u8]) -> bool {
        self.at_marker() && self.rest().starts_with(marker)
    }

    #[inline]
    pub fn at_marker(&self) -> bool {
        self.pos == self.line_start && matches!(self.byte(self.pos + 1), b'-' | b'.') && starts_with_marker(self.rest())
    }

    #[inline]
    pub fn ends_document(&self) -> bool {
        self.peek() == END || self.at_marker()
    }

    /// Consumes and returns the characters up to white space, or up to a byte for which `stops` is true.
    pub fn word(&mut self, stops: impl Fn(u8) -> bool) -> &'t str {
        let start = self.pos;
        while !is_space(self.peek()) && !stops(self.peek()) {
            self.pos += 1;
        }
        &self.text[start..self.pos]
    }
}
