//! Storage: the texts, their nodes, and the edits laid over them.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::NodeId;
use super::limits::Used;
use super::node::{Node, Props, Syntax, flag};
use super::overlay::Edits;
use super::read::{Indexes, Reached};
use super::value::Trivia;
use super::work::Budget;

/// One text that was parsed: a file, a stream, or a string that holds a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceId(pub(super) usize);

pub(super) struct Source {
    pub span: Range<usize>,
    /// Past a line break that is added where the text ends in none, so that every line has one.
    pub padded_end: usize,
    pub newline: &'static str,
    pub has_tabs: bool,
    pub stream: NodeId,
    pub documents: Vec<Document>,
}

#[derive(Clone, Debug)]
pub(super) struct Document {
    pub root: NodeId,
    /// With its directives, markers and comments. The spans of a source leave no gaps.
    pub span: Range<usize>,
    /// Between its `---` and its `...`.
    pub body: Range<usize>,
}

/// Any number of YAML texts, and the edits made to them.
#[derive(Default)]
pub struct Tree {
    pub(super) text: String,
    pub(super) nodes: Vec<Node>,
    pub(super) sources: Vec<Source>,
    /// By the start of the node that has them.
    pub(super) props: FxHashMap<u32, Props>,
    /// The aliases of each anchored node.
    pub(super) aliases: FxHashMap<NodeId, Vec<NodeId>>,
    /// In order.
    pub(super) json_comments: Vec<Range<usize>>,
    /// Whether any source has a template's action or a `<<`.
    pub(super) has_pitfalls: bool,
    /// An edit by path to an anchored node reaches its aliases too, as [`Self::set`] always does.
    pub edits_reach_aliases: bool,
    /// Whether copied values get an [`Origin`](super::Origin). Those of a scratch tree would point into other texts.
    pub(super) tracks_origins: bool,
    pub(super) used: Used,
    /// The memory that edits and aliases have added.
    pub(super) grown: Cell<usize>,
    pub budget: Budget,
    pub(super) edits: Edits,
    pub(super) trivia: FxHashMap<NodeId, Trivia>,
    /// For each string that was opened: its source, and the node that paths go on from.
    pub(super) embedded: FxHashMap<NodeId, (SourceId, NodeId)>,
    pub(super) indexes: RefCell<Indexes>,
    pub(super) reached: Reached,
}

impl Tree {
    /// An empty tree whose values remember where they were parsed.
    pub fn with_origins() -> Self {
        Self { tracks_origins: true, ..Self::default() }
    }

    /// The list whose items are a source's documents, empty ones included.
    pub fn stream(&self, source: SourceId) -> NodeId {
        self.sources[source.0].stream
    }

    /// The roots of a source's documents, less those that hold only comments.
    pub fn documents(&self, source: SourceId) -> impl Iterator<Item = NodeId> {
        self.all_items(self.stream(source)).into_iter().filter(|&root| !self.is_blank(root))
    }

    /// Keys, values and collections, in all sources.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The size of all sources.
    pub fn byte_count(&self) -> usize {
        self.text.len()
    }

    /// A source as it came in.
    pub fn source_text(&self, source: SourceId) -> &str {
        &self.text[self.sources[source.0].span.clone()]
    }

    /// Whether all the node's content comes from an edit.
    pub fn is_replaced(&self, id: NodeId) -> bool {
        self.node(id).has(flag::REPLACED)
    }

    /// Whether an edit touched the node or anything in it.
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

    pub(super) fn props(&self, id: NodeId) -> Option<&Props> {
        let node = self.node(id);
        if node.has(flag::PROPS) { self.props.get(&node.start) } else { None }
    }

    /// The node, then each that holds it, on through the strings that embed it.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| Some(self.node(id).parent).filter(|&p| p != NodeId::NONE))
    }

    pub(super) fn is_root(&self, id: NodeId) -> bool {
        let parent = self.node(id).parent;
        parent == NodeId::NONE || self.node(parent).syntax == Syntax::Stream
    }

    pub(super) fn source_at(&self, offset: usize) -> SourceId {
        SourceId(self.sources.partition_point(|source| source.span.start <= offset).saturating_sub(1))
    }
}
