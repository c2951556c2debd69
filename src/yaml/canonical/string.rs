//! Chooses the style of a string in canonical output, and writes it.

use std::fmt::Write;

use super::{Writer, rfc3339};
use crate::yaml::{ScalarKind, Style};

/// A line is folded at the first space past this column.
const WIDTH: usize = 80;

/// Whether canonical output puts the string in quotes or in a block.
pub fn needs_quotes(text: &str) -> bool {
    style_of(text) != Style::Plain
}

/// Whether the string would be a string if it were bare, but holds characters that YAML takes for syntax.
pub fn needs_single_quotes(text: &str) -> bool {
    style_of(text) == Style::Single
}

pub(super) fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Whether a character can stand in any style but double quotes.
fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

fn style_of(text: &str) -> Style {
    let bytes = text.as_bytes();
    let is_printable_ascii = bytes.iter().fold(true, |all, byte| all & (b' '..=b'~').contains(byte));
    if !is_printable_ascii {
        let before_break = |(at, _): (usize, &str)| text[..at].ends_with(' ');
        if !text.chars().all(is_printable) || text.match_indices(is_break).any(before_break) {
            return Style::Double;
        }
        if text.contains('\n') {
            return if text.ends_with(' ') { Style::Double } else { Style::Literal };
        }
        if text.contains(is_break) {
            let before_space = |(at, found): (usize, &str)| text[at + found.len()..].starts_with(' ');
            return if text.match_indices(is_break).any(before_space) { Style::Double } else { Style::Single };
        }
    }
    if reads_as_other_type(text) {
        return Style::Double;
    }
    let starts_like_syntax = match bytes {
        [b'-' | b'?' | b':'] | [b'-' | b'?' | b':', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => true,
        [first, ..] => !first.is_ascii_alphanumeric() && b" #,[]{}&*!|>'\"%@`".contains(first),
        [] => true,
    };
    let holds_syntax = || bytes.windows(2).fold(false, |any, pair| any | (pair == b": ") | (pair == b" #"));
    if starts_like_syntax || text.ends_with([' ', ':']) || holds_syntax() { Style::Single } else { Style::Plain }
}

fn reads_as_other_type(text: &str) -> bool {
    ScalarKind::of_plain(text) != ScalarKind::String
        || (text.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-')
            && (is_base_60(text) || rfc3339(text).is_some()))
}

/// Whether YAML 1.1 reads the text as a number in base 60, such as `1:30`.
fn is_base_60(text: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let Some((first, rest)) = whole.split_once(':') else { return false };
    first.starts_with(|c: char| c.is_ascii_digit())
        && is_digits(first)
        && is_digits(fraction)
        && rest.split(':').all(|part| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}

impl Writer<'_> {
    /// Writes a string whose further lines, if it has any, start at the column `indent`.
    pub(super) fn string(&mut self, text: &str, indent: usize, may_fold: bool) {
        match style_of(text) {
            Style::Literal => self.literal(text, indent),
            Style::Double => self.double_quoted(text, indent, may_fold),
            Style::Single => self.single_quoted(text, indent, may_fold),
            _ if may_fold && self.out.len() - self.line_start + text.len() > WIDTH => self.folded(text, indent),
            _ => self.out.push_str(text),
        }
    }

    fn column(&self) -> usize {
        self.out[self.line_start..].chars().count()
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.out.push('|');
        if text.starts_with(|c| c == ' ' || is_break(c)) {
            self.out.push('2');
        }
        match text.strip_suffix(is_break) {
            None => self.out.push('-'),
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => self.out.push('+'),
            Some(_) => {}
        }
        self.end_line();
        for line in text.split_inclusive(is_break) {
            if !line.starts_with(is_break) {
                self.new_line(indent);
            }
            self.out.push_str(line);
            if line.ends_with(is_break) {
                self.line_start = self.out.len();
            }
        }
    }

    /// Writes text on which a space that has a word on each side may become a line break.
    fn folded(&mut self, text: &str, indent: usize) {
        let mut column = self.column();
        let mut words = text.split(' ').peekable();
        while let Some(word) = words.next() {
            self.out.push_str(word);
            column += word.chars().count();
            let Some(next) = words.peek() else { break };
            if column > WIDTH && !word.is_empty() && !next.is_empty() {
                self.new_line(indent);
                column = indent;
            } else {
                self.out.push(' ');
                column += 1;
            }
        }
    }

    fn single_quoted(&mut self, text: &str, indent: usize, may_fold: bool) {
        self.out.push('\'');
        for (position, line) in text.replace('\'', "''").split_inclusive(is_break).enumerate() {
            if position > 0 && !line.starts_with(is_break) {
                self.new_line(indent);
            }
            if may_fold {
                self.folded(line, indent);
            } else {
                self.out.push_str(line);
            }
            if line.ends_with(is_break) {
                self.line_start = self.out.len();
            }
        }
        self.out.push('\'');
    }

    fn double_quoted(&mut self, text: &str, indent: usize, may_fold: bool) {
        self.out.push('"');
        // Go's writer escapes every character of a string that starts with a byte order mark.
        let escapes_all = text.starts_with('\u{feff}');
        let mut column = self.column();
        for (at, c) in text.char_indices() {
            if escapes_all || !is_printable(c) || is_break(c) || c == '"' || c == '\\' {
                let before = self.out.len();
                push_escape(self.out, c);
                column += self.out.len() - before;
            } else if c == ' '
                && may_fold
                && column > WIDTH
                && at > 0
                && at + 1 < text.len()
                && !text[..at].ends_with(' ')
            {
                self.new_line(indent);
                column = indent;
                if text[at + 1..].starts_with(' ') {
                    self.out.push('\\');
                    column += 1;
                }
            } else {
                self.out.push(c);
                column += 1;
            }
        }
        self.out.push('"');
    }
}

fn push_escape(out: &mut String, c: char) {
    const NAMED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{a0}\u{2028}\u{2029}";
    const NAMES: &str = "0abtnvfre\"\\N_LP";
    let _ = match (NAMED.chars().zip(NAMES.chars()).find(|(named, _)| *named == c), u32::from(c)) {
        (Some((_, name)), _) => write!(out, "\\{name}"),
        (None, code @ ..=0xff) => write!(out, "\\x{code:02X}"),
        (None, code @ ..=0xffff) => write!(out, "\\u{code:04X}"),
        (None, code) => write!(out, "\\U{code:08X}"),
    };
}
