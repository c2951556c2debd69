//! Expands aliases and merge keys, so that an edit in one place shows in no other.

use rustc_hash::FxHashMap;

use crate::yaml::node::{Syntax, flag};
use crate::yaml::{Error, NodeId, Shape, Step, Tree};

impl Tree {
    /// Returns whether an alias shows the node, or one of its ancestors, in another place too.
    pub fn is_shared(&self, id: NodeId) -> bool {
        !self.aliases.is_empty() && self.ancestors(id).any(|id| self.node(id).has(flag::SHARED))
    }

    /// Returns whether the node is shared, and only through merge keys.
    pub fn is_only_merged(&self, id: NodeId) -> bool {
        let mut aliases = self.ancestors(id).flat_map(|id| self.aliases_of(id)).peekable();
        aliases.peek().is_some() && aliases.all(|alias| self.merging_map(alias).is_some())
    }

    /// Returns the node at `path` if it is written there, and not reached through an alias or a merge
    /// key.
    pub fn find_written(&self, root: NodeId, path: &[Step]) -> Option<NodeId> {
        path.iter().try_fold(root, |id, step| {
            let child = self.find(id, std::slice::from_ref(step))?;
            (self.node(child).parent == id && !self.is_alias(child)).then_some(child)
        })
    }

    /// Returns whether the node is no alias, and no alias refers to it.
    fn is_unshared(&self, id: NodeId) -> bool {
        !self.is_alias(id) && !self.node(id).has(flag::SHARED)
    }

    /// Replaces an alias with a copy of its target. For an anchored node, it replaces each of the node's
    /// aliases.
    pub(super) fn unshare(&mut self, id: NodeId) -> Result<NodeId, Error> {
        if !self.is_unshared(id) {
            self.expand(id)?;
            self.expand_aliases_of(id, 0..0)?;
        }
        Ok(id)
    }

    /// Returns the node at `path`, if a quick check shows that no node on the path is shared and no key
    /// is repeated. This is the fast path of [`Self::set_at`].
    pub(super) fn find_unshared(&self, root: NodeId, path: &[Step]) -> Option<NodeId> {
        let is_own = |id: &NodeId| self.is_unshared(*id);
        path.iter().try_fold(Some(root).filter(is_own)?, |id, step| {
            let child = match step {
                Step::Key(key) if self.has_simple_keys(id) => self.get(id, key),
                Step::Index(index) => self.item(id, *index),
                _ => None,
            };
            child.filter(is_own)
        })
    }

    /// Returns the value under a key. A value that comes through `<<` is first copied into the mapping.
    pub(super) fn own_value(&mut self, map: NodeId, name: &str) -> Result<Option<NodeId>, Error> {
        if self.shape(map) != Shape::Map {
            return Ok(None);
        }
        match (self.own_entry(map, name), self.merged_entry(map, name)) {
            (Some(own), _) if own.repeated => Err(Error::RepeatedKey(name.into())),
            (Some(own), _) => Ok(Some(own.value)),
            (None, Some(merged)) => self.copy_entry(map, merged.key, merged.value, None).map(Some),
            (None, None) => Ok(None),
        }
    }

    fn copy_entry(&mut self, map: NodeId, key: NodeId, value: NodeId, next: Option<NodeId>) -> Result<NodeId, Error> {
        let key = self.scalar(key).ok_or(Error::CollectionAsKey)?;
        self.add_entry(map, &key, &self.value(value)?, next)
    }

    /// Replaces a mapping's `<<` with copies of the entries that it merges.
    pub(super) fn inline_merges(&mut self, map: NodeId) -> Result<(), Error> {
        let merges: Vec<_> = self.merge_entries(map).collect();
        let Some(&(first, _)) = merges.first() else { return Ok(()) };
        for (key, value) in self.merged_entries(map) {
            self.copy_entry(map, key, value, Some(first))?;
        }
        merges.into_iter().try_for_each(|(key, value)| self.remove_key(key, value))
    }

