//! Lookup of a collection's children by key or by index. It honours merge keys, and indexes large
//! collections.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Shape;
use super::list_index::TextIndex;
use crate::yaml::node::{Syntax, flag};
use crate::yaml::overlay::Edit;
use crate::yaml::{Error, NodeId, Step, Tree};

/// A collection with more children than this gets an index the first time that it is searched.
pub const SCAN_LIMIT: usize = 48;

/// The entry that a lookup by key found.
#[derive(Clone, Copy, Debug)]
pub struct MapEntry {
    pub key: NodeId,
    pub value: NodeId,
    /// Whether the key occurs more than once. This entry is then the last one, which is the one that
    /// counts.
    pub repeated: bool,
}

/// The lookup tables of large collections, each built on first use.
#[derive(Default)]
pub struct Indexes {
    /// The entries of each large mapping, by key.
    pub keys: FxHashMap<NodeId, FxHashMap<SmolStr, MapEntry>>,
    /// The `<<` keys of each mapping, so that a failed lookup in a large mapping need not scan all its
    /// keys.
    pub merge_keys: FxHashMap<NodeId, Vec<NodeId>>,
    /// The items of each long list. The table holds only while the list is not rearranged.
    pub items: FxHashMap<NodeId, Vec<NodeId>>,
    /// The search indexes of long lists, by list and then by the key that is searched.
    pub texts: FxHashMap<NodeId, FxHashMap<SmolStr, TextIndex>>,
    /// Whether each long list is an alias, or was parsed with aliases in it.
    pub with_aliases: FxHashMap<NodeId, bool>,
}

impl Indexes {
    /// Drops the tables of a node that is being freed.
    pub fn forget(&mut self, id: NodeId) {
        self.keys.remove(&id);
        self.merge_keys.remove(&id);
        self.items.remove(&id);
        self.texts.remove(&id);
    }
}

/// Groups a mapping's alternating children into keys and values.
pub fn pairs(mut children: impl Iterator<Item = NodeId>) -> impl Iterator<Item = (NodeId, NodeId)> {
    std::iter::from_fn(move || Some((children.next()?, children.next()?)))
}

impl Tree {
    /// Returns the keys and values that are written in a mapping, including `<<` and hidden entries.
    pub fn written_entries(&self, map: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        pairs(self.children_as(Shape::Map, map)).filter(|(key, _)| !self.node(*key).has(flag::REMOVED))
    }

    /// Returns a mapping's keys and values, with the merged ones last. Any other node has none.
    pub fn entries(&self, map: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let map = self.resolve(map);
        self.own_entries(map).chain(self.merged_entries(map))
    }

    /// Returns a mapping's entries without the merged and the hidden ones.
    pub(in crate::yaml) fn own_entries(&self, map: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let merges = self.node(map).has(flag::MERGES);
        self.written_entries(map)
            .filter(move |&(key, value)| !(self.is_hidden(key) || (merges && self.is_merge(key, value))))
    }

    pub fn is_hidden(&self, key: NodeId) -> bool {
        self.node(key).has(flag::HIDDEN)
    }

    /// Hides an entry from every lookup but [`Self::written_entries`]. The entry is still written.
    pub fn hide(&mut self, key: NodeId) {
        self.set_flag(key, flag::HIDDEN);
        let map = self.node(key).parent;
        self.indexes.get_mut().keys.remove(&map);
    }

    /// Looks up a key among a mapping's [`Self::own_entries`].
    pub(in crate::yaml) fn own_entry(&self, map: NodeId, name: &str) -> Option<MapEntry> {
        if self.has_simple_keys(map) { self.simple_entry(map, name) } else { self.any_own_entry(map, name) }
    }

    /// Returns whether the node is a mapping that is known to repeat no key and to merge nothing.
    #[inline]
    pub(in crate::yaml) fn has_simple_keys(&self, map: NodeId) -> bool {
        self.node(map).flags & (flag::SIMPLE_KEYS | flag::EDITED) == flag::SIMPLE_KEYS
    }

    /// Looks up a key in a mapping that [`Self::has_simple_keys`], where the first match is the only
    /// one.
    #[inline(always)]
    fn simple_entry(&self, map: NodeId, name: &str) -> Option<MapEntry> {
        let mut at = map.index() + 1;
        let end = self.node(map).link as usize;
        while at < end {
            let key = &self.nodes[at];
            if (key.end - key.start) as usize == name.len()
                && self.text.as_bytes()[key.span()] == *name.as_bytes()
                && !key.has(flag::HIDDEN)
            {
                return Some(MapEntry { key: NodeId::at(at), value: NodeId::at(at + 1), repeated: false });
            }
            at = self.nodes[at + 1].after(at + 1);
        }
        None
    }

    #[inline(never)]
    fn any_own_entry(&self, map: NodeId, name: &str) -> Option<MapEntry> {
        let mut found: Option<MapEntry> = None;
        let merges = self.node(map).has(flag::MERGES);
        for (count, (key, value)) in pairs(self.children(map)).enumerate() {
            if count == SCAN_LIMIT {
                return self.indexed_entry(map, name);
            }
            let visible =
                || !(self.node(key).has(flag::REMOVED | flag::HIDDEN) || (merges && self.is_merge(key, value)));
            if self.is_named(key, name) && visible() {
                found = Some(MapEntry { key, value, repeated: found.is_some() });
            }
        }
        found
    }

