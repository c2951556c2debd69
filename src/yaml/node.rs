//! The nodes of the flat tree. Parsed nodes lie in document order, each collection before its children,
//! and a mapping's children alternate between key and value.

use std::ops::Range;

/// Identifies a node of a [`Tree`](super::Tree). It stays valid when the node's value is replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub(super) u32);

impl NodeId {
    pub(super) const NONE: Self = Self(u32::MAX);

    pub(super) fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    /// Returns the id as a number, for an interface that carries only numbers, such as serde's.
    pub fn to_bits(self) -> u32 {
        self.0
    }

    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

/// How a node is spelled in its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    Plain,
    Single,
    Double,
    Literal,
    Folded,
    Alias,
    BlockMap,
    BlockList,
    FlowMap,
    /// The braceless mapping in `[a: b]`.
    FlowPair,
    FlowList,
    /// The list of one source's documents.
    Stream,
    /// A node that an edit made, and that therefore has no span.
    Inserted,
}

impl Syntax {
    pub fn is_block_scalar(self) -> bool {
        matches!(self, Self::Literal | Self::Folded)
    }

    pub fn is_block_collection(self) -> bool {
        matches!(self, Self::BlockMap | Self::BlockList)
    }

    pub fn is_flow_collection(self) -> bool {
        matches!(self, Self::FlowMap | Self::FlowPair | Self::FlowList)
    }

    pub fn is_map(self) -> bool {
        matches!(self, Self::BlockMap | Self::FlowMap | Self::FlowPair)
    }

    /// Returns whether the parser uses [`Node::link`] for this syntax. If not, the field is free to
    /// number an edit.
    pub fn needs_link(self) -> bool {
        !matches!(self, Self::Plain | Self::Single | Self::Double | Self::Inserted)
    }

    pub fn has_children(self) -> bool {
        matches!(
            self,
            Self::BlockMap | Self::BlockList | Self::FlowMap | Self::FlowPair | Self::FlowList | Self::Stream
        )
    }
}

/// The bits of [`Node::flags`].
pub(super) mod flag {
    /// The node has an anchor or a tag.
    pub const PROPS: u16 = 1;
    /// The scalar's text differs from its spelling, because it has escapes or several lines.
    pub const ENCODED: u16 = 1 << 1;
    /// The mapping was parsed with a `<<` entry.
    pub const MERGES: u16 = 1 << 2;
    /// The block scalar's last line ends the source with no line break.
    pub const UNTERMINATED: u16 = 1 << 3;
    /// Aliases refer to the node.
    pub const SHARED: u16 = 1 << 4;
    /// The node, or something in it, was edited.
    pub const DIRTY: u16 = 1 << 5;
    /// An edit replaced the node's whole content.
    pub const REPLACED: u16 = 1 << 6;
    /// The collection gained, lost or moved children.
    pub const REARRANGED: u16 = 1 << 7;
    /// The node is the key of a removed entry.
    pub const REMOVED: u16 = 1 << 8;
    /// The node is the key of an entry that is written, but that lookups do not see.
    pub const HIDDEN: u16 = 1 << 9;
    /// An edit gave the node comments or a tag, which are in `Tree::trivia`.
    pub const HAS_TRIVIA: u16 = 1 << 10;
    /// The node is a string that was parsed as a document.
    pub const HOST: u16 = 1 << 11;
    /// The node is an [`UNTERMINATED`] scalar after which more text will be written.
    pub const FOLLOWED: u16 = 1 << 12;
    /// The mapping was parsed with few keys, all unquoted words, and no two the same.
    pub const SIMPLE_KEYS: u16 = 1 << 13;
    /// The mapping is really a template's action, `{{ ... }}`.
    pub const ACTION: u16 = 1 << 14;
    /// The value's entry was moved below its mapping's `<<`.
    pub const MOVED: u16 = 1 << 15;

    /// The node's content is in the overlay of edits.
    pub const EDITED: u16 = REPLACED | REARRANGED;
    /// The flags that describe the source text and not an edit.
    pub const AS_PARSED: u16 = PROPS | ENCODED | MERGES | UNTERMINATED | HIDDEN | SIMPLE_KEYS | ACTION;
}

/// A key, a value or a collection, as a span of the tree's text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// The start of the span, which leaves out the node's own anchor and tag, and its last line break.
    pub start: u32,
    pub end: u32,
    pub parent: NodeId,
    /// A number whose meaning depends on the syntax:
    ///
    /// - for a collection, the index past its last descendant;
    /// - for an alias, the index of its target;
    /// - for a block scalar, the indentation of its content;
    /// - for any other node, the number of its edit in the overlay, or 0.
    pub link: u32,
    pub flags: u16,
    pub syntax: Syntax,
}

impl Node {
    pub fn new(syntax: Syntax, span: Range<usize>, parent: NodeId) -> Self {
        Self { start: span.start as u32, end: span.end as u32, parent, link: 0, flags: 0, syntax }
    }

    pub fn start(&self) -> usize {
        self.start as usize
    }

    pub fn end(&self) -> usize {
        self.end as usize
    }

    pub fn span(&self) -> Range<usize> {
        self.start()..self.end()
    }

    /// Returns whether any of the `flags` is set.
    pub fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    /// Returns whether nothing is written for the value, as in `key:`.
    pub fn is_blank(&self) -> bool {
        self.syntax == Syntax::Plain && self.start == self.end
    }

    /// Returns the index past this node's last descendant, given the node's own index.
    pub fn after(&self, index: usize) -> usize {
        if self.syntax.has_children() { self.link as usize } else { index + 1 }
    }
}

/// The spans of a node's anchor and tag, each with its `&` or `!`. An empty range stands for none.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Props {
    pub anchor: Range<usize>,
    pub tag: Range<usize>,
}

impl Props {
    pub const NONE: Self = Self { anchor: 0..0, tag: 0..0 };

    pub fn is_empty(&self) -> bool {
        self.anchor.is_empty() && self.tag.is_empty()
    }

    pub fn start(&self) -> usize {
        [&self.anchor, &self.tag].into_iter().filter(|r| !r.is_empty()).map(|r| r.start).min().unwrap_or(0)
    }

    pub fn end(&self) -> usize {
        self.anchor.end.max(self.tag.end)
    }

    /// Combines two sets of properties, or returns `None` if that makes two anchors or two tags.
    pub fn join(&self, other: &Self) -> Option<Self> {
        let pick = |a: &Range<usize>, b: &Range<usize>| match (a.is_empty(), b.is_empty()) {
            (false, false) => None,
            (true, _) => Some(b.clone()),
            (_, true) => Some(a.clone()),
        };
        Some(Self { anchor: pick(&self.anchor, &other.anchor)?, tag: pick(&self.tag, &other.tag)? })
    }
}
