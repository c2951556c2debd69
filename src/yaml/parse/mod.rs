//! The parser: one pass from text to nodes. It reads YAML 1.2, and also what go-yaml accepts beyond
//! that: flow collections and quoted scalars at any indentation, `#` with no space before it, `[-]` and
//! `\'`.

mod block;
mod block_scalar;
mod cursor;
mod fast_path;
mod flow;
mod keys;
mod props;
mod scalar;
mod stream;

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::{MAX_MARKS, MAX_NODES, Used};
use super::node::{Node, Props, Syntax, flag};
use super::tree::Document;
use super::{Error, MAX_DEPTH, NodeId};
use cursor::Cursor;

pub use cursor::starts_with_marker;

/// A syntax error or a passed limit, at a byte offset.
pub(super) struct Fault {
    pub at: usize,
    pub message: String,
    pub limit: Option<Error>,
}

impl Fault {
    #[cold]
    pub fn full(at: usize, limit: Error) -> Self {
        Self { at, message: limit.to_string(), limit: Some(limit) }
    }
}

type Result<T> = std::result::Result<T, Box<Fault>>;

#[cold]
fn fault<T>(at: usize, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Fault { at, message: message.into(), limit: None }))
}

/// What the parser learned about a text, apart from its nodes.
pub(super) struct Parsed {
    pub documents: Vec<Document>,
    pub aliases: Vec<NodeId>,
    /// Each long list with its items, which would otherwise take a pass over the list to find.
    pub long_lists: Vec<(NodeId, Vec<NodeId>)>,
    pub has_tabs: bool,
    pub has_pitfalls: bool,
    pub used: Used,
}

/// Parses `text` from `start` on, and appends to `nodes` and `props`. `host` is the string node that
/// holds the text, if it is embedded.
pub(super) fn parse(
    text: &str,
    start: usize,
    host: NodeId,
    nodes: &mut Vec<Node>,
    props: &mut FxHashMap<u32, Props>,
    used: Used,
) -> Result<Parsed> {
    let has_tabs = check_characters(text.as_bytes(), start)?;
    let mut parser = Parser {
        at: Cursor::new(text, start),
        nodes: std::mem::take(nodes),
        props,
        anchors: FxHashMap::default(),
        /// Each anchor's name with the node that it named before, so that [`Self::go_back`] can restore
        /// that.
        shadowed: Vec::new(),
        aliases: Vec::new(),
        /// The items so far of the block lists that are being parsed.
        open_items: Vec::new(),
        long_lists: Vec::new(),
        tag_handles: FxHashSet::default(),
        /// The offsets of flow items that proved to be keys. Without this memory, nested keys take
        /// exponential time.
        pair_starts: FxHashSet::default(),
        /// The end of the latest complete node.
        last_end: start,
        depth: 0,
        has_pitfalls: false,
        used,
    };
    let documents = parser.stream(start, host);
    let Parser { nodes: all, aliases, long_lists, has_pitfalls, used, .. } = parser;
    *nodes = all;
    Ok(Parsed { documents: documents?, aliases, long_lists, has_tabs, has_pitfalls, used })
}

/// Refuses control characters, which lets the rest of the parser use NUL for the end. Returns whether
/// the text has tabs.
fn check_characters(bytes: &[u8], start: usize) -> Result<bool> {
    const CHUNK: usize = 256;
    let suspect = |byte: u8| (byte < b' ') & (byte != b'\n');
    let mut has_tabs = false;
    for (number, chunk) in bytes[start..].chunks(CHUNK).enumerate() {
        // With no early exit, this loop is vectorised.
        if chunk.iter().fold(0, |seen, &byte| seen | u8::from(suspect(byte))) == 0 {
            continue;
        }
        let first = start + number * CHUNK;
        for at in (first..first + chunk.len()).filter(|&at| suspect(bytes[at])) {
            match (bytes[at], bytes.get(at + 1)) {
                (b'\t', _) => has_tabs = true,
                (b'\r', Some(b'\n')) => {}
                (b'\r', _) => {
                    return fault(at, "a line ends in a carriage return alone; save the file with LF or CRLF");
                }
                (0, _) => return fault(at, "a NUL byte is not allowed in YAML; save the file as UTF-8"),
                (byte, _) => return fault(at, format!("the control character U+{byte:04X} is not allowed in YAML")),
            }
        }
    }
    Ok(has_tabs)
}

