//! The unit of the flat tree. Parsed nodes lie in document order, each collection before its
//! children, and a mapping's children alternate between key and value.

use std::ops::Range;

/// Names a place in a [`Tree`](super::Tree). It stays valid when the value there is replaced.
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

    /// For carrying a node through an interface that only has numbers, such as serde's.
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
    /// The documents of one source.
    Stream,
    /// Made by an edit, so it has no span.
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

    /// Whether [`Node::link`] says something of the source.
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

pub(super) mod flag {
    /// Has an anchor or a tag.
    pub const PROPS: u16 = 1;
    /// A scalar whose text differs from its spelling: it has escapes or several lines.
    pub const ENCODED: u16 = 1 << 1;
    /// A mapping that was parsed with a `<<` entry.
    pub const MERGES: u16 = 1 << 2;
    /// A block scalar whose last line ends the source with no line break.
    pub const UNTERMINATED: u16 = 1 << 3;
    /// Aliases refer to it.
    pub const SHARED: u16 = 1 << 4;
    /// It, or something in it, was edited.
    pub const DIRTY: u16 = 1 << 5;
    /// Its content is all new.
    pub const REPLACED: u16 = 1 << 6;
    /// A collection that gained, lost or moved children.
    pub const REARRANGED: u16 = 1 << 7;
    /// The key of a removed entry.
    pub const REMOVED: u16 = 1 << 8;
    /// The key of an entry that is written, but that readers do not see.
    pub const HIDDEN: u16 = 1 << 9;
    /// An edit gave it comments or a tag.
    pub const NOTED: u16 = 1 << 10;
    /// A string that was parsed as a document.
    pub const HOST: u16 = 1 << 11;
    /// An [`UNTERMINATED`] scalar that no longer ends its source.
    pub const FOLLOWED: u16 = 1 << 12;
    /// A mapping that was parsed with few keys, all bare words, and no two the same.
    pub const SIMPLE_KEYS: u16 = 1 << 13;
    /// `{{ ... }}`: a template's action.
    pub const ACTION: u16 = 1 << 14;
    /// A value whose entry was moved to after its mapping's `<<`.
    pub const MOVED: u16 = 1 << 15;

    pub const EDITED: u16 = REPLACED | REARRANGED;
    /// The flags that describe the source text.
    pub const AS_PARSED: u16 = PROPS | ENCODED | MERGES | UNTERMINATED | HIDDEN | SIMPLE_KEYS | ACTION;
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// The span leaves out the node's own anchor and tag, and its last line break.
    pub start: u32,
    pub end: u32,
    pub parent: NodeId,
    /// A collection: the index past its last descendant. An alias: its target.
    /// A block scalar: the indentation of its content. Any other: the number of its edit, or 0.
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

    pub fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    /// A value that is not written at all, as in `key:`.
    pub fn is_blank(&self) -> bool {
        self.syntax == Syntax::Plain && self.start == self.end
    }

    /// The index past this node's last descendant, given its own.
    pub fn after(&self, index: usize) -> usize {
        if self.syntax.has_children() { self.link as usize } else { index + 1 }
    }
}

/// A node's anchor and tag, each with its `&` or `!`. An empty range stands for none.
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

    /// Both sets as one, unless that makes two anchors or two tags.
    pub fn join(&self, other: &Self) -> Option<Self> {
        let pick = |a: &Range<usize>, b: &Range<usize>| match (a.is_empty(), b.is_empty()) {
            (false, false) => None,
            (true, _) => Some(b.clone()),
            (_, true) => Some(a.clone()),
        };
        Some(Self { anchor: pick(&self.anchor, &other.anchor)?, tag: pick(&self.tag, &other.tag)? })
    }
}
