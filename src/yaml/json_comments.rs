//! Comments in JSON: `// ...` and `/* ... */`. YAML would read them as parts of the keys and values
//! around them, so the parser is given spaces in their place.

use std::ops::Range;

use crate::yaml::limits::MAX_PROPERTIES;
use crate::yaml::node::{Syntax, flag};
use crate::yaml::scalar::is_json_literal;
use crate::yaml::{NodeId, Tree};

/// The comments that were found in a text.
pub(super) struct Comments {
    pub spans: Vec<Range<usize>>,
    /// Whether the text is surely meant as JSON, even if it would parse as YAML: its first scalar is a
    /// key in double quotes, or a comment starts a line.
    pub are_certain: bool,
}

/// Finds the comments in a text that would be JSON without them. Returns `None` for any other text.
pub fn comments(text: &str) -> Option<Comments> {
    let mut found = Vec::new();
    let mut depth = 0_usize;
    let mut outermost = None;
    let mut at = text.len() - text.trim_start_matches('\u{feff}').len();
    // `is_json` says whether all scalars so far are JSON's or `$VAR`. If they are not, `//a` and `/*`
    // may be YAML values.
    let mut is_json = None;
    let mut is_spaced = true;
    let mut are_certain = false;
    while let Some(&byte) = text.as_bytes().get(at).filter(|_| found.len() < MAX_PROPERTIES) {
        let rest = &text[at..];
        at += match (byte, comment_length(rest)) {
            (_, Some(length)) => {
                let has_space = rest[2..].starts_with([' ', '\t', '\r', '\n', '*']);
                let before = text[..at].trim_end_matches([' ', '\t']);
                is_spaced &= has_space;
                are_certain |= (has_space || outermost == Some(b'{')) && (before.is_empty() || before.ends_with('\n'));
                found.push(at..at + length);
                length
            }
            (b' ' | b'\t' | b'\r' | b'\n', _) => 1,
            (b'#', _) => line_length(rest),
            (b'{' | b'[', _) if outermost.is_none() && found.is_empty() && !rest.contains('/') => return None,
            (b'{' | b'[', _) => {
                depth += 1;
                outermost.get_or_insert(byte);
                1
            }
            _ if depth == 0 && rest.starts_with("---") => 3,
            // The scan of nearly every YAML text ends here, at its first key.
            _ if depth == 0 && outermost.is_none() => return None,
            _ if depth == 0 => break,
            (b'}' | b']' | b',' | b':', _) => {
                depth -= usize::from(matches!(byte, b'}' | b']'));
                1
            }
            _ => {
                let length = scalar_length(rest);
                are_certain |= is_json.is_none() && byte == b'"' && rest[length..].trim_ascii_start().starts_with(':');
                *is_json.get_or_insert(true) &= matches!(byte, b'"' | b'$') || is_json_literal(&rest[..length]);
                length
            }
        };
    }
    let is_likely = are_certain || is_spaced || is_json == Some(true);
    (is_likely && outermost.is_some() && !found.is_empty()).then_some(Comments { spans: found, are_certain })
}

/// Returns whether a part of `text` could be taken for a comment if it were written unquoted in braces.
pub(super) fn may_hold_comment(text: &str) -> bool {
    (text.contains("//") || text.contains("/*")) && comments(&format!("{{\"\": {text}}}")).is_some()
}

fn line_length(rest: &str) -> usize {
    memchr::memchr2(b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len())
}

fn comment_length(rest: &str) -> Option<usize> {
    match rest.as_bytes() {
        [b'/', b'/', ..] => Some(line_length(rest)),
        // An unclosed comment takes the rest of the text, which then fails to parse.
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
    let end = until(b" \t\r\n,[]{}/");
    if is_json_literal(&rest[..end]) { end } else { until(b" \t\r\n,[]{}") }
}

/// Returns the text with spaces in place of its comments, so that all offsets stay the same.
pub(super) fn without(text: &str, comments: &[Range<usize>]) -> String {
    let mut out = String::with_capacity(text.len());
    let mut from = 0;
    for comment in comments {
        out.push_str(&text[from..comment.start]);
        out.extend(text[comment.clone()].bytes().map(|byte| if b"\r\n".contains(&byte) { byte.into() } else { ' ' }));
        from = comment.end;
    }
    out + &text[from..]
}

impl Tree {
    /// Returns the offset of the first node after index `first` that only YAML could spell. A missing
    /// comma or quote in JSON gives such a node: an unquoted value of several words.
    pub(super) fn first_non_json_offset(&self, first: usize) -> Option<usize> {
        let mut at = first + 1;
        while let Some(node) = self.nodes.get(at) {
            let is_json = match node.syntax {
                Syntax::Plain => !node.is_blank() && !self.text[node.span()].contains([' ', '\t', '\n', '"', '\'']),
                syntax => matches!(syntax, Syntax::Double | Syntax::Single | Syntax::FlowMap | Syntax::FlowList),
            };
            let is_empty_document = node.is_blank() && node.parent.index() == first;
            if node.has(flag::PROPS) || !(is_json || is_empty_document) {
                return Some(node.start());
            }
            at = if node.has(flag::ACTION) { node.after(at) } else { at + 1 };
        }
        None
    }

    /// Returns whether just one of the tree and its `output` is read as JSON with comments. An edit can
    /// change how an ambiguous `//` is read, and the read-back check then refuses the output.
    #[cfg(any(test, fuzzing))]
    pub fn differs_in_json_comments(&self, output: &str) -> bool {
        self.json_comments.is_empty() != comments(output).is_none()
    }

    fn json_comments_from(&self, at: usize) -> &[Range<usize>] {
        &self.json_comments[self.json_comments.partition_point(|comment| comment.start < at)..]
    }

    /// Returns the end of the JSON comment that starts at `at`, if one does.
    pub(super) fn json_comment_end(&self, at: usize) -> Option<usize> {
        self.json_comments_from(at).first().filter(|comment| comment.start == at).map(|comment| comment.end)
    }

    /// Returns whether the node is the stream, or a root, of a source that has JSON comments. Such a
    /// source must stay JSON.
    pub(super) fn is_top_of_json_with_comments(&self, id: NodeId) -> bool {
        let is_stream = |id: &NodeId| self.node(*id).syntax == Syntax::Stream;
        let Some(stream) = self.ancestors(id).take(2).find(is_stream).map(|id| self.node(id)) else { return false };
        self.json_comments_from(stream.start()).first().is_some_and(|comment| comment.start < stream.end())
    }

    /// Returns whether the writer can add and remove entries of a parsed collection. The writer can move
    /// only comments that run to the end of their line, as YAML's do.
    pub(super) fn can_move_comments(&self, id: NodeId) -> bool {
        let node = self.node(id);
        if node.syntax == Syntax::Stream {
            return !self.is_top_of_json_with_comments(id);
        }
        let mut within = self.json_comments_from(node.start()).iter().take_while(|comment| comment.end <= node.end());
        within.all(|comment| self.skip_blanks(comment.end) == self.line_end(comment.start))
    }
}
