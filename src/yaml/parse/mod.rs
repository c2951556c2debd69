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

use super::limits::{MAX_NODES, MAX_PROPERTIES, Usage};
use super::node::{Node, Props, Syntax, flag};
use super::tree::Document;
use super::{Error, MAX_DEPTH, NodeId};
use cursor::Cursor;

pub use cursor::starts_with_marker;

/// A syntax error or a passed limit, at a byte offset.
pub(super) struct ParseError {
    pub at: usize,
    pub message: String,
    pub limit: Option<Error>,
}

impl ParseError {
    #[cold]
    pub fn limit_exceeded(at: usize, limit: Error) -> Self {
        Self { at, message: limit.to_string(), limit: Some(limit) }
    }
}

type Result<T> = std::result::Result<T, Box<ParseError>>;

#[cold]
fn error_at<T>(at: usize, message: impl Into<String>) -> Result<T> {
    Err(Box::new(ParseError { at, message: message.into(), limit: None }))
}

/// What the parser learned about a text, apart from its nodes.
pub(super) struct Parsed {
    pub documents: Vec<Document>,
    pub aliases: Vec<NodeId>,
    /// Each long list with its items, which would otherwise take a pass over the list to find.
    pub long_lists: Vec<(NodeId, Vec<NodeId>)>,
    pub has_tabs: bool,
    pub needs_edit_checks: bool,
    pub used: Usage,
}

/// Parses `text` from `start` on, and appends to `nodes` and `props`. `host` is the string node that
/// holds the text, if it is embedded.
pub(super) fn parse(
    text: &str,
    start: usize,
    host: NodeId,
    nodes: &mut Vec<Node>,
    props: &mut FxHashMap<u32, Props>,
    used: Usage,
) -> Result<Parsed> {
    let has_tabs = check_characters(text.as_bytes(), start)?;
    let mut parser = Parser {
        cursor: Cursor::new(text, start),
        nodes: std::mem::take(nodes),
        props,
        anchors: FxHashMap::default(),
        shadowed: Vec::new(),
        aliases: Vec::new(),
        open_items: Vec::new(),
        long_lists: Vec::new(),
        tag_handles: FxHashSet::default(),
        pair_starts: FxHashSet::default(),
        last_end: start,
        depth: 0,
        needs_edit_checks: false,
        used,
    };
    let documents = parser.stream(start, host);
    let Parser { nodes: all, aliases, long_lists, needs_edit_checks, used, .. } = parser;
    *nodes = all;
    Ok(Parsed { documents: documents?, aliases, long_lists, has_tabs, needs_edit_checks, used })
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
                    return error_at(at, "a line ends in a carriage return alone; save the file with LF or CRLF");
                }
                (0, _) => return error_at(at, "a NUL byte is not allowed in YAML; save the file as UTF-8"),
                (byte, _) => return error_at(at, format!("the control character U+{byte:04X} is not allowed in YAML")),
            }
        }
    }
    Ok(has_tabs)
}

struct Parser<'t> {
    cursor: Cursor<'t>,
    nodes: Vec<Node>,
    props: &'t mut FxHashMap<u32, Props>,
    anchors: FxHashMap<&'t str, NodeId>,
    /// Each anchor's name with the node that it named before, which [`Self::backtrack`] restores.
    shadowed: Vec<(&'t str, Option<NodeId>)>,
    aliases: Vec<NodeId>,
    /// The items so far of the block lists that are being parsed.
    open_items: Vec<NodeId>,
    long_lists: Vec<(NodeId, Vec<NodeId>)>,
    tag_handles: FxHashSet<&'t str>,
    /// The offsets of flow items that proved to be keys. Without them, nested keys take exponential time.
    pair_starts: FxHashSet<usize>,
    /// The end of the latest complete node.
    last_end: usize,
    depth: usize,
    needs_edit_checks: bool,
    used: Usage,
}

/// A parser state to backtrack to. A mapping's node comes before its first key, but only the `:` after
/// that key shows that there is a mapping.
struct Checkpoint<'t> {
    cursor: Cursor<'t>,
    nodes: usize,
    shadowed: usize,
    aliases: usize,
}

impl<'t> Parser<'t> {
    fn checkpoint(&self) -> Checkpoint<'t> {
        Checkpoint {
            cursor: self.cursor,
            nodes: self.nodes.len(),
            shadowed: self.shadowed.len(),
            aliases: self.aliases.len(),
        }
    }

    fn backtrack(&mut self, to: &Checkpoint<'t>) {
        self.cursor = to.cursor;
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
    fn check_node_limit(&self) -> Result<()> {
        if self.nodes.len() > MAX_NODES { self.limit_exceeded(Error::TooManyNodes) } else { Ok(()) }
    }

    /// Counts an anchor, a tag or a merge key against their limit.
    fn count_property(&mut self) -> Result<()> {
        self.used.properties += 1;
        if self.used.properties > MAX_PROPERTIES { self.limit_exceeded(Error::TooManyAnchors) } else { Ok(()) }
    }

    #[cold]
    fn limit_exceeded<T>(&self, limit: Error) -> Result<T> {
        Err(Box::new(ParseError::limit_exceeded(self.cursor.pos, limit)))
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
            return self.limit_exceeded(Error::TooDeep);
        }
        Ok(self.push(Node::new(syntax, self.cursor.pos..self.cursor.pos, parent), props))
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
            key.parent == map && key.syntax == Syntax::Plain && self.cursor.text.as_bytes()[key.span()] == *b"<<"
        };
        if !self.nodes.last().is_some_and(is_merge) {
            return Ok(());
        }
        self.nodes[map.index()].flags |= flag::MERGES;
        self.needs_edit_checks = true;
        self.count_property()
    }

    /// Parses a plain or quoted scalar, an alias or a flow collection.
    #[inline]
    fn inline_node(&mut self, parent: NodeId, props: &Props, context: scalar::ScalarContext) -> Result<()> {
        match self.cursor.peek() {
            b'"' | b'\'' => self.quoted(parent, props),
            b'[' | b'{' => self.flow_collection(parent, props),
            b'*' => self.alias(parent, props),
            _ => self.plain(parent, props, context),
        }
    }
}
