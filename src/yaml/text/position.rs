//! Lines and columns. They are computed from byte offsets only when a diagnostic or a report needs them.

use rustc_hash::FxHashMap;

use crate::yaml::node::{Syntax, flag};
use crate::yaml::{NodeId, Origin, SourceId, Tree};

/// The most characters of a long line that an excerpt keeps on each side of the column.
const CONTEXT: usize = 80;

/// A place in a text. Lines and columns count from one.
#[derive(Clone, Debug, PartialEq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    /// The line's text before the position, and its text from the position on.
    pub excerpt: (String, String),
}

impl Position {
    pub fn in_text(text: &str, offset: usize) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        let lead = before.rsplit('\n').next().unwrap_or("").trim_start_matches('\u{feff}');
        let width = lead.chars().count();
        let left = lead.chars().skip(width.saturating_sub(CONTEXT)).collect();
        let right = after.chars().take_while(|c| !matches!(c, '\r' | '\n')).take(CONTEXT).collect();
        Self { line, column: width + 1, excerpt: (left, right) }
    }
}

/// A cache of each source's line breaks, which gives the line numbers of many nodes with one pass over
/// each text.
#[derive(Default)]
pub struct LineIndex(FxHashMap<SourceId, Vec<usize>>);

impl LineIndex {
    /// Returns the outermost source that holds a node, and the node's line in it.
    pub fn of(&mut self, tree: &Tree, id: NodeId) -> Option<(SourceId, usize)> {
        self.at(tree, tree.parsed_origin(id))
    }

    /// Returns the outermost source that holds an origin, and the origin's line in it.
    pub fn at(&mut self, tree: &Tree, origin: Origin) -> Option<(SourceId, usize)> {
        let (source, offset) = tree.offset(origin)?;
        let breaks = || memchr::memchr_iter(b'\n', tree.source_text(source).as_bytes()).collect();
        Some((source, 1 + self.0.entry(source).or_insert_with(breaks).partition_point(|&at| at < offset)))
    }
}

impl Tree {
    /// Returns a node's position in the outermost text. A node that an edit made has the position of its
    /// parent.
    pub fn position(&self, id: NodeId) -> Option<(SourceId, Position)> {
        self.position_at(self.parsed_origin(id))
    }

    pub fn position_at(&self, origin: Origin) -> Option<(SourceId, Position)> {
        self.offset(origin).map(|(source, offset)| (source, Position::in_text(self.source_text(source), offset)))
    }

    /// Returns the innermost source that holds an origin, the offset in it, and the string that holds that source.
    pub fn source_offset(&self, origin: Origin) -> Option<(SourceId, usize, Option<NodeId>)> {
        let position = origin.position().filter(|&position| position < self.text.len())?;
        let source = self.source_at(position);
        let host = Some(self.node(self.stream(source)).parent).filter(|&host| host != NodeId::NONE);
        Some((source, position - self.sources[source.0].span.start, host))
    }

    fn parsed_origin(&self, id: NodeId) -> Origin {
        let parsed = self.ancestors(id).find(|&id| self.node(id).syntax != Syntax::Inserted);
        parsed.map_or(Origin::UNKNOWN, |id| Origin::at(self.node(id).start()))
    }

    /// Returns the outermost source that holds the origin, and the offset in that source.
    fn offset(&self, origin: Origin) -> Option<(SourceId, usize)> {
        let mut offset = origin.position().filter(|&position| position < self.text.len())?;
        loop {
            let source = self.source_at(offset);
            let span = &self.sources[source.0].span;
            let host = self.node(self.stream(source)).parent;
            if host == NodeId::NONE {
                return Some((source, offset - span.start));
            }
            offset = if self.node(host).has(flag::REPLACED) {
                self.parsed_origin(host).position()?
            } else {
                self.offsets(host).source_offset(offset - span.start)
            };
        }
    }
}
