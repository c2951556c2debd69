//! Learns how a document indents from the examples nearest to an edit.

use super::Writer;
use crate::yaml::node::Syntax;
use crate::yaml::{NodeId, Tree};

/// The number of nodes on each side of an edit that are searched for an example.
const SEARCH_RADIUS: usize = 256;

/// The indentation of nested block collections.
#[derive(Clone, Copy)]
pub(super) struct Indent {
    /// The columns from a key to the keys of the mapping under it.
    pub step: usize,
    /// The columns from a key to the dashes of the list under it.
    pub dash: usize,
}

impl Writer<'_, '_> {
    pub(super) fn indent(&mut self) -> Indent {
        let tree = self.tree;
        let near = self.near;
        *self.indent.get_or_insert_with(|| Indent {
            step: nearest_example(tree, near, Syntax::BlockMap).unwrap_or(2),
            dash: nearest_example(tree, near, Syntax::BlockList).unwrap_or(0),
        })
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
