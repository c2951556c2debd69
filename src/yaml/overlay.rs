//! The overlay: the new content of edited nodes, stored apart from the parsed nodes.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::node::{Syntax, flag};
use super::{NodeId, Origin, Scalar, Shape, Style, Tree};

/// The content that a node has after an edit.
#[derive(Debug)]
pub(super) enum Edit {
    Scalar(Scalar, Style),
    /// A mapping or a list. In a mapping, keys and values alternate, and a removed entry stays with its
    /// key flagged.
    Collection {
        children: VecDeque<NodeId>,
        map: bool,
        flow: bool,
    },
}

/// The edits of a tree, in the order in which they were made. That is mostly the order in which they are
/// read.
#[derive(Default)]
pub(super) struct Edits {
    /// Each edit, with the origin of the value that was written.
    all: Vec<(Edit, Origin)>,
    /// The one-based index in `all` for each node whose `link` is in use. Other nodes keep that index in
    /// their `link`.
    numbers: FxHashMap<NodeId, u32>,
}

impl Tree {
    /// Returns the node's content in the overlay, if it was replaced or rearranged.
    pub(super) fn edit(&self, id: NodeId) -> Option<&Edit> {
        if self.node(id).has(flag::EDITED) { Some(&self.edits.all.get(self.edit_index(id)?)?.0) } else { None }
    }

    pub(super) fn edit_mut(&mut self, id: NodeId) -> Option<&mut Edit> {
        self.edit_index(id).and_then(|index| self.edits.all.get_mut(index)).map(|(edit, _)| edit)
    }

    /// Returns where the node was parsed or, if an edit replaced it, where the new value came from.
    pub fn origin(&self, id: NodeId) -> Origin {
        if !self.node(id).has(flag::REPLACED) {
            return self.first_origin.map_or(Origin::UNKNOWN, |first| Origin::at(first + self.node(id).start()));
        }
        self.edit_index(id).and_then(|index| self.edits.all.get(index)).map_or(Origin::UNKNOWN, |(_, origin)| *origin)
    }

    /// Returns the node as it was parsed, for reading only. For an edited node, this appends a copy to
    /// the tree.
    pub fn original(&mut self, id: NodeId) -> NodeId {
        if !self.is_edited(id) || self.node(id).syntax == Syntax::Inserted {
            return id;
        }
        let range = id.index()..self.node(id).after(id.index());
        let shift = (self.nodes.len() - range.start) as u32;
        for index in range.clone() {
            let mut node = self.nodes[index];
            node.flags &= flag::AS_PARSED;
            node.parent = if index == range.start { NodeId::NONE } else { NodeId(node.parent.0 + shift) };
            if node.syntax.has_children() || (node.syntax == Syntax::Alias && range.contains(&(node.link as usize))) {
                node.link += shift;
            } else if !node.syntax.needs_link() {
                node.link = 0;
            }
            self.nodes.push(node);
        }
        NodeId(id.0 + shift)
    }

    /// Returns whether edits did more to a node than give its scalars other values.
    pub fn is_restructured(&self, id: NodeId) -> bool {
        let node = self.node(id);
        if !node.has(flag::DIRTY) {
            return false;
        }
        if node.has(flag::REPLACED) {
            return node.syntax.has_children() || node.is_blank() || self.shape(id) != Shape::Scalar;
        }
        node.has(flag::REARRANGED) || self.parsed_children(id).any(|child| self.is_restructured(child))
    }

    pub(super) fn store_edit(&mut self, id: NodeId, edit: Edit, origin: Origin) {
        let node = &mut self.nodes[id.index()];
        let number = if node.syntax.needs_link() { self.edits.numbers.entry(id).or_default() } else { &mut node.link };
        if let Some(index) = number.checked_sub(1) {
            self.edits.all[index as usize] = (edit, origin);
        } else {
            self.edits.all.push((edit, origin));
            *number = self.edits.all.len() as u32;
        }
    }

    fn edit_index(&self, id: NodeId) -> Option<usize> {
        let node = self.node(id);
        let number = if node.syntax.needs_link() { *self.edits.numbers.get(&id)? } else { node.link };
        (number as usize).checked_sub(1)
    }
}
