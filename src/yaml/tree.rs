//! The storage of the layer: the parsed texts, their nodes, and the edits made to them.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::NodeId;
use super::limits::Usage;
use super::node::{Node, Props, Syntax, flag};
use super::overlay::Edits;
use super::read::{Indexes, PrefetchProgress};
use super::value::Trivia;
use super::work::Budget;

/// Identifies one parsed text: a file, a stream, or a string that holds a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceId(pub(super) usize);

/// One parsed text. All its offsets point into [`Tree::text`].
pub(super) struct Source {
    pub span: Range<usize>,
    /// The end of the text, including the line break that is appended if the text ends in none.
    pub padded_end: usize,
    /// The line break that the text's first line ends in.
    pub newline: &'static str,
    pub has_tabs: bool,
    /// The list node whose items are the text's documents.
    pub stream: NodeId,
    pub documents: Vec<Document>,
}

/// One document of a [`Source`].
#[derive(Clone, Debug)]
pub(super) struct Document {
    pub root: NodeId,
    /// The document's text with its directives, markers and comments. A source's documents leave no
    /// gaps.
    pub span: Range<usize>,
    /// The text between the document's `---` and its `...`.
    pub body: Range<usize>,
}

/// Any number of YAML texts, and the edits made to them.
#[derive(Default)]
pub struct Tree {
    /// The texts of all sources, end to end.
    pub(super) text: String,
    pub(super) nodes: Vec<Node>,
    pub(super) sources: Vec<Source>,
    /// The anchors and tags, keyed by the start offset of the node that has them.
    pub(super) props: FxHashMap<u32, Props>,
    /// The aliases of each anchored node.
    pub(super) aliases: FxHashMap<NodeId, Vec<NodeId>>,
    /// The spans of all `//` and `/* */` comments in JSON texts, in ascending order.
    pub(super) json_comments: Vec<Range<usize>>,
    /// Whether any source has a `{{ template }}` or a `<<`, around which edits need extra checks.
    pub(super) needs_edit_checks: bool,
    /// Whether an edit by path to an anchored node changes its aliases too, as [`Self::set`] always
    /// does.
    pub edits_reach_aliases: bool,
    /// The position at which the [`Origin`](super::Origin)s of copied values start. A scratch tree has none, because its
    /// offsets mean nothing in the run's tree.
    pub(super) first_origin: Option<usize>,
    pub(super) used: Usage,
    /// The bytes of memory that edits and expanded aliases have added.
    pub(super) grown: Cell<usize>,
    pub budget: Budget,
    pub(super) edits: Edits,
    /// The comments and tags that edits have given to nodes.
    pub(super) trivia: FxHashMap<NodeId, Trivia>,
    /// The values whose entries do not own the comment lines around them.
    pub(super) detached: Vec<NodeId>,
    /// For each string that was parsed as a document: its source, and the root at which paths continue.
    pub(super) embedded: FxHashMap<NodeId, (SourceId, NodeId)>,
    pub(super) indexes: RefCell<Indexes>,
    pub(super) prefetched: PrefetchProgress,
}

impl Tree {
    /// Returns an empty tree whose values remember where they were parsed.
    pub fn with_origins() -> Self {
        Self::with_origins_from(0)
    }

    /// An empty tree for one of several texts, whose origins start at `position` among them all.
    pub fn with_origins_from(position: usize) -> Self {
        Self { first_origin: Some(position), ..Self::default() }
    }

    /// Returns the list node whose items are a source's documents, empty ones included.
    pub fn stream(&self, source: SourceId) -> NodeId {
        self.sources[source.0].stream
    }

    /// Returns the roots of a source's documents, leaving out those that hold only comments.
    pub fn documents(&self, source: SourceId) -> impl Iterator<Item = NodeId> {
        self.all_items(self.stream(source)).into_iter().filter(|&root| !self.is_blank(root))
    }

    /// Returns the number of keys, values and collections in all sources.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Returns the total size of all sources.
    pub fn byte_count(&self) -> usize {
        self.text.len()
    }

    /// Returns a source's text as it was parsed, without edits.
    pub fn source_text(&self, source: SourceId) -> &str {
        &self.text[self.sources[source.0].span.clone()]
    }

    /// Returns whether an edit has replaced the node's whole content.
    pub fn is_replaced(&self, id: NodeId) -> bool {
        self.node(id).has(flag::REPLACED)
    }

    /// Returns whether an edit touched the node or anything in it.
    pub fn is_edited(&self, id: NodeId) -> bool {
        self.node(id).has(flag::DIRTY)
    }

    #[inline]
    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub(super) fn set_flag(&mut self, id: NodeId, flags: u16) {
        self.nodes[id.index()].flags |= flags;
    }

    pub(super) fn clear_flag(&mut self, id: NodeId, flags: u16) {
        self.nodes[id.index()].flags &= !flags;
    }

    /// Returns the spans of the anchor and the tag that a node was parsed with.
    pub(super) fn props(&self, id: NodeId) -> Option<&Props> {
        let node = self.node(id);
        if node.has(flag::PROPS) { self.props.get(&node.start) } else { None }
    }

    /// Returns the node, then its parent, and so on. From an embedded document, it continues with the
    /// string that holds the document.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| Some(self.node(id).parent).filter(|&p| p != NodeId::NONE))
    }

    /// Returns whether the node is the top of a document, or the stream of an outermost source.
    pub(super) fn is_root(&self, id: NodeId) -> bool {
        let parent = self.node(id).parent;
        parent == NodeId::NONE || self.node(parent).syntax == Syntax::Stream
    }

    /// Returns the source that an offset in [`Self::text`] lies in.
    pub(super) fn source_at(&self, offset: usize) -> SourceId {
        SourceId(self.sources.partition_point(|source| source.span.start <= offset).saturating_sub(1))
    }
}
