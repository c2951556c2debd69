//! Decodes a scalar's spelling to its text. The parser has already checked the spelling.

use crate::yaml::node::{Node, Syntax, flag};
use crate::yaml::{NodeId, Tree};

/// What a block scalar does with its final line breaks: `|-` strips them, `|` keeps one, and `|+` keeps
/// all.
#[derive(Clone, Copy, PartialEq)]
pub enum Chomp {
    Strip,
    Clip,
    Keep,
}

/// A block scalar's indicators, such as `|2-`.
pub struct Header {
    pub chomp: Chomp,
    pub indent: Option<usize>,
    pub length: usize,
}

impl Header {
    pub fn read(spelling: &[u8]) -> Self {
        let mut header = Self { chomp: Chomp::Clip, indent: None, length: 1 };
        loop {
            match (spelling.get(header.length), header.chomp, header.indent) {
                (Some(b'-'), Chomp::Clip, _) => header.chomp = Chomp::Strip,
                (Some(b'+'), Chomp::Clip, _) => header.chomp = Chomp::Keep,
                (Some(digit @ b'1'..=b'9'), _, None) => header.indent = Some(usize::from(digit - b'0')),
                _ => return header,
            }
            header.length += 1;
        }
    }
}

/// Returns the character and the length of the escape that starts `text`.
pub fn unescape(text: &str) -> Option<(char, usize)> {
    let hex = |from: usize, digits: usize| {
        let digits = text.get(from..from + digits).filter(|digits| !digits.starts_with('+'))?;
        u32::from_str_radix(digits, 16).ok()
    };
    let simple = match *text.as_bytes().get(1)? {
        b'0' => '\0',
        b'a' => '\x07',
        b'b' => '\x08',
        b't' | b'\t' => '\t',
        b'n' => '\n',
        b'v' => '\x0b',
        b'f' => '\x0c',
        b'r' => '\r',
        b'e' => '\x1b',
        b'N' => '\u{85}',
        b'_' => '\u{a0}',
        b'L' => '\u{2028}',
        b'P' => '\u{2029}',
        byte @ (b' ' | b'"' | b'\'' | b'/' | b'\\') => char::from(byte),
        b'x' => return Some((char::from_u32(hex(2, 2)?)?, 4)),
        b'U' => return Some((char::from_u32(hex(2, 8)?)?, 10)),
        b'u' => {
            let unit = hex(2, 4)?;
            return char::from_u32(unit).map(|c| (c, 6)).or_else(|| {
                // JSON spells a character beyond U+FFFF as a surrogate pair.
                let low = hex(8, 4).filter(|_| text.get(6..8) == Some("\\u"))?;
                Some((char::decode_utf16([unit as u16, low as u16]).next()?.ok()?, 12))
            });
        }
        _ => return None,
    };
    Some((simple, 2))
}

/// A receiver of a scalar's decoded text, piece by piece, each with its offset in the spelling.
pub(in crate::yaml) trait PieceSink {
    fn piece(&mut self, text: &str, at: usize);
}

impl PieceSink for String {
    fn piece(&mut self, text: &str, _: usize) {
        self.push_str(text);
    }
}

/// Decodes `spelling`, which has the syntax and the indentation of `node`.
pub fn decode(spelling: &str, node: &Node, out: &mut impl PieceSink) {
    match node.syntax {
        Syntax::Literal | Syntax::Folded => decode_block(spelling, node, out),
        Syntax::Single | Syntax::Double => decode_inline(&spelling[..spelling.len() - 1], 1, node.syntax, out),
        _ => decode_inline(spelling, 0, node.syntax, out),
    }
}

fn decode_inline(text: &str, mut pos: usize, syntax: Syntax, out: &mut impl PieceSink) {
    let escape = match syntax {
        Syntax::Double => b'\\',
        Syntax::Single => b'\'',
        _ => b'\n',
    };
    let bytes = text.as_bytes();
    while let Some(found) = memchr::memchr2(escape, b'\n', &bytes[pos..]) {
        let at = pos + found;
        let is_break = bytes[at] == b'\n';
        let run = if is_break { text[pos..at].trim_end_matches([' ', '\t', '\r']) } else { &text[pos..at] };
        out.piece(run, pos);
        if is_break || matches!(bytes.get(at + 1), Some(b'\r' | b'\n')) {
            let fold_start = pos + run.len();
            let space = &text[at + 1..];
            pos = text.len() - space.trim_start_matches([' ', '\t', '\r', '\n']).len();
            let empty_lines = text[at..pos].matches('\n').count() - 1;
            if empty_lines == 0 && is_break {
                out.piece(" ", fold_start);
            }
            for _ in 0..empty_lines {
                out.piece("\n", fold_start);
            }
        } else {
            let (c, length) =
                if syntax == Syntax::Single { ('\'', 2) } else { unescape(&text[at..]).unwrap_or(('\\', 1)) };
            out.piece(c.encode_utf8(&mut [0; 4]), at);
            pos = (at + length).min(text.len());
        }
    }
    out.piece(&text[pos..], pos);
}

fn decode_block(spelling: &str, node: &Node, out: &mut impl PieceSink) {
    let Some((header, body)) = spelling.split_once('\n') else { return };
    let chomp = Header::read(header.as_bytes()).chomp;
    let mut at = header.len() + 1;
    // `breaks` holds the ends of the last line with text, and of the empty lines after it.
    let mut breaks: Vec<usize> = Vec::new();
    let mut previous_folds = None;
    for raw in body.split('\n') {
        let line = raw.strip_suffix('\r').unwrap_or(raw);
        let text = line.get(node.link as usize..).unwrap_or("");
        if !text.is_empty() {
            let folds = node.syntax == Syntax::Folded && !text.starts_with([' ', '\t']);
            match breaks.as_slice() {
                [only] if folds && previous_folds == Some(true) => out.piece(" ", *only),
                [kept @ .., _] if folds && previous_folds == Some(true) => {
                    for &at in kept {
                        out.piece("\n", at);
                    }
                }
                all => {
                    for &at in all {
                        out.piece("\n", at);
                    }
                }
            }
            breaks.clear();
            out.piece(text, at + node.link as usize);
            previous_folds = Some(folds);
        }
        breaks.push(at + line.len());
        at += raw.len() + 1;
    }
    let kept = match chomp {
        _ if node.has(flag::UNTERMINATED) => 0,
        Chomp::Strip => 0,
        Chomp::Clip => usize::from(previous_folds.is_some()),
        Chomp::Keep => breaks.len(),
    };
    for &at in breaks.iter().take(kept) {
        out.piece("\n", at);
    }
}

/// A scalar's decoded text, with a map from offsets in that text to offsets in the source.
#[derive(Default)]
pub struct Offsets {
    pub text: String,
    /// The start of each piece in the decoded text and in the spelling.
    pieces: Vec<(usize, usize)>,
    base: usize,
}

impl PieceSink for Offsets {
    fn piece(&mut self, text: &str, at: usize) {
        self.pieces.push((self.text.len(), at));
        self.text.push_str(text);
    }
}

impl Offsets {
    pub fn source_offset(&self, offset: usize) -> usize {
        let piece = self.pieces.partition_point(|&(start, _)| start <= offset).checked_sub(1);
        self.base + piece.map_or(0, |piece| self.pieces[piece].1 + offset - self.pieces[piece].0)
    }
}

impl Tree {
    pub(in crate::yaml) fn offsets(&self, id: NodeId) -> Offsets {
        let node = self.node(id);
        let mut offsets = Offsets { base: node.start(), ..Offsets::default() };
        decode(&self.text[node.span()], node, &mut offsets);
        offsets
    }
}
