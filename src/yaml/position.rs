//! Lines and columns, worked out from byte offsets only when someone is to see them.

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

impl Tree {
    /// Where a node stands in the outermost text. A new node stands where its parent does.
    pub fn position(&self, id: NodeId) -> Option<(SourceId, Position)> {
        let parsed = |id: &NodeId| self.node(*id).syntax != Syntax::Fresh;
        let mut offset = self.node(self.lineage(id).find(parsed)?).start();
        loop {
            let source = self.source_at(offset);
            let span = &self.sources[source.0].span;
            let host = self.node(self.stream(source)).parent;
            if host == NodeId::NONE {
                return Some((source, Position::in_text(&self.text[span.clone()], offset - span.start)));
            }
            offset = if self.node(host).has(flag::REPLACED) {
                self.node(self.lineage(host).find(parsed)?).start()
            } else {
                self.offsets(host).source_offset(offset - span.start)
            };
        }
    }
}
