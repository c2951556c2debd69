//! A source whose documents were added or removed.

use super::fresh::Content;
use super::{Role, Writer};
use crate::yaml::NodeId;
use crate::yaml::tree::Document;

impl Writer<'_, '_> {
    pub(super) fn rearranged_stream(&mut self, stream: NodeId) {
        let tree = self.tree;
        let source = &tree.sources[self.source.0];
        let mut parsed = source.documents.iter().peekable();
        let mut seam = Seam { is_first: true, is_natural: true };
        for root in tree.children(stream).map(Some).chain([None]) {
            let is_fresh = root.is_some_and(|root| root.index() >= tree.node(stream).link as usize);
            if let Some(root) = root.filter(|_| is_fresh) {
                self.fresh_document(root, seam.is_first);
                seam = Seam { is_first: false, is_natural: false };
                continue;
            }
            while let Some(document) = parsed.next_if(|document| root.is_none_or(|root| document.root <= root)) {
                if Some(document.root) == root || tree.is_blank(document.root) {
                    self.parsed_document(document, seam);
                    seam = Seam { is_first: false, is_natural: true };
                } else {
                    if document.span.start == source.span.start {
                        self.file_header(document);
                    }
                    seam.is_natural = false;
                }
            }
        }
        self.cursor = source.padded_end;
    }

    /// Whether the last document is the parsed one, whose last line needs no line break.
    pub(super) fn ends_as_parsed(&self) -> bool {
        let source = &self.tree.sources[self.source.0];
        let last = source.documents.last().map(|document| document.root);
        last.is_none_or(|last| self.tree.is_blank(last) || self.tree.children(source.stream).last() == Some(last))
    }

    /// Keeps the comments that stand apart at the top of a removed document, such as a licence.
    fn file_header(&mut self, document: &Document) {
        let mut end = document.span.start;
        let mut at = end;
        for line in self.tree.text[document.span.clone()].split_inclusive('\n') {
            match line.trim_start_matches('\u{feff}').trim() {
                "" => end = at + line.len(),
                text if text.starts_with('#') => {}
                text => {
                    end = if text.starts_with("---") { at } else { end };
                    break;
                }
            }
            at += line.len();
        }
        self.cursor = document.span.start;
        self.copy_to(end);
    }

    fn parsed_document(&mut self, document: &Document, seam: Seam) {
        let tree = self.tree;
        let source = &tree.sources[self.source.0];
        let has_marker = |document: &Document| document.body.start > document.span.start;
        let start = tree.skip_trivia(document.span.start);
        self.cursor = document.span.start;
        if seam.is_first && !seam.is_natural {
            let is_bare_marker = tree.text[self.cursor..tree.line_end(self.cursor)].trim_end() == "---";
            if is_bare_marker && !source.documents.first().is_some_and(has_marker) && !tree.is_blank(document.root) {
                self.cursor = tree.next_line(self.cursor);
            }
        } else if !seam.is_natural && (!has_marker(document) || tree.byte(start) == b'%') {
            self.out.push(if has_marker(document) { "..." } else { "---" });
            self.out.push(self.newline);
        }
        self.node(document.root, Role::Value);
        let end = if document.span.end == source.span.end { source.padded_end } else { document.span.end };
        self.copy_through(document.root, end);
    }

    fn fresh_document(&mut self, root: NodeId, is_first: bool) {
        self.look_around(self.tree.stream(self.source));
        if !is_first {
            self.out.push("---");
            self.out.push(self.newline);
        }
        match self.content(root) {
            Content::Collection { entries, flow: false, .. } if !entries.is_empty() => {
                entries.into_iter().for_each(|entry| self.fresh_entry(entry, 0, None));
            }
            content => {
                self.inline(root, &content, false, None);
                self.out.push(self.newline);
            }
        }
    }
}

/// What comes before a document in the output.
#[derive(Clone, Copy)]
struct Seam {
    is_first: bool,
    /// The same as in the source.
    is_natural: bool,
}
