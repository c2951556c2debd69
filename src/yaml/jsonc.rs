//! Comments in JSON: `// ...` and `/* ... */`. To YAML they are parts of the keys and values around
//! them, so the parser is given spaces in their place.

use std::ops::Range;

use super::scalar::is_json_literal;
use super::{NodeId, Tree};

/// The comments in a text that is JSON but for them. Any other text has none.
pub(super) fn comments(text: &str) -> Vec<Range<usize>> {
    let start = text.len() - text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).len();
    if !text[start..].starts_with(['{', '[', '/']) {
        return Vec::new();
    }
    let (mut found, mut at, mut is_open) = (Vec::new(), start, false);
    // Whether the first scalar is as JSON spells it. If not, `//a` and `/*` may be values of YAML.
    let (mut is_json, mut is_spaced) = (None, true);
    while let Some(&byte) = text.as_bytes().get(at) {
        let rest = &text[at..];
        at += match (byte, comment_length(rest)) {
            (_, Some(length)) => {
                is_spaced &= rest[2..].starts_with([' ', '\t', '\r', '\n', '*']);
                found.push(at..at + length);
                length
            }
            (b' ' | b'\t' | b'\r' | b'\n', _) => 1,
            (b'{' | b'[', _) => {
                is_open = true;
                1
            }
            _ if !is_open => return Vec::new(),
            (b'}' | b']' | b',' | b':', _) => 1,
            (b'#', _) => line_length(rest),
            _ => {
                let length = scalar_length(rest);
                is_json.get_or_insert_with(|| byte == b'"' || is_json_literal(&rest[..length]));
                length
            }
        };
    }
    if is_open && (is_spaced || is_json == Some(true)) { found } else { Vec::new() }
}

fn line_length(rest: &str) -> usize {
    memchr::memchr2(b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len())
}

fn comment_length(rest: &str) -> Option<usize> {
    match rest.as_bytes() {
        [b'/', b'/', ..] => Some(line_length(rest)),
        // One that is never closed takes the rest, and so leaves nothing that parses.
        [b'/', b'*', ..] => Some(rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
        _ => None,
    }
}

fn scalar_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    if let [quote @ (b'"' | b'\''), inner @ ..] = bytes {
        let mut is_escaped = false;
        let ends = |byte: &u8| {
            let ends = byte == quote && !is_escaped;
            is_escaped = *quote == b'"' && *byte == b'\\' && !is_escaped;
            ends
        };
        return inner.iter().position(ends).map_or(rest.len(), |at| at + 2);
    }
    let until = |stops: &[u8]| bytes.iter().position(|byte| stops.contains(byte)).unwrap_or(rest.len()).max(1);
    // A slash is part of a bare word, as in a URL, but not of a number.
    Some(until(b" \t\r\n,[]{}/")).filter(|&end| is_json_literal(&rest[..end])).unwrap_or_else(|| until(b" \t\r\n,[]{}"))
}

/// The text with spaces for its comments, and all else in its place.
pub(super) fn without(text: &str, comments: &[Range<usize>]) -> String {
    let (mut out, mut from) = (String::with_capacity(text.len()), 0);
    for comment in comments {
        out.push_str(&text[from..comment.start]);
        out.extend(text[comment.clone()].bytes().map(|byte| if b"\r\n".contains(&byte) { byte.into() } else { ' ' }));
        from = comment.end;
    }
    out + &text[from..]
}

impl Tree {
    fn json_comments_from(&self, at: usize) -> &[Range<usize>] {
        &self.json_comments[self.json_comments.partition_point(|comment| comment.start < at)..]
    }

    /// The end of the comment that starts at `at`.
    pub(super) fn json_comment_end(&self, at: usize) -> Option<usize> {
        self.json_comments_from(at).first().filter(|comment| comment.start == at).map(|comment| comment.end)
    }

    /// Whether each comment in a parsed collection runs to the end of its one line, as a comment of
    /// YAML does. The writer can move only those.
    pub(super) fn has_only_line_comments(&self, id: NodeId) -> bool {
        let node = self.node(id);
        let mut within = self.json_comments_from(node.start()).iter().take_while(|comment| comment.end <= node.end());
        within.all(|comment| self.skip_blanks(comment.end) == self.line_end(comment.start))
    }
}