struct Parser<'t> {
    at: Cursor<'t>,
    nodes: Vec<Node>,
    props: &'t mut FxHashMap<u32, Props>,
    anchors: FxHashMap<&'t str, NodeId>,
    /// What each anchor's name meant before it, for going back.
    shadowed: Vec<(&'t str, Option<NodeId>)>,
    aliases: Vec<NodeId>,
    /// The items so far of the block lists that are being read.
    open_items: Vec<NodeId>,
    long_lists: Vec<(NodeId, Vec<NodeId>)>,
    tag_handles: FxHashSet<&'t str>,
    /// Flow entries that turned out to be keys. Without this, nested ones take exponential time.
    pair_starts: FxHashSet<usize>,
    /// Where the latest complete node ends.
    last_end: usize,
    depth: usize,
    has_pitfalls: bool,
    used: Used,
}

/// A parser state to backtrack to. A mapping's node comes before its first key, but only the `:` after
/// that key shows that there is a mapping.
struct Checkpoint<'t> {
    at: Cursor<'t>,
    nodes: usize,
    shadowed: usize,
    aliases: usize,
}

impl<'t> Parser<'t> {
    fn checkpoint(&self) -> Checkpoint<'t> {
        Checkpoint { at: self.at, nodes: self.nodes.len(), shadowed: self.shadowed.len(), aliases: self.aliases.len() }
    }

    fn go_back(&mut self, to: &Checkpoint<'t>) {
        self.at = to.at;
        self.nodes.truncate(to.nodes);
        self.aliases.truncate(to.aliases);
        for (name, earlier) in self.shadowed.drain(to.shadowed..).rev() {
            match earlier {
                Some(id) => self.anchors.insert(name, id),
                None => self.anchors.remove(name),
            };
        }
    }

    #[inline(always)]
    fn push(&mut self, mut node: Node, props: &Props) -> NodeId {
        let id = NodeId::at(self.nodes.len());
        if !props.is_empty() {
            node.flags |= flag::PROPS;
            self.record_props(id, node.start, props);
        }
        self.last_end = node.end();
        self.nodes.push(node);
        id
    }

    /// Fails if the tree has too many nodes. Every loop over entries calls it, so no input gets far past
    /// the limit.
    #[inline(always)]
    fn check_room(&self) -> Result<()> {
        if self.nodes.len() > MAX_NODES { self.full(Error::TooManyNodes) } else { Ok(()) }
    }

    /// Counts an anchor, a tag or a merge key against their limit.
    fn count_mark(&mut self) -> Result<()> {
        self.used.marks += 1;
        if self.used.marks > MAX_MARKS { self.full(Error::TooManyAnchors) } else { Ok(()) }
    }

    #[cold]
    fn full<T>(&self, limit: Error) -> Result<T> {
        Err(Box::new(Fault::full(self.at.pos, limit)))
    }

    /// Adds the node for a value that is not written. It lies after the value's anchor or tag, or else
    /// at `at`.
    fn blank(&mut self, parent: NodeId, at: usize, props: &Props) {
        let at = at.max(props.end());
        self.push(Node::new(Syntax::Plain, at..at, parent), props);
    }

    /// Adds the node for a collection, whose children follow until [`Self::close`].
    #[inline(always)]
    fn open(&mut self, syntax: Syntax, parent: NodeId, props: &Props) -> Result<NodeId> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return fault(self.at.pos, Error::TooDeep.to_string());
        }
        Ok(self.push(Node::new(syntax, self.at.pos..self.at.pos, parent), props))
    }

    fn close(&mut self, id: NodeId) {
        self.depth -= 1;
        let after = self.nodes.len() as u32;
        let node = &mut self.nodes[id.index()];
        (node.end, node.link) = (self.last_end as u32, after);
    }

    /// Flags `map` as merging if the key that was just parsed is `<<`.
    fn note_merge_key(&mut self, map: NodeId) -> Result<()> {
        let is_merge = |key: &Node| {
            key.parent == map && key.syntax == Syntax::Plain && self.at.text.as_bytes()[key.span()] == *b"<<"
        };
        if !self.nodes.last().is_some_and(is_merge) {
            return Ok(());
        }
        self.nodes[map.index()].flags |= flag::MERGES;
        self.has_pitfalls = true;
        self.count_mark()
    }

    /// Parses a plain or quoted scalar, an alias or a flow collection.
    #[inline]
    fn inline_node(&mut self, parent: NodeId, props: &Props, context: scalar::Context) -> Result<()> {
        match self.at.peek() {
            b'"' | b'\'' => self.quoted(parent, props),
            b'[' | b'{' => self.flow_collection(parent, props),
            b'*' => self.alias(parent, props),
            _ => self.plain(parent, props, context),
        }
    }
}
