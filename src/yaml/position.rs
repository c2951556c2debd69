//! Lines and columns, worked out from byte offsets only when someone is to see them.

use rustc_hash::FxHashMap;

use super::node::{NodeId, Syntax, flag};
use super::{SourceId, Tree};

/// How much of a long line is kept on each side of the column.
const CONTEXT: usize = 80;

/// A place in a text. Lines and columns count from one.
#[derive(Clone, Debug, PartialEq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    /// The line's text before the place, and from it on.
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

/// Line numbers for many nodes, at one pass over each text.
#[derive(Default)]
pub struct Lines(FxHashMap<SourceId, Vec<usize>>);

impl Lines {
    pub fn of(&mut self, tree: &Tree, id: NodeId) -> Option<(SourceId, usize)> {
        let (source, offset) = tree.offset(id)?;
        let breaks = || memchr::memchr_iter(b'\n', tree.source_text(source).as_bytes()).collect();
        Some((source, 1 + self.0.entry(source).or_insert_with(breaks).partition_point(|&at| at < offset)))
    }
}

impl Tree {
    /// Where a node stands in the outermost text. A new node stands where its parent does.
    pub fn position(&self, id: NodeId) -> Option<(SourceId, Position)> {
        self.offset(id).map(|(source, offset)| (source, Position::in_text(self.source_text(source), offset)))
    }

    fn offset(&self, id: NodeId) -> Option<(SourceId, usize)> {
        let parsed = |id: &NodeId| self.node(*id).syntax != Syntax::Fresh;
        let mut offset = self.node(self.lineage(id).find(parsed)?).start();
        loop {
            let source = self.source_at(offset);
            let span = &self.sources[source.0].span;
            let host = self.node(self.stream(source)).parent;
            if host == NodeId::NONE {
                return Some((source, offset - span.start));
            }
            offset = if self.node(host).has(flag::REPLACED) {
                self.node(self.lineage(host).find(parsed)?).start()
            } else {
                self.offsets(host).source_offset(offset - span.start)
            };
        }
    }
}
