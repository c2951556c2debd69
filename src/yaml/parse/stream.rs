//! Parses a stream: its documents, their markers and their directives.

use super::block::Slot;
use super::cursor::END;
use super::{Parser, Result, fault};
use crate::yaml::node::{Node, Props, Syntax};
use crate::yaml::read::SCAN_LIMIT;
use crate::yaml::tree::Document;
use crate::yaml::{Error, MAX_DOCUMENTS, NodeId};

impl Parser<'_> {
    pub(super) fn stream(&mut self, start: usize, host: NodeId) -> Result<Vec<Document>> {
        let end = self.at.text.len();
        let stream = self.push(Node::new(Syntax::Stream, start..end, host), &Props::default());
        let mut documents: Vec<Document> = Vec::with_capacity(1);
        loop {
            let from = if documents.is_empty() { start } else { self.at.line_start };
            self.at.skip_trivia();
            if self.at.peek() == END {
                break;
            }
            if self.at.sees_marker(b"...") {
                self.end_marker()?;
                continue;
            }
            if let Some(previous) = documents.last_mut() {
                previous.span.end = from;
            }
            documents.push(self.document(stream, from)?);
        }
        self.nodes[stream.index()].link = self.nodes.len() as u32;
        if documents.len() > SCAN_LIMIT {
            self.long_lists.push((stream, documents.iter().map(|document| document.root).collect()));
        }
        Ok(documents)
    }

    fn document(&mut self, stream: NodeId, from: usize) -> Result<Document> {
        self.used.documents += 1;
        if self.used.documents > MAX_DOCUMENTS {
            return self.full(Error::TooManyDocuments);
        }
        // A new table is quicker than `clear`, whose time depends on the table's capacity.
        self.anchors = Default::default();
        let has_directives = self.directives()?;
        let mut body_start = from;
        if self.at.sees_marker(b"---") {
            self.at.pos += 3;
            body_start = self.at.pos;
        } else if has_directives {
            return fault(self.at.pos, "a directive needs a `---` line after it");
        }
        let root = NodeId::at(self.nodes.len());
        self.block_node(stream, Slot::Root)?;
        self.at.skip_trivia();
        if !self.at.ends_document() {
            return self.misplaced();
        }
        let body = body_start..self.at.pos;
        if self.at.sees_marker(b"...") {
            self.end_marker()?;
        }
        Ok(Document { root, span: from..self.at.text.len(), body })
    }

    fn end_marker(&mut self) -> Result<()> {
        self.at.pos += 3;
        self.end_of_line("`...`")?;
        self.at.take_break();
        Ok(())
    }

    /// Moves over an optional comment, and fails unless the line ends there.
    pub(super) fn end_of_line(&mut self, after: &str) -> Result<()> {
        self.at.skip_blanks();
        if !matches!(self.at.peek(), b'#' | b'\r' | b'\n' | END) {
            return fault(self.at.pos, format!("only a comment may follow {after} on its line"));
        }
        self.at.skip_line();
        Ok(())
    }

    /// Parses the `%` lines before a document, and returns whether there were any.
    fn directives(&mut self) -> Result<bool> {
        self.tag_handles.clear();
        let mut any = false;
        let mut has_version = false;
        while self.at.peek() == b'%' && self.at.pos == self.at.line_start {
            let start = self.at.pos;
            let name = self.at.word(|_| false);
            self.at.skip_blanks();
            match name {
                "%YAML" if has_version => return fault(start, "the %YAML directive is repeated"),
                "%YAML" => {
                    let minor = self.at.word(|_| false).strip_prefix("1.");
                    if minor.is_none_or(|minor| minor.parse::<u32>().is_err()) {
                        return fault(start, "%YAML needs a version such as 1.1 or 1.2");
                    }
                    self.end_of_line("the version")?;
                    has_version = true;
                }
                "%TAG" => {
                    self.tag_handles.insert(self.at.word(|_| false));
                }
                _ => {}
            }
            any = true;
            self.at.skip_line();
            self.at.skip_trivia();
        }
        Ok(any)
    }
}
