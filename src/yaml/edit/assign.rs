//! Writes one value over another, and keeps the text of whatever the two have in common.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ArrangedItem;
use crate::yaml::{Data, Error, Key, NodeId, Scalar, Shape, Tree, Value};

impl Tree {
    /// Writes a value at a node, and so at its aliases too. Returns whether that is a change.
    ///
    /// Setting the node under `a` to `2` also changes what `b` reads as:
    ///
    /// ```text
    /// a: &x 1 # why   ->   a: &x 2 # why
    /// b: *x                b: *x
    /// ```
    pub fn set(&mut self, id: NodeId, value: &Value) -> Result<bool, Error> {
        if self.has_value(id, value) {
            return self.put_after_merges(id);
        }
        self.assign(id, value).map(|()| true)
    }

    /// Does the work of [`Self::set`], for a caller that knows that the node does not have the value
    /// yet.
    pub fn assign(&mut self, id: NodeId, value: &Value) -> Result<(), Error> {
        let is_alike = || self.shape(id) == value.shape() && !self.is_alias(id) && self.custom_tag(id) == value.tag();
        match &value.data {
            Data::Map(entries) if is_alike() && !self.is_other_item(id, value) => self.assign_entries(id, entries),
            Data::List(items) if is_alike() => self.assign_items(id, items),
            _ => self.replace(id, value, self.replacement_style(id, value)),
        }
    }

    /// Returns whether `value` describes something other than the list item at `id`, so that the item's
    /// comments would not apply to it. An item's first entry, such as `name`, identifies it.
    fn is_other_item(&self, id: NodeId, value: &Value) -> bool {
        let differs =
            |(key, old)| self.text(key).and_then(|key| value.get(&key)).is_none_or(|new| !self.has_value(old, new));
        !self.is_root(id)
            && self.shape(self.node(id).parent) == Shape::List
            && self.entries(id).next().is_some_and(differs)
    }

    fn assign_entries(&mut self, map: NodeId, entries: &[(Key, Value)]) -> Result<(), Error> {
        if self.is_template_action(map) {
            return Err(Error::InTemplateAction);
        }
        let wanted: FxHashSet<&str> = entries.iter().map(|(key, _)| key.text.as_str()).collect();
        let old: Option<Vec<Scalar>> = self.entries(map).map(|(key, _)| self.scalar(key)).collect();
        let old = old.ok_or(Error::CollectionAsKey)?;
        // New entries go in first, so that they can copy the style of the old ones.
        for (key, value) in entries {
            self.put_entry(map, key, value)?;
        }
        old.iter()
            .filter(|key| !wanted.contains(key.text.as_str()))
            .try_for_each(|key| self.remove_entry(map, &key.text))
    }

    /// Sets the value under a key, and adds the entry if the mapping lacks it.
    pub(super) fn put_entry(&mut self, map: NodeId, key: &Scalar, value: &Value) -> Result<(), Error> {
        if self.get(map, &key.text).is_some_and(|old| self.has_value(old, value)) {
            return Ok(());
        }
        match self.own_entry(map, &key.text) {
            Some(own) if own.repeated => Err(Error::RepeatedKey(key.text.to_string())),
            Some(own) => {
                self.unshare(own.value)?;
                self.assign(own.value, value)
            }
            None => self.add_entry(map, key, value, None).map(drop),
        }
    }

    /// Makes a list hold `items`. Items that are in both the old and the new list keep their text and
    /// comments.
    fn assign_items(&mut self, list: NodeId, items: &[Value]) -> Result<(), Error> {
        let ids: Vec<NodeId> = self.items(list).collect();
        let mut old: FxHashMap<Value, VecDeque<usize>> = FxHashMap::default();
        for (index, &id) in ids.iter().enumerate() {
            if let Ok(value) = self.bare_value(id) {
                old.entry(value).or_default().push_back(index);
            }
        }
        let same = |item| old.get_mut(item).and_then(VecDeque::pop_front).filter(|&at| self.has_value(ids[at], item));
        let mut kept: Vec<Option<usize>> = items.iter().map(same).collect();
        let changed = self.changed_items(&ids, items, &kept);
        for &(old, new) in &changed {
            kept[new] = Some(old);
        }
        let place = |(kept, item): (Option<usize>, &Value)| {
            kept.map_or_else(|| ArrangedItem::New(item.clone()), ArrangedItem::Keep)
        };
        self.arrange(list, &kept.into_iter().zip(items).map(place).collect::<Vec<_>>())?;
        changed.into_iter().try_for_each(|(old, new)| {
            self.unshare(ids[old])?;
            self.assign(ids[old], &items[new])
        })
    }

    /// Pairs the indexes of old and new items that differ but describe the same thing. They do if the
    /// new item has the old one's first entry, and no other old item starts with that entry.
    fn changed_items(&self, old: &[NodeId], new: &[Value], kept: &[Option<usize>]) -> Vec<(usize, usize)> {
        let taken: FxHashSet<usize> = kept.iter().flatten().copied().collect();
        let mut by_name = FxHashMap::default();
        for (index, &id) in old.iter().enumerate() {
            if let Some(name) = self.entries(id).next().and_then(|(key, value)| self.text(key).zip(self.text(value))) {
                let free = (!taken.contains(&index)).then_some(index);
                by_name.entry(name).and_modify(|only| *only = None).or_insert(free);
            }
        }
        let unmatched = new.iter().enumerate().filter(|&(index, _)| kept[index].is_none());
        let pairs = unmatched.filter_map(|(index, item)| {
            let mut names = item.entries().filter_map(|(key, value)| Some((key.into(), value.text()?.into())));
            Some((names.find_map(|name| by_name.get_mut(&name)?.take())?, index))
        });
        pairs.collect()
    }
}
