//! Edits by path. Each acts as if aliases and merge keys had been expanded first, and expands only those
//! that it must. [`Tree::set`], which takes a node, does change that node's aliases.

mod aliases;
mod assign;
mod batch;
mod checks;
mod comment;
mod detach;
mod primitives;
mod style;

use super::{Error, NodeId, NotEmbedded, Shape, SourceId, Step, Tree, Value};

pub use batch::TextEdit;

/// An item of a list that is being rearranged.
#[derive(Debug, Hash)]
pub enum ArrangedItem {
    /// The item that is now at this index, which keeps its text and comments.
    Keep(usize),
    New(Value),
}

impl Tree {
    /// Writes a value, adding the path's last key if it is missing. Returns whether that is a change.
    ///
    /// Setting `a` to `z`, and then `b` to `1`:
    ///
    /// ```text
    /// a: 'x' # why   ->   a: 'z' # why
    ///                     b: 1
    /// ```
    pub fn set_at(&mut self, root: NodeId, path: &[Step], value: &Value) -> Result<bool, Error> {
        if let Some(id) = self.find_unshared(root, path) {
            return self.set(id, value);
        }
        match (self.find(root, path), path.split_last()) {
            (Some(old), _) if self.has_value(old, value) => return self.put_after_merges(old),
            (None, Some((Step::Key(key), parent))) => {
                let map = self.find_for_edit_as(Shape::Map, root, parent)?;
                self.put_entry(map, &super::Scalar::string(key), value)?;
            }
            _ => {
                let id = self.find_for_edit(root, path)?;
                self.assign(id, value)?;
            }
        }
        Ok(true)
    }

    /// Inserts items into the list at `path`, before `index`. They take the style of their neighbours.
    ///
    /// ```text
    /// - 'a'   ->   - 'a'
    /// - 'c'        - 'b'
    ///              - 'c'
    /// ```
    pub fn insert_at(&mut self, root: NodeId, path: &[Step], index: usize, items: &[Value]) -> Result<(), Error> {
        if items.is_empty() {
            return Ok(());
        }
        let list = self.find_for_edit_as(Shape::List, root, path)?;
        self.insert_items(list, index, items)
    }

    /// Removes an entry or an item, with its comments.
    ///
    /// ```text
    /// a: 1        ->   a: 1
    /// # About b.
    /// b: 2
    /// ```
    pub fn remove_at(&mut self, root: NodeId, path: &[Step]) -> Result<(), Error> {
        match path.split_last() {
            Some((Step::Key(key), parent)) => {
                let map = self.find_for_edit_as(Shape::Map, root, parent)?;
                self.remove_entry(map, key)
            }
            Some((Step::Index(index), parent)) => {
                let list = self.find_for_edit_as(Shape::List, root, parent)?;
                self.remove_item(list, *index)
            }
            _ => Err(Error::NoSuchPath),
        }
    }

    /// Renames a key of the mapping at `path`, and returns whether that was possible. The key must be
    /// written in that mapping, and have no anchor or tag.
    ///
    /// ```text
    /// a: 1 # why   ->   b: 1 # why
    /// ```
    pub fn rename_at(&mut self, root: NodeId, path: &[Step], old: &str, new: &str) -> Result<bool, Error> {
        let is_plain = |map| {
            let key = self.own_entry(map, old).filter(|own| !own.repeated).map(|own| own.key);
            key.is_some_and(|key| self.props(key).is_none() && !self.is_alias(key))
                && self.merged_entry(map, old).is_none()
                && self.get(map, new).is_none()
        };
        if new == "<<" || !self.find(root, path).is_some_and(is_plain) {
            return Ok(false);
        }
        let map = self.find_for_edit_as(Shape::Map, root, path)?;
        self.rename_key(map, old, new).map(|()| true)
    }

    /// Makes the list at `path` hold exactly `items`. Returns whether that is a change.
    ///
    /// With `[Keep(1), New(c)]`:
    ///
    /// ```text
    /// - a         ->   - b # why
    /// - b # why        - c
    /// ```
    pub fn arrange_at(&mut self, root: NodeId, path: &[Step], items: &[ArrangedItem]) -> Result<bool, Error> {
        let stays =
            items.iter().enumerate().all(|(at, item)| matches!(item, ArrangedItem::Keep(index) if *index == at));
        if stays && self.find(root, path).is_some_and(|list| self.len(list) == items.len()) {
            return Ok(false);
        }
        let list = self.find_for_edit_as(Shape::List, root, path)?;
        self.arrange(list, items).map(|()| true)
    }

    /// Makes a source hold exactly these documents, besides its empty ones. A document from another
    /// source comes with its text and its edits, and that source must then be given its own new list.
    ///
    /// With the second root and then the first:
    ///
    /// ```text
    /// a: 1   ->   b: 2
    /// ---         ---
    /// b: 2        a: 1
    /// ```
    pub fn arrange_documents(&mut self, source: SourceId, roots: &[NodeId]) -> Result<(), Error> {
        if self.documents(source).eq(roots.iter().copied()) {
            return Ok(());
        }
        let stream = self.stream(source);
        for (position, &root) in roots.iter().enumerate() {
            let was_here = std::mem::replace(&mut self.nodes[root.index()].parent, stream) == stream;
            if !was_here || position + 1 < roots.len() {
                self.terminate_node(root);
            }
        }
        *self.children_mut(stream)? = roots.iter().copied().collect();
        Ok(())
    }

    /// Removes items and documents from the lists or streams that hold them, with one pass over each
    /// list.
    ///
    /// ```text
    /// [a, b, c]   ->   [b]
    /// ```
    pub fn remove_nodes(&mut self, nodes: &[NodeId]) -> Result<(), Error> {
        let mut nodes: Vec<_> = nodes.iter().map(|&id| (self.node(id).parent, id)).collect();
        nodes.sort_unstable();
        for siblings in nodes.chunk_by(|a, b| a.0 == b.0) {
            let list = siblings[0].0;
            let kept = self.items(list).enumerate().filter(|(_, id)| siblings.binary_search(&(list, *id)).is_err());
            let kept: Vec<ArrangedItem> = kept.map(|(index, _)| ArrangedItem::Keep(index)).collect();
            self.arrange(list, &kept)?;
        }
        Ok(())
    }

    /// Returns the node at `path`, after expanding the aliases and merge keys through which an edit to
    /// it would change another place.
    fn find_for_edit(&mut self, root: NodeId, path: &[Step]) -> Result<NodeId, Error> {
        let mut id = self.unshare_for_edit(root)?;
        for step in path {
            let child = match step {
                Step::Key(key) => self.own_value(id, key)?,
                Step::Index(index) => self.item(id, *index),
                Step::Inside => match self.embedded(id) {
                    Err(NotEmbedded::Limit(error)) => return Err(error),
                    document => document.ok(),
                },
            };
            id = self.unshare_for_edit(child.ok_or(Error::NoSuchPath)?)?;
        }
        Ok(id)
    }

    /// Unshares a node on an edit's path, unless the edit is meant to reach the node's aliases.
    fn unshare_for_edit(&mut self, id: NodeId) -> Result<NodeId, Error> {
        if self.edits_reach_aliases && !self.is_alias(id) { Ok(id) } else { self.unshare(id) }
    }

    fn find_for_edit_as(&mut self, shape: Shape, root: NodeId, path: &[Step]) -> Result<NodeId, Error> {
        let id = self.find_for_edit(root, path)?;
        if self.shape(id) == shape { Ok(id) } else { Err(Error::NoSuchPath) }
    }
}