    /// Replaces an alias with a copy of its target.
    fn expand(&mut self, alias: NodeId) -> Result<(), Error> {
        if !self.is_alias(alias) {
            return Ok(());
        }
        if let Some(map) = self.merging_map(alias) {
            return self.inline_merges(map);
        }
        let value = self.value(alias)?;
        self.replace(alias, &value, value.style)
    }

    /// Returns the mapping whose `<<` names this alias, alone or in a list.
    fn merging_map(&self, alias: NodeId) -> Option<NodeId> {
        let parent = self.node(alias).parent;
        let value =
            if matches!(self.node(parent).syntax, Syntax::BlockList | Syntax::FlowList) { parent } else { alias };
        let map = self.node(value).parent;
        let key = NodeId::at(value.index() - 1);
        let merges = self.node(map).has(flag::MERGES) && self.node(key).parent == map && self.is_merge(key, value);
        merges.then_some(map)
    }

    /// Expands the aliases of one node, except those in `spared`, which are about to be removed.
    fn expand_aliases_of(&mut self, id: NodeId, spared: std::ops::Range<usize>) -> Result<(), Error> {
        if !self.node(id).has(flag::SHARED) {
            return Ok(());
        }
        self.clear_flag(id, flag::SHARED);
        let aliases = self.aliases.remove(&id).unwrap_or_default();
        aliases.into_iter().filter(|alias| !spared.contains(&alias.index())).try_for_each(|alias| self.expand(alias))
    }

    /// Returns the indexes of a node's parsed descendants, or none if the tree has no aliases to check
    /// them for.
    fn descendants(&self, id: NodeId) -> std::ops::Range<usize> {
        if self.aliases.is_empty() { 0..0 } else { id.index() + 1..self.node(id).after(id.index()) }
    }

    /// Expands the aliases elsewhere that refer to a node's descendants. Call it before the node's
    /// content is replaced.
    pub(super) fn expand_aliases_into(&mut self, id: NodeId) -> Result<(), Error> {
        let inside = self.descendants(id);
        inside.clone().try_for_each(|index| self.expand_aliases_of(NodeId::at(index), inside.clone()))
    }

    /// Expands the aliases elsewhere that refer to a node or its descendants. Call it before the node is
    /// removed.
    pub(super) fn expand_aliases_before_removal(&mut self, id: NodeId) -> Result<(), Error> {
        self.expand_aliases_of(id, 0..0)?;
        self.expand_aliases_into(id)
    }

    /// Expands the aliases that a new `order` of a list's items would break, by putting an alias before
    /// its anchor or behind another anchor of the same name.
    pub(super) fn expand_aliases_before_reorder(&mut self, list: NodeId, order: &[NodeId]) -> Result<(), Error> {
        // An alias does not reach into another document.
        if self.node(list).syntax == Syntax::Stream {
            return Ok(());
        }
        let inside = self.descendants(list);
        let name = |id| self.props(id).map(|props| &self.text[props.anchor.clone()]).filter(|name| !name.is_empty());
        let mut anchors_by_name = FxHashMap::<&str, Vec<NodeId>>::default();
        let mut rank = vec![None; inside.len()];
        for (position, item) in order.iter().enumerate().filter(|(_, item)| inside.contains(&item.index())) {
            for index in item.index()..self.node(*item).after(item.index()) {
                rank[index - inside.start] = Some(position);
                if let Some(name) = name(NodeId::at(index)) {
                    anchors_by_name.entry(name).or_default().push(NodeId::at(index));
                }
            }
        }
        let rank = |id: NodeId| id.index().checked_sub(inside.start).and_then(|at| *rank.get(at)?);
        let is_at_risk = |&id: &NodeId| {
            let target = self.resolve(id);
            let has_same_name =
                name(target).and_then(|name| anchors_by_name.get(name)).is_some_and(|ids| ids != &[target]);
            has_same_name || rank(target) > rank(id)
        };
        let at_risk: Vec<NodeId> = inside.clone().map(NodeId::at).filter(is_at_risk).collect();
        at_risk.into_iter().try_for_each(|id| self.unshare(id).map(drop))
    }
}
