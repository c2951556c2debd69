//! Parsing apart from a tree, so that many files can be parsed on several threads.
//!
//! A worker parses a text into nodes whose offsets and ids start at zero. The tree later appends
//! those nodes, shifted. If the worker fails, or its nodes would pass a limit, the tree parses the
//! text itself. Results and errors are therefore the same as on one thread.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::limits::{MAX_NODES, MAX_PROPERTIES, Usage};
use super::node::{Node, Props, Syntax};
use super::parse::{self, Parsed};
use super::{MAX_DOCUMENTS, NodeId, Tree, json_comments};

/// A text with more nodes for its size is left for the tree to parse. This bounds the memory of the
/// texts that wait to be added.
const MIN_BYTES_PER_NODE: usize = 4;

/// A text for [`Tree::add`], which may have been parsed already.
pub struct SourceText {
    pub(super) text: String,
    pub(super) detached: Option<DetachedNodes>,
}

/// The parser's output for a text that is not part of a tree yet.
pub(super) struct DetachedNodes {
    nodes: Vec<Node>,
    props: FxHashMap<u32, Props>,
    parsed: Parsed,
}

impl SourceText {
    /// Parses a text on the calling thread. Any syntax error is left for [`Tree::add`] to report.
    pub fn parsed(text: String) -> Self {
        Self { detached: DetachedNodes::parse(&text), text }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl From<String> for SourceText {
    fn from(text: String) -> Self {
        Self { text, detached: None }
    }
}

impl DetachedNodes {
    fn parse(text: &str) -> Option<Self> {
        if json_comments::comments(text).is_some() {
            return None;
        }
        let mut nodes = Vec::with_capacity(text.len() / 8);
        let mut props = FxHashMap::default();
        let parsed = parse::parse(text, 0, NodeId::NONE, &mut nodes, &mut props, Usage::default()).ok()?;
        (nodes.len() <= text.len() / MIN_BYTES_PER_NODE).then_some(Self { nodes, props, parsed })
    }

    /// Returns whether the tree stays within its limits with these nodes added.
    pub fn fit_into(&self, tree: &Tree) -> bool {
        tree.nodes.len() + self.nodes.len() <= MAX_NODES
            && tree.used.documents + self.parsed.used.documents <= MAX_DOCUMENTS
            && tree.used.properties + self.parsed.used.properties <= MAX_PROPERTIES
    }

    /// Appends the nodes to a tree that holds their text from the offset `start` on.
    pub fn append_to(self, tree: &mut Tree, start: usize) -> Parsed {
        let Self { nodes, props, mut parsed } = self;
        let first_node = tree.nodes.len() as u32;
        let shift_span = |span: &mut Range<usize>| *span = span.start + start..span.end + start;
        tree.nodes.extend(nodes.into_iter().map(|mut node| {
            node.start += start as u32;
            node.end += start as u32;
            if node.parent != NodeId::NONE {
                node.parent.0 += first_node;
            }
            if node.syntax.has_children() || node.syntax == Syntax::Alias {
                node.link += first_node;
            }
            node
        }));
        for (offset, mut props) in props {
            for span in [&mut props.anchor, &mut props.tag].into_iter().filter(|span| span.start < span.end) {
                shift_span(span);
            }
            tree.props.insert(offset + start as u32, props);
        }
        for document in &mut parsed.documents {
            document.root.0 += first_node;
            shift_span(&mut document.span);
            shift_span(&mut document.body);
        }
        let list_nodes = parsed.long_lists.iter_mut().flat_map(|(list, items)| items.iter_mut().chain([list]));
        for id in list_nodes.chain(&mut parsed.aliases) {
            id.0 += first_node;
        }
        parsed.used = Usage {
            input: tree.used.input,
            documents: tree.used.documents + parsed.used.documents,
            properties: tree.used.properties + parsed.used.properties,
        };
        parsed
    }
}
