//! The entries that a mapping gains through its merge keys (`<<`).

use rustc_hash::FxHashSet;

use super::{MapEntry, Shape, pairs};
use crate::yaml::node::{Syntax, flag};
use crate::yaml::{NodeId, Tree};

impl Tree {
    /// Returns whether an entry is a merge: an unquoted `<<` whose value is a mapping or a list.
    pub(in crate::yaml) fn is_merge(&self, key: NodeId, value: NodeId) -> bool {
        let node = self.node(key);
        node.syntax == Syntax::Plain
            && &self.text[node.span()] == "<<"
            && self.parsed_tag(key).is_none_or(|tag| tag.contains("merge"))
            && self.shape(value) != Shape::Scalar
    }

    /// Returns the mappings that `map` merges, directly or indirectly. Each comes once, in order of
    /// precedence.
    fn merged_maps(&self, map: NodeId) -> Vec<NodeId> {
        self.merged_maps_within(map, usize::MAX).unwrap_or_default()
    }

    /// Returns the same as [`Self::merged_maps`], or `None` if the merge keys name more than `limit`
    /// mappings.
    pub(in crate::yaml) fn merged_maps_within(&self, map: NodeId, mut limit: usize) -> Option<Vec<NodeId>> {
        if !self.node(map).has(flag::MERGES) {
            return Some(Vec::new());
        }
        let mut maps = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![map];
        while let Some(next) = pending.pop() {
            if !seen.insert(next) {
                continue;
            }
            if next != map {
                maps.push(next);
            }
            if self.node(next).has(flag::MERGES) {
                let first = pending.len();
                for (_, value) in self.merge_entries(next) {
                    limit = limit.checked_sub(self.items(value).count().max(1))?;
                    let named = self.items(value).chain([value]).filter(|&id| self.shape(id) == Shape::Map);
                    pending.extend(named.map(|id| self.resolve(id)));
                }
                pending[first..].reverse();
            }
        }
        Some(maps)
    }

    /// Returns the `<<` entries that are written in a mapping.
    pub(in crate::yaml) fn merge_entries(&self, map: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let known = self.indexes.borrow().merge_keys.get(&map).cloned();
        let keys = known.unwrap_or_else(|| {
            let keys = pairs(self.parsed_children(map)).map(|(key, _)| key);
            let keys: Vec<NodeId> = keys.filter(|&key| &self.text[self.node(key).span()] == "<<").collect();
            self.indexes.borrow_mut().merge_keys.insert(map, keys.clone());
            keys
        });
        let entries = keys.into_iter().map(|key| (key, NodeId(key.0 + 1)));
        entries.filter(|&(key, value)| !self.node(key).has(flag::REMOVED) && self.is_merge(key, value))
    }

    /// Returns the keys of all mappings that are merged anywhere in the tree.
    pub fn mergeable_keys(&self) -> FxHashSet<String> {
        let merging = (0..self.nodes.len() as u32).map(NodeId).filter(|&id| self.node(id).has(flag::MERGES));
        let named = merging.flat_map(|map| self.merge_entries(map)).flat_map(|(_, it)| self.items(it).chain([it]));
        let merged: FxHashSet<NodeId> = named.map(|id| self.resolve(id)).collect();
        let entries = merged.into_iter().flat_map(|map| self.written_entries(map));
        entries.filter_map(|(key, _)| Some(self.text(key)?.into())).collect()
    }

    /// Returns the entries that `map` has only through `<<`.
    pub(in crate::yaml) fn merged_entries(&self, map: NodeId) -> Vec<(NodeId, NodeId)> {
        let maps = self.merged_maps(map);
        if maps.is_empty() {
            return Vec::new();
        }
        let mut seen: FxHashSet<_> = self.own_entries(map).map(|(key, _)| self.text(key)).collect();
        maps.iter().flat_map(|&map| self.own_entries(map)).filter(|(key, _)| seen.insert(self.text(*key))).collect()
    }

    /// Looks up a key in the mappings that `map` merges.
    #[inline]
    pub(in crate::yaml) fn merged_entry(&self, map: NodeId, name: &str) -> Option<MapEntry> {
        let merged = self.node(map).has(flag::MERGES).then(|| self.merged_maps(map))?;
        merged.into_iter().find_map(|merged| self.own_entry(merged, name))
    }
}
