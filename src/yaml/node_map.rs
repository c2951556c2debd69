//! Large values by node. They lie in the order that they came, which is mostly the order in which
//! they are read, and only a small table is hashed and grown.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::NodeId;

pub(super) struct NodeMap<T> {
    positions: FxHashMap<NodeId, u32>,
    values: Vec<T>,
}

impl<T> Default for NodeMap<T> {
    fn default() -> Self {
        Self { positions: FxHashMap::default(), values: Vec::new() }
    }
}

impl<T> NodeMap<T> {
    pub fn get(&self, id: NodeId) -> Option<&T> {
        self.values.get(*self.positions.get(&id)? as usize)
    }

    pub fn get_mut(&mut self, id: NodeId) -> Option<&mut T> {
        self.values.get_mut(*self.positions.get(&id)? as usize)
    }

    pub fn insert(&mut self, id: NodeId, value: T) {
        match self.positions.entry(id) {
            Entry::Occupied(known) => self.values[*known.get() as usize] = value,
            Entry::Vacant(place) => {
                place.insert(self.values.len() as u32);
                self.values.push(value);
            }
        }
    }
}
