//! Parses a stream: its documents, their markers and their directives.

use super::block::Indicator;
use super::cursor::END;
use super::{Parser, Result, error_at};
use crate::yaml::node::{Node, Props, Syntax};
use crate::yaml::read::SCAN_LIMIT;
use crate::yaml::tree::Document;
use crate::yaml::{Error, MAX_DOCUMENTS, NodeId};

impl Parser<'_> {
    pub(super) fn stream(&mut self, start: usize, host: NodeId) -> Result<Vec<Document>> {
        let end = self.cursor.text.len();
        let stream = self.push(Node::new(Syntax::Stream, start..end, host), &Props::default());
        let mut documents: Vec<Document> = Vec::with_capacity(1);
        loop {
            let from = if documents.is_empty() { start } else { self.cursor.line_start };
            self.cursor.skip_trivia();
            if self.cursor.peek() == END {
                break;
            }
            if self.cursor.sees_marker(b"...") {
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
            return self.limit_exceeded(Error::TooManyDocuments);
        }
        // A new table is quicker than `clear`, whose time depends on the table's capacity.
        self.anchors = Default::default();
        let has_directives = self.directives()?;
        let mut body_start = from;
        if self.cursor.sees_marker(b"---") {
            self.cursor.pos += 3;
            body_start = self.cursor.pos;
        } else if has_directives {
            return error_at(self.cursor.pos, "a directive needs a `---` line after it");
        }
        let root = NodeId::at(self.nodes.len());
        self.block_node(stream, Indicator::Root)?;
        self.cursor.skip_trivia();
        if !self.cursor.ends_document() {
            return self.misplaced();
        }
        let body = body_start..self.cursor.pos;
        if self.cursor.sees_marker(b"...") {
            self.end_marker()?;
        }
        Ok(Document { root, span: from..self.cursor.text.len(), body })
    }

    fn end_marker(&mut self) -> Result<()> {
        self.cursor.pos += 3;
        self.end_of_line("`...`")?;
        self.cursor.take_break();
        Ok(())
    }

    /// Moves over an optional comment, and fails unless the line ends there.
    pub(super) fn end_of_line(&mut self, after: &str) -> Result<()> {
        self.cursor.skip_blanks();
        if !matches!(self.cursor.peek(), b'#' | b'\r' | b'\n' | END) {
            return error_at(self.cursor.pos, format!("only a comment may follow {after} on its line"));
        }
        self.cursor.skip_line();
        Ok(())
    }

    /// Parses the `%` lines before a document, and returns whether there were any.
    fn directives(&mut self) -> Result<bool> {
        self.tag_handles.clear();
        let mut any = false;
        let mut has_version = false;
        while self.cursor.peek() == b'%' && self.cursor.pos == self.cursor.line_start {
            let start = self.cursor.pos;
            let name = self.cursor.word(|_| false);
            self.cursor.skip_blanks();
            match name {
                "%YAML" if has_version => return error_at(start, "the %YAML directive is repeated"),
                "%YAML" => {
                    let minor = self.cursor.word(|_| false).strip_prefix("1.");
                    if minor.is_none_or(|minor| minor.parse::<u32>().is_err()) {
                        return error_at(start, "%YAML needs a version such as 1.1 or 1.2");
                    }
                    self.end_of_line("the version")?;
                    has_version = true;
                }
                "%TAG" => {
                    self.tag_handles.insert(self.cursor.word(|_| false));
                }
                _ => {}
            }
            any = true;
            self.cursor.skip_line();
            self.cursor.skip_trivia();
        }
        Ok(any)
    }
}
