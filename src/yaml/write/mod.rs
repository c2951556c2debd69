//! The writer: one pass over a source, which copies its text and descends only into edited nodes.

mod block;
mod flow;
mod indent;
mod inserted;
mod output;
mod replaced;
mod splice;
mod stream;
mod verify;

use super::node::{Syntax, flag};
use super::read::SCAN_LIMIT;
use super::scalar::{Chomp, Header};
use super::text::CollectionEntry;
use super::{NodeId, SourceId, Tree};
use flow::FlowStyle;
use output::Output;

pub use indent::Indent;

/// How many bytes of a line are searched for its line break. The bound keeps many edits on one line
/// linear.
const LONG_LINE: usize = 4096;

impl Tree {
    /// Returns a source's text with its edits.
    pub fn write(&self, source: SourceId) -> String {
        // Growing by doubling would take twice the room for a large text.
        let length = self.source_text(source).len();
        Writer::new(self, source, Output::with_capacity(length + length / 16 + 64)).source().into_text()
    }

    /// Returns a source's text with its edits, which get this indentation where the text has no example.
    pub(super) fn write_indented(&self, source: SourceId, default_indent: Indent) -> String {
        Writer { default_indent, ..Writer::new(self, source, Output::default()) }.source().into_text()
    }

    /// Returns a source's text with its edits, or `None` if parsing that text would not give the edited values.
    pub fn write_checked(&self, source: SourceId) -> Option<String> {
        self.verified(source, self.write(source))
    }

    /// Passes the text of [`Self::write`] to `sink` in pieces, so that the whole is never in memory.
    pub fn write_to(&self, source: SourceId, sink: &mut dyn FnMut(&str)) {
        let rest = Writer::new(self, source, Output::draining(sink)).source().into_text();
        sink(&rest);
    }

    /// Returns one parsed document with its edits and comments, but without its markers. The text ends
    /// in a line break. Call [`Self::terminate`] on the document's source first.
    pub fn write_document(&self, root: NodeId) -> String {
        let source = self.source_at(self.node(root).start());
        let documents = &self.sources[source.0].documents;
        let end = self.sources[source.0].span.end;
        let Ok(found) = documents.binary_search_by_key(&root, |document| document.root) else { return String::new() };
        let span = &documents[found].span;
        let body = &documents[found].body;
        let mut writer = Writer::new(self, source, Output::default());
        writer.cursor = match self.skip_blanks(body.start) {
            _ if body.start == span.start => body.start,
            rest if rest == self.line_end(rest) => self.next_line(rest),
            rest => rest,
        };
        writer.node(root, NodeRole::Value);
        writer.copy_through(root, if body.end == end { self.sources[source.0].padded_end } else { body.end });
        writer.out.into_text().trim_start_matches('\u{feff}').into()
    }

    /// Returns the line break that a source uses.
    pub fn newline(&self, source: SourceId) -> &'static str {
        self.sources[source.0].newline
    }

    /// Returns whether unindented lines appended to a source's text would be more entries of the mapping
    /// `root`.
    pub fn is_open_ended(&self, source: SourceId, root: NodeId) -> bool {
        let source = &self.sources[source.0];
        let node = self.node(root);
        let is_last = source.documents.last().is_some_and(|last| last.root == root && last.body.end == source.span.end);
        let is_terminated = source.padded_end == source.span.end;
        is_last && is_terminated && node.syntax == Syntax::BlockMap && self.column(node.start()) == 0
    }
}

/// Whether a node is a mapping's key, or any other node.
#[derive(Clone, Copy, PartialEq)]
enum NodeRole {
    Key,
    Value,
}

struct Writer<'t, 'o> {
    tree: &'t Tree,
    source: SourceId,
    out: Output<'o>,
    /// The offset up to which the source has been copied or skipped.
    cursor: usize,
    /// The line break for new lines at the place that is being written.
    newline: &'static str,
    /// The indentation for new collections there, which is found on first use.
    indent: Option<Indent>,
    default_indent: Indent,
    flow: FlowStyle,
    /// The parsed node around which `indent` is searched for.
    near: NodeId,
}

impl<'t, 'o> Writer<'t, 'o> {
    fn new(tree: &'t Tree, source: SourceId, out: Output<'o>) -> Self {
        let parsed = &tree.sources[source.0];
        let cursor = parsed.span.start;
        let newline = parsed.newline;
        let near = parsed.stream;
        let (indent, default_indent, flow) = Default::default();
        Self { tree, source, out, cursor, newline, indent, default_indent, flow, near }
    }