    /// Returns whether a key's text is `name`.
    #[inline]
    pub fn is_named(&self, key: NodeId, name: &str) -> bool {
        let node = self.node(key);
        let spelling = &self.text.as_bytes()[node.span()];
        let is_as_spelt = !node.has(flag::ENCODED | flag::EDITED | flag::DIRTY);
        match (node.syntax, spelling) {
            (Syntax::Plain, text) | (Syntax::Single | Syntax::Double, [_, text @ .., _]) if is_as_spelt => {
                text == name.as_bytes()
            }
            _ => self.text(key).is_some_and(|text| text == name),
        }
    }

    fn indexed_entry(&self, map: NodeId, name: &str) -> Option<MapEntry> {
        if let Some(index) = self.indexes.borrow().keys.get(&map) {
            return index.get(name).copied();
        }
        let mut index = FxHashMap::<SmolStr, MapEntry>::default();
        for (key, value) in self.own_entries(map) {
            if let Some(text) = self.text(key) {
                let repeated = index.contains_key(text.as_ref());
                index.insert(text.into(), MapEntry { key, value, repeated });
            }
        }
        let found = index.get(name).copied();
        self.indexes.borrow_mut().keys.insert(map, index);
        found
    }

    /// Looks up a key in a mapping, and then in the mappings that it merges.
    pub fn entry(&self, map: NodeId, name: &str) -> Option<MapEntry> {
        if self.has_simple_keys(map) { self.simple_entry(map, name) } else { self.any_entry(map, name) }
    }

    #[inline(never)]
    fn any_entry(&self, map: NodeId, name: &str) -> Option<MapEntry> {
        let map = self.resolve(map);
        let node = self.node(map);
        if !(if node.has(flag::REPLACED) { self.shape(map) == Shape::Map } else { node.syntax.is_map() }) {
            return None;
        }
        self.own_entry(map, name).or_else(|| self.merged_entry(map, name))
    }

    /// Fails if `key`, which is one of the mapping's keys, occurs in it more than once.
    #[inline(always)]
    pub fn ensure_unique(&self, map: NodeId, key: NodeId) -> Result<(), Error> {
        if self.has_simple_keys(map) {
            return Ok(());
        }
        self.get_unique(map, &self.text(key).unwrap_or_default()).map(drop)
    }

    /// Returns the value under a key, if `map` is a mapping that has the key.
    pub fn get(&self, map: NodeId, name: &str) -> Option<NodeId> {
        self.entry(map, name).map(|found| found.value)
    }

    /// Returns the value under a key, and fails if the key is repeated. Use it for a value that an edit
    /// depends on.
    pub fn get_unique(&self, map: NodeId, name: &str) -> Result<Option<NodeId>, Error> {
        match self.entry(map, name) {
            Some(found) if found.repeated => Err(Error::RepeatedKey(name.into())),
            found => Ok(found.map(|found| found.value)),
        }
    }

    /// Returns the text under a key, unless the value is missing, null or a collection.
    pub fn get_text(&self, map: NodeId, name: &str) -> Option<std::borrow::Cow<'_, str>> {
        self.text_unless_null(self.get(map, name)?)
    }

    /// Returns the number of items in a list.
    pub fn len(&self, list: NodeId) -> usize {
        let list = self.resolve(list);
        match self.edit(list) {
            Some(Edit::Collection { children, map: false, .. }) => children.len(),
            _ => match self.items(list).take(SCAN_LIMIT + 1).count() {
                length @ ..=SCAN_LIMIT => length,
                _ => self.with_item_index(list, <[NodeId]>::len),
            },
        }
    }

    pub fn item(&self, list: NodeId, index: usize) -> Option<NodeId> {
        let list = self.resolve(list);
        match self.edit(list) {
            Some(Edit::Collection { children, map: false, .. }) => children.get(index).copied(),
            None if index > SCAN_LIMIT => self.with_item_index(list, |items| items.get(index).copied()),
            _ => self.items(list).nth(index),
        }
    }

    /// Collects a list's items. For a long list this is quicker than collecting [`Self::items`].
    pub fn all_items(&self, list: NodeId) -> Vec<NodeId> {
        let known = self.edit(list).is_none().then(|| self.indexes.borrow().items.get(&list).cloned());
        known.flatten().unwrap_or_else(|| self.items(list).collect())
    }

    fn with_item_index<T>(&self, list: NodeId, read: impl FnOnce(&[NodeId]) -> T) -> T {
        read(self.indexes.borrow_mut().items.entry(list).or_insert_with(|| self.items(list).collect()))
    }

    /// Returns the node at a path. The path enters a string only if [`Self::embedded`] has parsed that
    /// string.
    pub fn find(&self, root: NodeId, path: &[Step]) -> Option<NodeId> {
        path.iter().try_fold(root, |id, step| match step {
            Step::Key(key) => self.get(id, key),
            Step::Index(index) => self.item(id, *index),
            Step::Inside => self.opened_embedding(id),
        })
    }
}
