//! The content of edited nodes. It lies in the order that it came, which is mostly the order in
//! which it is read.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::node::flag;
use super::{NodeId, Origin, Scalar, Style, Tree};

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

#[derive(Default)]
pub(super) struct Edits {
    /// Each with the origin of the value that it came from.
    all: Vec<(Edit, Origin)>,
    /// From 1, for the nodes that need their `link`. The others keep this number there.
    numbers: FxHashMap<NodeId, u32>,
}

impl Tree {
    #[inline]
    pub(super) fn edit(&self, id: NodeId) -> Option<&Edit> {
        if self.node(id).has(flag::EDITED) { Some(&self.edits.all.get(self.edit_index(id)?)?.0) } else { None }
    }

    pub(super) fn edit_mut(&mut self, id: NodeId) -> Option<&mut Edit> {
        self.edit_index(id).and_then(|index| self.edits.all.get_mut(index)).map(|(edit, _)| edit)
    }

    /// Where the node was parsed, or else where the value was that an edit has written there.
    pub fn origin(&self, id: NodeId) -> Origin {
        if !self.node(id).has(flag::REPLACED) {
            return if self.tracks_origins { Origin::at(self.node(id).start()) } else { Origin::UNKNOWN };
        }
        self.edit_index(id).and_then(|index| self.edits.all.get(index)).map_or(Origin::UNKNOWN, |(_, origin)| *origin)
    }

    #[inline]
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

    #[inline]
    fn edit_index(&self, id: NodeId) -> Option<usize> {
        let node = self.node(id);
        let number = if node.syntax.needs_link() { *self.edits.numbers.get(&id)? } else { node.link };
        (number as usize).checked_sub(1)
    }
}
