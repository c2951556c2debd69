//! Navigation from a node up to its parents, and across to the aliases that show it.

use rustc_hash::FxHashSet;

use super::Shape;
use crate::yaml::node::{Syntax, flag};
use crate::yaml::{NodeId, Path, Step, Tree};

impl Tree {
    /// Returns the key that a value is written under, if its parent is a mapping.
    #[inline(always)]
    pub fn key_of(&self, id: NodeId) -> Option<NodeId> {
        let node = self.node(id);
        if node.parent == NodeId::NONE || self.shape(node.parent) != Shape::Map {
            return None;
        }
        if node.syntax != Syntax::Inserted && self.nodes.get(id.index().checked_sub(1)?)?.parent == node.parent {
            return Some(NodeId::at(id.index() - 1));
        }
        self.search_for_key(node.parent, id)
    }

    #[inline(never)]
    fn search_for_key(&self, map: NodeId, id: NodeId) -> Option<NodeId> {
        self.written_entries(map).find(|&(_, value)| value == id).map(|(key, _)| key)
    }

    /// Returns the aliases that show the node or one of its ancestors, directly or through other
    /// aliases. If the node is itself an alias, the result includes its anchored node.
    pub fn aliases_showing(&self, id: NodeId) -> Vec<NodeId> {
        let mut found = Vec::new();
        if self.aliases.is_empty() {
            return found;
        }
        if self.is_alias(id) {
            found.push(self.resolve(id));
        }
        let mut pending = vec![self.resolve(id)];
        let mut seen = FxHashSet::default();
        while let Some(next) = pending.pop() {
            for anchored in self.ancestors(next).filter(|&id| self.node(id).has(flag::SHARED) && seen.insert(id)) {
                pending.extend(self.aliases_of(anchored));
                found.extend(self.aliases_of(anchored));
            }
        }
        found
    }

    pub fn has_aliases(&self) -> bool {
        !self.aliases.is_empty()
    }

    /// Returns the aliases that refer to exactly this node.
    pub fn aliases_of(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.aliases.get(&id).into_iter().flatten().copied().filter(|&alias| self.is_alias(alias))
    }

    /// Returns the path from `top` down to its descendant `id`. An entry under `<<` counts as an entry
    /// of the mapping that merges it.
    pub fn path_to(&self, top: NodeId, id: NodeId) -> Option<Path> {
        let mut steps = Vec::new();
        for (child, parent) in self.ancestors(id).take_while(|&id| id != top).zip(self.ancestors(id).skip(1)) {
            match (self.shape(parent), self.key_of(child)) {
                (Shape::Map, Some(key)) if self.is_merge(key, child) => {
                    steps.truncate(steps.len() - usize::from(self.shape(child) == Shape::List && child != id));
                }
                (Shape::Map, key) => steps.push(Step::key(&self.text(key?)?)),
                (Shape::Scalar, _) => steps.push(Step::Inside),
                (Shape::List, _)
                    if self.opened_embedding(self.ancestors(parent).nth(1).unwrap_or(parent)) == Some(child) => {}
                (Shape::List, _) => steps.push(Step::Index(self.items(parent).position(|item| item == child)?)),
            }
        }
        steps.reverse();
        self.ancestors(id).any(|parent| parent == top).then_some(Path(steps))
    }
}
