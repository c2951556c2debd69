//! Finding a child by key or index, through merge keys, and quickly in large collections.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Shape;
use super::list_index::TextIndex;
use crate::yaml::node::{Syntax, flag};
use crate::yaml::overlay::Edit;
use crate::yaml::{Error, NodeId, Step, Tree};

/// A collection with more children than this gets an index the first time that it is searched.
pub const SCAN_LIMIT: usize = 48;

#[derive(Clone, Copy, Debug)]
pub struct MapEntry {
    pub key: NodeId,
    pub value: NodeId,
    /// The key stands more than once; this is its last entry, the one that counts.
    pub repeated: bool,
}

#[derive(Default)]
pub struct Indexes {
    pub keys: FxHashMap<NodeId, FxHashMap<SmolStr, MapEntry>>,
    /// So that a miss in a large mapping that merges does not go through all its keys.
    pub merge_keys: FxHashMap<NodeId, Vec<NodeId>>,
    /// Only for lists that are as they were parsed.
    pub items: FxHashMap<NodeId, Vec<NodeId>>,
    /// By list and key.
    pub texts: FxHashMap<NodeId, FxHashMap<SmolStr, TextIndex>>,
    /// Whether a long list was parsed with aliases in it, or is one.
    pub with_aliases: FxHashMap<NodeId, bool>,
}

impl Indexes {
    pub fn forget(&mut self, id: NodeId) {
        self.keys.remove(&id);
        self.merge_keys.remove(&id);
        self.items.remove(&id);
        self.texts.remove(&id);
    }
}

/// Takes alternating keys and values two at a time.
pub fn pairs(mut children: impl Iterator<Item = NodeId>) -> impl Iterator<Item = (NodeId, NodeId)> {
    std::iter::from_fn(move || Some((children.next()?, children.next()?)))
}

impl Tree {
    /// The keys and values that are written in a mapping, `<<` and hidden ones included.
    pub fn written_entries(&self, map: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        pairs(self.children_as(Shape::Map, map)).filter(|(key, _)| !self.node(*key).has(flag::REMOVED))
    }

    /// The keys and values that a mapping has, merged ones last; none for anything else.
    pub fn entries(&self, map: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let map = self.resolve(map);
        self.own_entries(map).chain(self.merged_entries(map))
    }

    pub(in crate::yaml) fn own_entries(&self, map: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let merges = self.node(map).has(flag::MERGES);
        self.written_entries(map)
            .filter(move |&(key, value)| !(self.is_hidden(key) || (merges && self.is_merge(key, value))))
    }

    pub fn is_hidden(&self, key: NodeId) -> bool {
        self.node(key).has(flag::HIDDEN)
    }

    /// Keeps an entry from every reader but [`Self::written_entries`]. It is still written.
    pub fn hide(&mut self, key: NodeId) {
        self.set_flag(key, flag::HIDDEN);
        let map = self.node(key).parent;
        self.indexes.get_mut().keys.remove(&map);
    }

    pub(in crate::yaml) fn own_entry(&self, map: NodeId, name: &str) -> Option<MapEntry> {
        if self.has_simple_keys(map) { self.simple_entry(map, name) } else { self.any_own_entry(map, name) }
    }

    /// Whether the node is a mapping that is known to repeat no key and to merge nothing.
    #[inline]
    pub(in crate::yaml) fn has_simple_keys(&self, map: NodeId) -> bool {
        self.node(map).flags & (flag::SIMPLE_KEYS | flag::EDITED) == flag::SIMPLE_KEYS
    }

    /// The hottest loop of every function.
    #[inline(always)]
    fn simple_entry(&self, map: NodeId, name: &str) -> Option<MapEntry> {
        let (mut at, end) = (map.index() + 1, self.node(map).link as usize);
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

    /// Whether a key's text is `name`.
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

    /// Fails if `key`, which is one of the mapping's, stands there more than once.
    #[inline(always)]
    pub fn ensure_unique(&self, map: NodeId, key: NodeId) -> Result<(), Error> {
        if self.has_simple_keys(map) {
            return Ok(());
        }
        self.get_unique(map, &self.text(key).unwrap_or_default()).map(drop)
    }

    pub fn get(&self, map: NodeId, name: &str) -> Option<NodeId> {
        self.entry(map, name).map(|found| found.value)
    }

    /// As [`Self::get`], for a value that an edit depends on, so a repeated key is an error.
    pub fn get_unique(&self, map: NodeId, name: &str) -> Result<Option<NodeId>, Error> {
        match self.entry(map, name) {
            Some(found) if found.repeated => Err(Error::RepeatedKey(name.into())),
            found => Ok(found.map(|found| found.value)),
        }
    }

    /// The text under a key, unless it is missing, null or a collection.
    pub fn get_text(&self, map: NodeId, name: &str) -> Option<std::borrow::Cow<'_, str>> {
        self.text_unless_null(self.get(map, name)?)
    }

    /// The number of items in a list.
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

    /// As collecting [`Self::items`], but quicker for a long list.
    pub fn all_items(&self, list: NodeId) -> Vec<NodeId> {
        let known = self.edit(list).is_none().then(|| self.indexes.borrow().items.get(&list).cloned());
        known.flatten().unwrap_or_else(|| self.items(list).collect())
    }

    fn with_item_index<T>(&self, list: NodeId, read: impl FnOnce(&[NodeId]) -> T) -> T {
        read(self.indexes.borrow_mut().items.entry(list).or_insert_with(|| self.items(list).collect()))
    }

    /// Follows a path. It goes into a string only if [`Self::embedded`] has opened that string.
    pub fn find(&self, root: NodeId, path: &[Step]) -> Option<NodeId> {
        path.iter().try_fold(root, |id, step| match step {
            Step::Key(key) => self.get(id, key),
            Step::Index(index) => self.item(id, *index),
            Step::Inside => self.opened_embedding(id),
        })
    }
}
