//! The source text of nodes and documents, as they were parsed.

use std::ops::Range;

use crate::yaml::node::{Syntax, flag};
use crate::yaml::{NodeId, SourceId, Tree};

impl Tree {
    /// Returns the parsed text of the outermost document that holds a node.
    pub fn document_text(&self, id: NodeId) -> &str {
        self.document_of(id).map_or("", |root| self.text_of_document(root))
    }

    pub(in crate::yaml) fn text_of_document(&self, root: NodeId) -> &str {
        let (source, span) = self.document_span(root);
        &self.source_text(source)[span]
    }

    /// Returns the source that a document was parsed from, and its span there, with its markers and
    /// comments.
    pub fn document_span(&self, root: NodeId) -> (SourceId, Range<usize>) {
        let id = self.source_at(self.node(root).start());
        let source = &self.sources[id.0];
        let found = source.documents.binary_search_by_key(&root, |document| document.root);
        let span = found.map_or(&source.span, |found| &source.documents[found].span);
        (id, span.start - source.span.start..span.end - source.span.start)
    }

    /// Returns the span of a parsed node, counted from the start of its source.
    pub fn span(&self, id: NodeId) -> Range<usize> {
        let node = self.node(id);
        let base = self.sources[self.source_at(node.start()).0].span.start;
        node.start() - base..node.end() - base
    }

    /// Returns the lines that a node was parsed from, with the comment lines just above them.
    pub fn parsed_lines(&self, id: NodeId) -> &str {
        let node = self.node(id);
        if node.syntax == Syntax::Inserted {
            return "";
        }
        self.text.get(self.parsed_lines_start(id)..node.end()).unwrap_or("")
    }

    pub(in crate::yaml) fn parsed_lines_start(&self, id: NodeId) -> usize {
        let node = self.node(id);
        let floor = self.sources[self.source_at(node.start()).0].span.start;
        let mut start = node.start();
        // Many nodes may share one long line, which must not be searched for each.
        let mut line = if node.syntax == Syntax::FlowMap { floor } else { self.line_start(start) };
        while line > floor && self.byte(line - 1) == b'\n' && self.comment_at(self.line_start(line - 1)).is_some() {
            line = self.line_start(line - 1);
            start = line;
        }
        start.max(floor)
    }

    /// Returns the root of the outermost document that holds a node.
    pub fn document_of(&self, id: NodeId) -> Option<NodeId> {
        self.ancestors(id)
            .filter(|&id| self.is_root(id) && !matches!(self.node(id).syntax, Syntax::Stream | Syntax::Inserted))
            .last()
    }

    /// Returns whether `original`, which [`Self::original`] gave, is a copy of the node `edited`, and no
    /// edit has replaced that node.
    pub fn is_original_of(&self, original: NodeId, edited: NodeId) -> bool {
        !self.node(edited).has(flag::REPLACED) && self.node(original).start == self.node(edited).start
    }

    /// Returns whether a parsed node has a comment above it, beside it or in it. A ` #` in a string
    /// counts too.
    pub fn has_comments(&self, id: NodeId) -> bool {
        let node = self.node(id);
        let text = &self.text[node.start()..self.line_end(node.end())];
        self.is_below_comment(node.start()) || text.contains(" #") || text.contains("\t#")
    }

    pub(in crate::yaml) fn is_below_comment(&self, at: usize) -> bool {
        let end_above = self.line_start(at).checked_sub(1).filter(|&end| self.byte(end) == b'\n');
        end_above.is_some_and(|end| self.comment_at(self.line_start(end)).is_some())
    }
}
