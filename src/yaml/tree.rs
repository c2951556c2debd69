//! Storage: the texts, their nodes, and the edits laid over them.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lookup::Indexes;
use super::node::{Node, NodeId, Props, Syntax, flag};
use super::node_map::NodeMap;
use super::read_ahead::Reached;
use super::value::Notes;
use super::{Error, MAX_INPUT, Position, Scalar, Style, SyntaxError, parse};

/// What edits and aliases may add, in bytes of memory, before any input is counted.
const BASE_GROWTH: usize = 128 << 20;
/// What they may add for each byte of input.
const GROWTH_PER_BYTE: usize = 64;
/// The memory that a new node takes, apart from its text.
pub(super) const NODE_COST: usize = 160;
/// The most mappings that one may merge, at any remove.
const MAX_MERGED: usize = 256;
/// Offsets are 32 bits wide.
const MAX_TEXT: usize = u32::MAX as usize - 2;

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

/// The content of an edited node.
#[derive(Debug)]
pub(super) enum Edit {
    Scalar(Scalar, Style),
    /// Keys and values alternate in a mapping's children, and removed entries stay, flagged.
    Collection {
        children: VecDeque<NodeId>,
        map: bool,
        flow: bool,
    },
}

/// Any number of YAML texts, and the edits made to them.
pub struct Tree {
    pub(super) text: String,
    pub(super) nodes: Vec<Node>,
    pub(super) sources: Vec<Source>,
    /// By the start of the node that has them.
    pub(super) props: FxHashMap<u32, Props>,
    /// The aliases of each anchored node.
    pub(super) aliases: FxHashMap<NodeId, Vec<NodeId>>,
    pub(super) edits: NodeMap<Edit>,
    pub(super) notes: FxHashMap<NodeId, Notes>,
    /// For each string that was opened: its source, and the node that paths go on from.
    pub(super) embedded: FxHashMap<NodeId, (SourceId, NodeId)>,
    pub(super) indexes: RefCell<Indexes>,
    pub(super) reached: Reached,
    allowance: Cell<usize>,
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            text: String::new(),
            nodes: Vec::new(),
            sources: Vec::new(),
            props: FxHashMap::default(),
            aliases: FxHashMap::default(),
            edits: NodeMap::default(),
            notes: FxHashMap::default(),
            embedded: FxHashMap::default(),
            indexes: RefCell::default(),
            reached: Reached::default(),
            allowance: Cell::new(BASE_GROWTH),
        }
    }
}

impl Tree {
    /// Adds a text of any number of documents.
    pub fn parse(&mut self, text: String) -> Result<SourceId, SyntaxError> {
        self.allowance.set(self.allowance.get().saturating_add(text.len().saturating_mul(GROWTH_PER_BYTE)));
        self.add_source(text, NodeId::NONE)
    }

    pub(super) fn add_source(&mut self, text: String, host: NodeId) -> Result<SourceId, SyntaxError> {
        if text.len() > MAX_INPUT || self.text.len() + text.len() > MAX_TEXT {
            let message = format!("the input is larger than the limit of {} MiB", MAX_INPUT >> 20);
            return Err(SyntaxError { message, position: Position::in_text("", 0) });
        }
        let span = self.text.len()..self.text.len() + text.len();
        let first_break = text.find('\n').unwrap_or(0);
        let newline = if text[..first_break].ends_with('\r') { "\r\n" } else { "\n" };
        if self.text.is_empty() {
            self.text = text;
        } else {
            self.text.push_str(&text);
        }
        let stream = NodeId::at(self.nodes.len());
        match parse::parse(&self.text, span.start, host, &mut self.nodes, &mut self.props) {
            Ok(parsed) => {
                let (has_aliases, has_tabs) = (!parsed.aliases.is_empty(), parsed.has_tabs);
                self.indexes.get_mut().items.extend(parsed.long_lists);
                for alias in parsed.aliases {
                    let target = NodeId(self.node(alias).link);
                    self.set_flag(target, flag::SHARED);
                    self.aliases.entry(target).or_default().push(alias);
                }
                if !span.is_empty() && !self.text.ends_with('\n') {
                    self.text.push_str(newline);
                }
                let padded_end = self.text.len();
                self.sources.push(Source { span, padded_end, newline, has_tabs, stream, documents: parsed.documents });
                let source = SourceId(self.sources.len() - 1);
                let checked = if has_aliases { self.check_merges(source) } else { Ok(()) };
                checked.map(|()| source).inspect_err(|_| self.drop_last_source())
            }
            Err(fault) => {
                let position = Position::in_text(&self.text[span.clone()], fault.at - span.start);
                self.nodes.truncate(stream.index());
                self.text.truncate(span.start);
                Err(SyntaxError { message: fault.message, position })
            }
        }
    }

    /// Each lookup goes through all that a mapping merges, so a long chain would take quadratic time.
    fn check_merges(&self, source: SourceId) -> Result<(), SyntaxError> {
        let mut nodes = (self.stream(source).index()..self.nodes.len()).map(NodeId::at);
        let Some(map) = nodes.find(|&id| self.merged_maps_within(id, MAX_MERGED).is_none()) else { return Ok(()) };
        let offset = self.node(map).start() - self.sources[source.0].span.start;
        let message = format!("the merge keys here go past the limit of {MAX_MERGED} mappings");
        Err(SyntaxError { message, position: Position::in_text(self.source_text(source), offset) })
    }

    /// Frees the latest source, which nothing may refer to.
    pub(super) fn drop_last_source(&mut self) {
        let Some(source) = self.sources.pop() else { return };
        for id in (source.stream.index()..self.nodes.len()).map(NodeId::at) {
            self.aliases.remove(&id);
            self.indexes.get_mut().forget(id);
        }
        self.nodes.truncate(source.stream.index());
        self.text.truncate(source.span.start);
    }

    /// The list whose items are a source's documents, empty ones included.
    pub fn stream(&self, source: SourceId) -> NodeId {
        self.sources[source.0].stream
    }

    /// The roots of a source's documents, less those that hold only comments.
    pub fn documents(&self, source: SourceId) -> impl Iterator<Item = NodeId> {
        self.items(self.stream(source)).filter(|&root| !self.is_blank(root))
    }

    /// A source as it came in.
    pub fn source_text(&self, source: SourceId) -> &str {
        &self.text[self.sources[source.0].span.clone()]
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

    #[inline]
    pub(super) fn edit(&self, id: NodeId) -> Option<&Edit> {
        if self.node(id).has(flag::EDITED) { self.edits.get(id) } else { None }
    }

    pub(super) fn props(&self, id: NodeId) -> Option<&Props> {
        let node = self.node(id);
        if node.has(flag::PROPS) { self.props.get(&node.start) } else { None }
    }

    /// The node, then each that holds it, on through the strings that embed it.
    pub(super) fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| Some(self.node(id).parent).filter(|&p| p != NodeId::NONE))
    }

    pub(super) fn is_root(&self, id: NodeId) -> bool {
        let parent = self.node(id).parent;
        parent == NodeId::NONE || self.node(parent).syntax == Syntax::Stream
    }

    pub(super) fn source_at(&self, offset: usize) -> SourceId {
        SourceId(self.sources.partition_point(|source| source.span.start <= offset).saturating_sub(1))
    }

    /// Counts memory that is about to be used against the growth limit.
    pub fn spend(&self, bytes: usize) -> Result<(), Error> {
        let left = self.allowance.get().checked_sub(bytes).ok_or(Error::TooMuchGrowth)?;
        self.allowance.set(left);
        Ok(())
    }
}