    /// Writes the whole source.
    fn source(mut self) -> Output<'o> {
        let source = &self.tree.sources[self.source.0];
        self.node(source.stream, NodeRole::Value);
        self.copy_to(source.padded_end);
        if source.padded_end > source.span.end && self.ends_as_parsed() {
            self.out.drop_final_break();
        }
        self.out
    }

    fn copy_to(&mut self, end: usize) {
        if end > self.cursor {
            self.out.copy(&self.tree.text[self.cursor..end], self.cursor);
            self.cursor = end;
        }
    }

    fn guard_against_tabs(&mut self) {
        if self.tree.sources[self.source.0].has_tabs {
            self.out.guard_against_tabs();
        }
    }

    /// Makes new lines take their line break and indentation from the text around a parsed node.
    fn adopt_style_near(&mut self, id: NodeId) {
        let rest = &self.tree.text.as_bytes()[self.tree.node(id).start()..];
        self.newline = match memchr::memchr2(b'\r', b'\n', &rest[..rest.len().min(LONG_LINE)]) {
            Some(at) if rest[at] == b'\r' => "\r\n",
            Some(_) => "\n",
            None => self.tree.newline(self.source),
        };
        (self.near, self.indent) = (id, None);
    }

    /// Writes the edits in a parsed node. The cursor starts before the node, and ends past its last
    /// edit.
    fn node(&mut self, id: NodeId, role: NodeRole) {
        let node = self.tree.node(id);
        if !node.has(flag::DIRTY) {
            return;
        }
        // Most dirty nodes are only ancestors of an edit.
        if node.syntax.is_block_collection() && !node.has(flag::EDITED | flag::HAS_TRIVIA) {
            self.children(id);
        } else if role == NodeRole::Key || !self.replace_plain_scalar(id) {
            self.any_node(id, role);
        }
    }

    fn any_node(&mut self, id: NodeId, role: NodeRole) {
        let node = self.tree.node(id);
        let is_outermost_flow = node.syntax.is_flow_collection() && !self.is_in_flow(id);
        if is_outermost_flow {
            self.flow = FlowStyle::of(self.tree, id);
        }
        let is_string_edit = self.tree.edited_embedding(id).is_some();
        let is_emptied =
            node.syntax.is_block_collection() && node.has(flag::REARRANGED) && self.live_entries(id).next().is_none();
        if node.has(flag::REPLACED) || is_string_edit || is_emptied {
            if !self.splice(id) {
                self.rewrite(id, role);
            }
        } else {
            self.head(id);
            match node.syntax {
                _ if !node.has(flag::REARRANGED) => self.children(id),
                Syntax::Stream => self.rearranged_stream(id),
                Syntax::BlockMap | Syntax::BlockList => self.rearranged_block(id),
                _ => self.rearranged_flow(id),
            }
            self.new_comment(id, Side::After);
        }
        if is_outermost_flow {
            self.flow = FlowStyle::default();
        }
    }

    fn is_in_flow(&self, id: NodeId) -> bool {
        !self.tree.is_root(id) && self.tree.node(self.tree.node(id).parent).syntax.is_flow_collection()
    }

    fn children(&mut self, id: NodeId) {
        let tree = self.tree;
        let node = self.tree.node(id);
        let mut at = id.index() + 1;
        let mut count = 0;
        let nodes = &tree.nodes[..node.after(id.index())];
        while node.has(flag::SIMPLE_KEYS)
            && let Some([key, value]) = nodes.get(at..at + 2)
        {
            if key.has(flag::DIRTY) {
                self.node(NodeId::at(at), NodeRole::Key);
            }
            if value.has(flag::DIRTY) {
                self.node(NodeId::at(at + 1), NodeRole::Value);
            }
            at = value.after(at + 1);
        }
        while let Some(child) = nodes.get(at) {
            // Prefetching pays only for the items of a long list.
            if count > SCAN_LIMIT {
                tree.prefetch(NodeId::at(at));
            }
            if child.has(flag::DIRTY) {
                self.node(
                    NodeId::at(at),
                    if node.syntax.is_map() && count % 2 == 0 { NodeRole::Key } else { NodeRole::Value },
                );
            }
            (at, count) = (child.after(at), count + 1);
        }
    }

    fn entry(&mut self, entry: CollectionEntry) {
        if let Some(key) = entry.key {
            self.node(key, NodeRole::Key);
        }
        self.node(entry.value, NodeRole::Value);
    }

    /// Returns the entries that a collection has after its edits.
    fn entries(&self, id: NodeId) -> Vec<CollectionEntry> {
        let mut entries = Vec::with_capacity(8);
        entries.extend(self.live_entries(id));
        entries
    }

    fn live_entries(&self, id: NodeId) -> impl Iterator<Item = CollectionEntry> {
        let all = CollectionEntry::all(self.tree.shape(id) == super::Shape::Map, self.tree.children(id));
        all.filter(|entry| entry.key.is_none_or(|key| !self.tree.node(key).has(flag::REMOVED)))
    }

    /// Writes the edits that come before a node's body: a block scalar's new header, and a comment on
    /// the key's line.
    fn head(&mut self, id: NodeId) {
        let node = self.tree.node(id);
        if node.has(flag::FOLLOWED) {
            let header = Header::read(&self.tree.text.as_bytes()[node.span()]);
            if header.chomp != Chomp::Strip {
                self.copy_to(node.start());
                self.cursor += header.length;
                self.out.push(&self.tree.text[node.start()..self.cursor].replace('+', ""));
                self.out.push("-");
            }
        }
        self.new_comment(id, Side::Before);
    }

    /// Writes the comment that an edit put beside a parsed node, if it belongs on this side of the
    /// node's body.
    fn new_comment(&mut self, id: NodeId, side: Side) {
        let node = self.tree.node(id);
        if !node.has(flag::HAS_TRIVIA) {
            return;
        }
        let comment = self.tree.trivia.get(&id).and_then(|trivia| trivia.beside.as_deref());
        let (Some(comment), Some(place)) = (comment, self.tree.comment_span(id)) else { return };
        let is_before = node.syntax.is_block_scalar() || place.start < node.end();
        if is_before == (side == Side::Before) && place.start >= self.cursor {
            self.copy_to(place.start);
            if place.is_empty() {
                self.out.push(" ");
            }
            self.out.push(comment);
            self.cursor = self.tree.skip_blanks(place.end);
            if node.syntax == Syntax::Plain {
                self.guard_against_tabs();
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Before,
    After,
}
