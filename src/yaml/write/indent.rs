//! Learns how a document indents from the examples nearest to an edit.

use super::Writer;
use crate::yaml::node::Syntax;
use crate::yaml::{NodeId, Tree};

/// How many nodes on each side of an edit are looked at.
const REACH: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Indent {
    /// From a key to the keys of its mapping.
    pub step: usize,
    /// From a key to the dashes of its list.
    pub dash: usize,
}

impl Writer<'_, '_> {
    pub(super) fn indent(&mut self) -> Indent {
        let (tree, near) = (self.tree, self.near);
        *self.indent.get_or_insert_with(|| Indent {
            step: nearest_example(tree, near, Syntax::BlockMap).unwrap_or(2),
            dash: nearest_example(tree, near, Syntax::BlockList).unwrap_or(0),
        })
    }
}

/// Looks in the node, then in each that holds it, so one resource is not styled after another.
fn nearest_example(tree: &Tree, near: NodeId, syntax: Syntax) -> Option<usize> {
    let example = |index: usize| {
        let node = &tree.nodes[index];
        let parent = (node.syntax == syntax)
            .then(|| tree.node(node.parent))
            .filter(|parent| parent.syntax == Syntax::BlockMap)?;
        tree.column(node.start()).checked_sub(tree.column(parent.start()))
    };
    let mut seen = near.index()..near.index();
    for holder in tree.ancestors(near) {
        let node = tree.node(holder);
        let span = holder.index().max(near.index().saturating_sub(REACH))
            ..node.after(holder.index()).min(near.index() + REACH);
        let found = (span.start..seen.start).rev().chain(seen.end..span.end).find_map(example);
        if found.is_some() || node.syntax == Syntax::Stream {
            return found;
        }
        seen = span;
    }
    None
}
