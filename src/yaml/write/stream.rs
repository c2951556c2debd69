//! Writes a source whose documents were added, removed or moved.

use super::{NodeRole, Writer};
use crate::yaml::NodeId;
use crate::yaml::node::Syntax;
use crate::yaml::text::BOM;
use crate::yaml::tree::Document;

impl Writer<'_, '_> {
    pub(super) fn rearranged_stream(&mut self, stream: NodeId) {
        let tree = self.tree;
        let source = &tree.sources[self.source.0];
        let documents = &source.documents;
        let index_of = |root| documents.binary_search_by_key(&root, |document| document.root).ok();
        let mut is_listed = vec![false; documents.len()];
        for index in tree.children(stream).filter_map(index_of) {
            is_listed[index] = true;
        }
        // Empty documents stay, with their comments, even where the list leaves them out.
        let is_empty = |index: usize| tree.is_blank(documents[index].root);
        let mut unlisted = (0..documents.len()).filter(|&index| !is_listed[index] && is_empty(index)).peekable();

        if let Some(last) = documents.last()
            && (0..documents.len()).all(|index| !is_listed[index] && is_empty(index))
        {
            return self.fill_empty_document(stream, last);
        }
        self.copy_to(self.past_bom(source.span.start));
        let top = tree.children(stream).next();
        match documents.first() {
            None => self.copy_to(source.padded_end),
            Some(first) if top != Some(first.root) && !is_empty(0) => self.copy_to(self.end_of_header(first)),
            Some(_) => {}
        }
        let header_end = self.cursor;
        // A header that a `---` set apart does not become a comment on a new first document.
        let is_set_apart = is_listed.first() == Some(&true)
            && header_end > self.past_bom(source.span.start)
            && tree.text[header_end..].starts_with("---");
        let mut is_first = true;
        let mut next_in_source = Some(0);
        for root in tree.children(stream).map(Some).chain([None]) {
            let index = root.and_then(index_of);
            if let (Some(root), None) = (root, index) {
                self.inserted_document(root, is_first && !is_set_apart);
                (is_first, next_in_source) = (false, None);
                continue;
            }
            let before = std::iter::from_fn(|| unlisted.next_if(|&empty| index.is_none_or(|index| empty < index)));
            for index in before.chain(index) {
                self.parsed_document(
                    &documents[index],
                    header_end,
                    DocumentPosition { is_first, follows_predecessor: next_in_source == Some(index) },
                );
                (is_first, next_in_source) = (false, Some(index + 1));
            }
        }
        self.cursor = source.padded_end;
    }

    /// Writes the new documents of a source that had only empty ones. The first goes at the end of
    /// `last`, below its `---` and its comments.
    fn fill_empty_document(&mut self, stream: NodeId, last: &Document) {
        let tree = self.tree;
        let source = &tree.sources[self.source.0];
        let has_end_marker = last.body.end < source.span.end;
        self.copy_to(if has_end_marker { tree.line_start(last.body.end) } else { source.padded_end });
        for (position, root) in tree.children(stream).enumerate() {
            self.inserted_document(root, position == 0);
        }
    }

    fn past_bom(&self, at: usize) -> usize {
        let span = &self.tree.sources[self.source.0].span;
        if at == span.start { span.end - self.tree.text[span.clone()].trim_start_matches(BOM).len() } else { at }
    }

    /// Returns whether the source still ends with its last parsed document, which may then lack a final
    /// line break as it did before.
    pub(super) fn ends_as_parsed(&self) -> bool {
        let source = &self.tree.sources[self.source.0];
        let last = source.documents.last().map(|document| document.root);
        last.is_none_or(|last| self.tree.is_blank(last) || self.tree.children(source.stream).last() == Some(last))
    }

    /// Returns the end of the file's header: the comments, such as a licence, that a blank line or a
    /// `---` sets apart from the first document. The header stays at the top.
    fn end_of_header(&self, document: &Document) -> usize {
        let mut end = document.span.start;
        let mut at = end;
        for line in self.tree.text[document.span.clone()].split_inclusive('\n') {
            match line.trim_start_matches(BOM).trim_ascii() {
                "" => end = at + line.len(),
                text if text.starts_with('#') => {}
                text => {
                    end = if text.starts_with("---") { at } else { end };
                    break;
                }
            }
            at += line.len();
        }
        end
    }

    fn parsed_document(&mut self, document: &Document, header_end: usize, position: DocumentPosition) {
        let tree = self.tree;
        let source = &tree.sources[self.source.0];
        let has_marker = |document: &Document| document.body.start > document.span.start;
        let start = tree.skip_trivia(document.span.start);
        self.cursor = self.past_bom(document.span.start).max(header_end);
        if position.is_first && !position.follows_predecessor {
            let is_bare_marker = tree.text[self.cursor..tree.line_end(self.cursor)].trim_ascii_end() == "---";
            if is_bare_marker && !source.documents.first().is_some_and(has_marker) && !tree.is_blank(document.root) {
                self.cursor = tree.next_line(self.cursor);
            }
        } else if !position.follows_predecessor && (!has_marker(document) || tree.byte(start) == b'%') {
            self.out.push(if has_marker(document) { "..." } else { "---" });
            self.out.push(self.newline);
        }
        self.node(document.root, NodeRole::Value);
        let end = if document.span.end == source.span.end { source.padded_end } else { document.span.end };
        self.copy_through(document.root, end);
    }

    fn inserted_document(&mut self, root: NodeId, is_first: bool) {
        self.adopt_style_near(self.tree.stream(self.source));
        if !is_first {
            self.out.push("---");
            self.out.push(self.newline);
        }
        if self.tree.node(root).syntax == Syntax::Inserted {
            return self.root_content(root, &self.content(root));
        }
        // A document from another source keeps all but its line breaks.
        for line in self.tree.write_document(root).lines() {
            self.out.push(line);
            self.out.push(self.newline);
        }
    }
}

/// Where a document stands in the output.
#[derive(Clone, Copy)]
struct DocumentPosition {
    is_first: bool,
    /// Whether the document follows the same one as in the source.
    follows_predecessor: bool,
}
