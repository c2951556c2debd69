//! The writer's output buffer. It keeps a block scalar from swallowing the lines that are written after
//! it.

use std::ops::Range;

/// The number of buffered bytes at which text is passed on to a sink.
const DRAIN_AT: usize = 32 << 10;

/// A block scalar that was just written, and that no later line with text has ended yet.
pub(super) struct OpenBlock {
    /// The indentation from which a comment would become part of the scalar.
    pub indent: usize,
    /// The column that such a comment is moved to.
    pub column: usize,
    /// Whether the scalar is a `|+`, of which blank lines would become part too.
    pub keeps_blank_lines: bool,
    /// Whether the scalar's value would change if the output lost its last line break.
    pub needs_final_break: bool,
}

/// A range of the source that was copied, with its offset in the output.
pub(super) struct CopiedRange {
    pub source: Range<usize>,
    pub output: usize,
}

#[derive(Default)]
pub(super) struct Output<'o> {
    text: String,
    sink: Option<&'o mut dyn FnMut(&str)>,
    /// The open block scalar, with the offset of the first line after it that has not been checked.
    open_block: Option<(OpenBlock, usize)>,
    /// Whether [`Self::guard_against_tabs`] is waiting for the end of the current line.
    guards_next_line: bool,
    /// Whether the line so far is `- `, so that the next entry must drop its own indentation.
    pub continues_line: bool,
    /// The copied ranges, if they were asked for. They ascend in both the source and the output.
    pub copied_ranges: Option<Vec<CopiedRange>>,
}

impl<'o> Output<'o> {
    pub fn draining(sink: &'o mut dyn FnMut(&str)) -> Self {
        Self { sink: Some(sink), text: String::with_capacity(2 * DRAIN_AT), ..Self::default() }
    }

    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ..Self::default() }
    }

    pub fn tracking_copies() -> Self {
        Self { copied_ranges: Some(Vec::new()), ..Self::default() }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// Appends text that starts at the offset `from` in the source.
    pub fn copy(&mut self, text: &str, from: usize) {
        let output = self.text.len();
        self.push(text);
        if let Some(copied_ranges) = &mut self.copied_ranges
            && self.text.len() == output + text.len()
            && copied_ranges.last().is_none_or(|last| last.source.end <= from)
        {
            copied_ranges.push(CopiedRange { source: from..from + text.len(), output });
        }
    }

    pub fn push(&mut self, mut text: &str) {
        if self.continues_line {
            text = text.trim_start_matches([' ', '\t', '\r', '\n']);
            self.continues_line = text.is_empty();
        }
        if self.guards_next_line
            && let Some(at) = text.find('\n')
        {
            self.text.push_str(&text[..=at]);
            self.guard_against_tabs();
            text = &text[at + 1..];
        }
        while self.sink.is_some() && text.len() > DRAIN_AT {
            let (part, rest) = text.split_at(text.floor_char_boundary(DRAIN_AT));
            self.push(part);
            text = rest;
        }
        self.text.push_str(text);
        self.check_open_block();
        if let Some(sink) = &mut self.sink
            && self.text.len() > DRAIN_AT
            && self.open_block.is_none()
        {
            // The last bytes are held back, because [`Self::drop_final_break`] may remove them.
            let held = self.text.floor_char_boundary(self.text.len() - 2);
            sink(&self.text[..held]);
            self.text.drain(..held);
        }
    }

    /// Lets `write` append to the buffer directly. What it writes must be on one line and not blank.
    pub fn push_with(&mut self, write: impl FnOnce(&mut String)) {
        self.continues_line = false;
        write(&mut self.text);
        self.check_open_block();
    }

    pub fn spaces(&mut self, count: usize) {
        if !self.continues_line {
            self.text.extend(std::iter::repeat_n(' ', count));
        }
    }

    pub fn ends_with(&self, end: char) -> bool {
        self.text.ends_with(end)
    }

    /// Returns whether white space would turn the last unquoted word into syntax: `a:`, `-`, `---` or
    /// `...`.
    pub fn ends_in_indicator(&self) -> bool {
        let word = self.text.rsplit([' ', '\t', '\n', ',', ':', '[', '{']).next();
        self.ends_with(':') || matches!(word, Some("-" | "---" | "..."))
    }

    pub fn after_block_scalar(&mut self, block: OpenBlock) {
        self.open_block = Some((block, self.text.len()));
    }

    /// Removes the tabs from the empty lines that come next. go-yaml allows them only after an unquoted
    /// scalar, so they cannot stay where the text before them has changed.
    pub fn guard_against_tabs(&mut self) {
        self.guards_next_line = !self.text.is_empty() && !self.text.ends_with('\n');
        if !self.guards_next_line && self.open_block.is_none() {
            let no_text =
                OpenBlock { indent: usize::MAX, column: 0, keeps_blank_lines: false, needs_final_break: false };
            self.after_block_scalar(no_text);
        }
    }

    fn check_open_block(&mut self) {
        if self.open_block.is_some() {
            self.check_lines_after_block();
        }
    }

    /// Adjusts the comments and blank lines after an open block scalar that would otherwise become part
    /// of it.
    fn check_lines_after_block(&mut self) {
        while let Some((block, from)) = &mut self.open_block {
            let rest = &self.text[*from..];
            let content = rest.trim_start_matches([' ', '\t']);
            let blanks = *from..self.text.len() - content.len();
            let has_tab = rest[..blanks.len()].contains('\t');
            let break_length = match content.as_bytes() {
                [] | [b'\r'] => return,
                [b'\n', ..] => 1,
                [b'\r', ..] => 2,
                [first, ..] => {
                    let is_swallowed = *first == b'#' && (has_tab || blanks.len() >= block.indent);
                    let column = block.column;
                    self.open_block = None;
                    if is_swallowed {
                        self.replace_range(blanks, &" ".repeat(column));
                    }
                    return;
                }
            };
            if block.keeps_blank_lines {
                self.replace_range(blanks.start..blanks.end + break_length, "");
            } else if has_tab || blanks.len() > block.indent {
                self.replace_range(blanks, "");
            } else {
                *from = blanks.end + break_length;
                block.needs_final_break = false;
            }
        }
    }

    fn replace_range(&mut self, range: Range<usize>, with: &str) {
        self.forget_copies_from(range.start);
        self.text.replace_range(range, with);
    }

    fn forget_copies_from(&mut self, offset: usize) {
        if let Some(copied_ranges) = &mut self.copied_ranges {
            copied_ranges.truncate(copied_ranges.partition_point(|copied| copied.output < offset));
            if let Some(last) = copied_ranges.last_mut() {
                last.source.end = last.source.end.min(last.source.start + offset - last.output);
            }
        }
    }

    /// Removes the last line break, unless a block scalar needs it.
    pub fn drop_final_break(&mut self) {
        if self.open_block.as_ref().is_none_or(|(block, _)| !block.needs_final_break) {
            let text =
                self.text.strip_suffix('\n').map_or(self.text.as_str(), |text| text.strip_suffix('\r').unwrap_or(text));
            self.replace_range(text.len()..self.text.len(), "");
        }
    }
}
