//! Learns how a document indents from the examples nearest to an edit.

use super::Writer;
use crate::yaml::node::Syntax;
use crate::yaml::{NodeId, Tree};

/// The number of nodes on each side of an edit that are searched for an example.
const SEARCH_RADIUS: usize = 256;

/// The indentation of nested block collections.
#[derive(Clone, Copy)]
pub struct Indent {
    /// The columns from a key to the keys of the mapping under it.
    pub step: usize,
    /// The columns from a key to the dashes of the list under it.
    pub dash: usize,
}

impl Default for Indent {
    fn default() -> Self {
        Self { step: 2, dash: 0 }
    }
}

impl Indent {
    fn near(tree: &Tree, node: NodeId, default: Self) -> Self {
        Self {
            step: nearest_example(tree, node, Syntax::BlockMap).unwrap_or(default.step),
            dash: nearest_example(tree, node, Syntax::BlockList).unwrap_or(default.dash),
        }
    }
}

impl Tree {
    /// Returns the indentation that a new collection gets near a parsed node.
    pub fn indent_near(&self, node: NodeId) -> Indent {
        Indent::near(self, node, Indent::default())
    }
}

impl Writer<'_, '_> {
    pub(super) fn indent(&mut self) -> Indent {
        *self.indent.get_or_insert_with(|| Indent::near(self.tree, self.near, self.default_indent))
    }
}

/// Returns the indentation of the nearest nested collection that has this syntax. The search widens from
/// the node through its ancestors, so an example in the same resource wins.
fn nearest_example(tree: &Tree, near: NodeId, syntax: Syntax) -> Option<usize> {
    let example = |index: usize| {
        let node = &tree.nodes[index];
        let parent = (node.syntax == syntax)
            .then(|| tree.node(node.parent))
            .filter(|parent| parent.syntax == Syntax::BlockMap)?;
        tree.column(node.start()).checked_sub(tree.column(parent.start()))
    };
    let mut seen = near.index()..near.index();
    for parent in tree.ancestors(near) {
        let node = tree.node(parent);
        let span = parent.index().max(near.index().saturating_sub(SEARCH_RADIUS))
            ..node.after(parent.index()).min(near.index() + SEARCH_RADIUS);
        let found = (span.start..seen.start).rev().chain(seen.end..span.end).find_map(example);
        if found.is_some() || node.syntax == Syntax::Stream {
            return found;
        }
        seen = span;
    }
    None
}
