//! Finds the comment beside a value: after the value, on a `|` header, or on the line of its key.

mod directive;
mod fast_path;

use std::ops::Range;

use super::node::{Syntax, flag};
use super::scalar::Header;
use super::{NodeId, Tree};

pub use directive::is_directive;

impl Tree {
    /// Returns the comment beside a value, from its `#` on. An alias has its own comment, not its
    /// target's.
    pub fn comment(&self, id: NodeId) -> Option<&str> {
        let node = self.node(id);
        if node.has(flag::HAS_TRIVIA)
            && let Some(comment) = self.trivia.get(&id).and_then(|trivia| trivia.beside.as_deref())
        {
            return Some(comment);
        }
        // Most keys of block collections end their line, which rules out a comment quickly.
        if node.syntax.is_block_collection() && self.follows_bare_key(id) {
            return None;
        }
        self.parsed_comment(id).map(|span| self.text[span].trim_end())
    }

    /// Returns the comment on the line above an item of a block list, or above a value that stands below
    /// its key.
    pub fn comment_above_value(&self, id: NodeId) -> Option<&str> {
        let node = self.node(id);
        let parent = self.node(id).parent;
        let has_own_line = node.syntax != Syntax::Inserted
            && match self.nodes.get(parent.index())?.syntax {
                Syntax::BlockList => true,
                Syntax::BlockMap => !node.syntax.has_children() && self.starts_line(node.start()),
                _ => false,
            };
        if !has_own_line {
            return None;
        }
        let line = self.line_start(node.start());
        let above = self.line_start(line.checked_sub(1)?);
        // A block of text in the item before may end in a line that looks like a comment.
        let is_own = id.index() - 1 == parent.index() || self.nodes[id.index() - 1].end() <= above;
        self.comment_at(above).filter(|_| is_own).map(|span| self.text[span].trim_end())
    }

    /// Returns false only if there is no `#` beside the node or within it.
    pub fn may_have_comments(&self, id: NodeId) -> bool {
        let node = self.node(id);
        if node.has(flag::DIRTY | flag::EDITED) {
            return true;
        }
        let from = self.nodes[id.index() - 1].end();
        if node.syntax == Syntax::Plain && node.start() == from + 2 {
            return !self.ends_line(node.end());
        }
        // The search runs from the end of the key to the end of the value. A backslash may spell a `#`.
        let from =
            if self.nodes[id.index() - 1].syntax.has_children() { self.nodes[id.index() - 1].start() } else { from };
        let span = from.min(node.start())..node.end();
        !self.ends_line(node.end()) || memchr::memchr2(b'#', b'\\', &self.text.as_bytes()[span]).is_some()
    }

    /// Returns the span of the comment that was parsed beside a value.
    pub(super) fn parsed_comment(&self, id: NodeId) -> Option<Range<usize>> {
        let node = self.node(id);
        let own = match node.syntax {
            Syntax::Inserted | Syntax::Stream | Syntax::FlowPair => return None,
            Syntax::BlockMap | Syntax::BlockList => None,
            Syntax::Literal | Syntax::Folded => self.comment_at(self.header_end(id)),
            Syntax::FlowMap | Syntax::FlowList => {
                self.comment_after(node.end()).or_else(|| self.comment_at(node.start() + 1))
            }
            _ => self.comment_after(node.end()),
        };
        own.or_else(|| self.starts_line(node.start()).then(|| self.comment_at(self.key_line_end(id)?))?)
    }

    fn follows_bare_key(&self, id: NodeId) -> bool {
        let key = &self.nodes[id.index() - 1];
        let parent = self.node(id).parent;
        key.parent == parent
            && self.nodes.get(parent.index()).is_some_and(|map| map.has(flag::SIMPLE_KEYS))
            && self.text.as_bytes()[key.end()..].starts_with(b":\n")
    }

    /// Returns the span of a parsed node's comment, or else the empty span where a comment could go.
    pub(super) fn comment_span(&self, id: NodeId) -> Option<Range<usize>> {
        let node = self.node(id);
        let at = match node.syntax {
            _ if self.parsed_comment(id).is_some() => return self.parsed_comment(id),
            Syntax::BlockMap | Syntax::BlockList => self.key_line_end(id)?,
            Syntax::Literal | Syntax::Folded => self.header_end(id),
            // After a `? key` with no value, the line may belong to a block scalar.
            _ if node.is_blank() && self.indicator_end(id).is_none() => return None,
            _ => node.end(),
        };
        self.ends_line(self.skip_blanks(at)).then_some(at..at)
    }

    fn ends_line(&self, at: usize) -> bool {
        matches!(self.byte(at), b'\r' | b'\n')
    }

    /// Returns the offset past a block scalar's indicators, such as `|2-`.
    pub(super) fn header_end(&self, id: NodeId) -> usize {
        let start = self.node(id).start();
        start + Header::read(&self.text.as_bytes()[start..]).length
    }

    /// Returns the offset past the `:` or `-` before a value, and past the value's anchor and tag if
    /// they are on that line.
    pub(super) fn key_line_end(&self, id: NodeId) -> Option<usize> {
        let indicator_end = self.indicator_end(id)?;
        let props = self.props(id).filter(|props| props.end() <= self.line_end(indicator_end));
        Some(props.map_or(indicator_end, |props| props.end()))
    }

    /// Returns the comment after a value that ends at `end`. In a flow collection, a comma may stand
    /// between the two.
    fn comment_after(&self, end: usize) -> Option<Range<usize>> {
        let next = self.skip_blanks(end);
        self.comment_at(if self.byte(next) == b',' { next + 1 } else { next })
    }

    /// Returns the comment that starts at `at`, after any spaces and tabs.
    pub(super) fn comment_at(&self, at: usize) -> Option<Range<usize>> {
        let start = self.skip_blanks(at);
        (self.byte(start) == b'#').then(|| start..self.line_end(start))
    }
}
