//! Visits every value of a resource as it is written, including the documents in its strings.

use std::cell::Cell;

use smallvec::SmallVec;

use super::{Field, InternedPath};
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::krm::ResourceId;
use crate::yaml::{NodeId, Shape, Step, Tree, steps_in};

/// One step from a node to its child. It holds the key's node and not its text, since few paths are ever spelt out.
#[derive(Clone, Copy)]
enum Edge {
    Key(NodeId),
    Index(u32),
    Inside,
}

/// The position of a walk.
pub struct Cursor {
    pub resource: ResourceId,
    pub node: NodeId,
    root_path: InternedPath,
    /// Each ancestor of the node from the root down, with the step that was taken from it.
    ancestors: SmallVec<[(NodeId, Edge); 16]>,
    /// The memory of the long paths that the visitor has asked for, which has yet to count against the growth limit.
    excess: Cell<usize>,
}

impl Cursor {
    /// Returns the field at this position. It is pinned to the node, so a write reaches the node's aliases too.
    pub fn field(&self, tree: &Tree) -> Field {
        let mut field = Field::new(self.resource, self.root_path.clone());
        field.lookups.pinned = Some(self.node);
        // What stands under `<<`, alone or in a list, is a field of the mapping that merges it.
        let mut is_merged = false;
        for &(parent, edge) in &self.ancestors {
            let was_merged = std::mem::take(&mut is_merged);
            match edge {
                Edge::Key(key) => match &*tree.text(key).unwrap_or_default() {
                    "<<" if is_merge(tree, parent, key) => is_merged = true,
                    name => field.path.push_key(name),
                },
                Edge::Index(_) if was_merged => {}
                Edge::Index(index) => field.path.push(Step::Index(index as usize)),
                Edge::Inside => field.path.push(Step::Inside),
            }
        }
        self.excess.set(self.excess.get() + field.path.excess());
        field
    }

    /// Returns the key that the node stands under, if it is the value of a mapping's entry.
    pub fn key(&self) -> Option<NodeId> {
        self.ancestors.last().and_then(|&(_, edge)| if let Edge::Key(key) = edge { Some(key) } else { None })
    }

    pub fn is_under_merge_key(&self, tree: &Tree) -> bool {
        self.ancestors.iter().any(|&(parent, edge)| matches!(edge, Edge::Key(key) if is_merge(tree, parent, key)))
    }

    /// Fails if the path here has a repeated key, since an edit to one of the two entries might have no effect.
    pub fn ensure_unique_keys(&self, tree: &Tree) -> Result<()> {
        for &(parent, edge) in &self.ancestors {
            if let Edge::Key(key) = edge {
                tree.ensure_unique(parent, key)?;
            }
        }
        Ok(())
    }
}

fn is_merge(tree: &Tree, map: NodeId, key: NodeId) -> bool {
    tree.is_named(key, "<<") && tree.get(map, "<<").is_none()
}

/// Where a walk goes after it has visited a value.
pub enum WalkAction {
    /// It leaves out what the value holds.
    Skip,
    /// It goes on to the value's entries or items.
    Children,
    /// It goes on to this root of the document that the value holds as a string.
    Inside(NodeId),
}

impl Editor {
    /// Visits each value for which `is_wanted` holds, parents before children, and locates any error.
    ///
    /// Aliases are visited, but not followed. The visitor must not edit: collect fields, and edit them afterwards.
    pub fn walk(
        &mut self,
        id: ResourceId,
        is_wanted: impl Fn(&Tree, NodeId) -> bool,
        mut visit: impl FnMut(&mut Self, &Cursor) -> Result<WalkAction>,
    ) -> Result<()> {
        let mut cursor = self.start_walk(id)?;
        // A List's items are resources of their own.
        let own_items = self.resources().resource(id).is_list.then(|| self.tree().get(cursor.node, "items")).flatten();
        let mut pending = SmallVec::<[_; 16]>::new();
        loop {
            let action = if Some(cursor.node) == own_items { Ok(WalkAction::Skip) } else { visit(self, &cursor) };
            let tree = self.tree();
            let parent = cursor.node;
            let depth = cursor.ancestors.len();
            let first = pending.len();
            match self.account_for(&cursor, action)? {
                WalkAction::Inside(root) => pending.push((depth, parent, Edge::Inside, root)),
                WalkAction::Children if tree.is_alias(parent) => {}
                WalkAction::Children if tree.shape(parent) == Shape::Map => {
                    for (key, value) in tree.written_entries(parent).filter(|&(key, _)| !tree.is_hidden(key)) {
                        if is_wanted(tree, value) {
                            pending.push((depth, parent, Edge::Key(key), value));
                        }
                    }
                }
                WalkAction::Children => {
                    for (index, item) in (0..).zip(tree.items(parent)).filter(|&(_, item)| is_wanted(tree, item)) {
                        pending.push((depth, parent, Edge::Index(index), item));
                    }
                }
                WalkAction::Skip => {}
            }
            pending[first..].reverse();
            let Some((depth, parent, edge, node)) = pending.pop() else { return Ok(()) };
            cursor.ancestors.truncate(depth);
            cursor.ancestors.push((parent, edge));
            cursor.node = node;
        }
    }

    /// Does the same as [`Self::walk`] for just the scalars that [`Tree::commented_scalars`] has returned.
    pub fn visit_scalars(
        &mut self,
        id: ResourceId,
        scalars: &[NodeId],
        mut visit: impl FnMut(&mut Self, &Cursor) -> Result<WalkAction>,
    ) -> Result<()> {
        let mut cursor = self.start_walk(id)?;
        let root = cursor.node;
        for &scalar in scalars {
            let tree = self.tree();
            let mut child = scalar;
            cursor.ancestors.clear();
            for parent in tree.ancestors(scalar).skip(1) {
                let index = || Edge::Index(tree.items(parent).take_while(|&item| item != child).count() as u32);
                cursor.ancestors.push((parent, tree.key_of(child).map_or_else(index, Edge::Key)));
                if parent == root {
                    break;
                }
                child = parent;
            }
            cursor.ancestors.reverse();
            cursor.node = scalar;
            let action = visit(self, &cursor);
            self.account_for(&cursor, action)?;
        }
        Ok(())
    }

    fn start_walk(&self, id: ResourceId) -> Result<Cursor> {
        let node = self.resources().root(id);
        self.tree().prefetch(node);
        self.tree().budget.charge(steps_in(self.tree().parsed_len(node)))?;
        Ok(Cursor {
            resource: id,
            node,
            root_path: self.root_path.clone(),
            ancestors: SmallVec::new(),
            excess: Cell::new(0),
        })
    }

    /// Charges one visit to the limits, and locates its error.
    fn account_for(&self, cursor: &Cursor, visit: Result<WalkAction>) -> Result<WalkAction> {
        self.tree().budget.charge(4)?;
        if let excess @ 1.. = cursor.excess.take() {
            self.tree().spend(excess)?;
        }
        visit.map_err(|error| self.locate(error, &cursor.field(self.tree())))
    }
}
