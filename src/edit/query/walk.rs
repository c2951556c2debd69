//! Walks the values of a resource as they are written, on into the documents in its strings.

use std::cell::Cell;

use smallvec::SmallVec;

use super::{Field, InternedPath};
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::krm::ResourceId;
use crate::yaml::{NodeId, Shape, Step, Tree, steps_in};

/// One step down, kept as nodes, since few of the paths that are walked are ever spelt out.
#[derive(Clone, Copy)]
enum Via {
    Key(NodeId),
    Index(u32),
    Inside,
}

/// Where a walk is.
pub struct Cursor {
    pub resource: ResourceId,
    pub node: NodeId,
    top: InternedPath,
    /// Each holder of the node, from the top, with the step taken from it.
    trail: SmallVec<[(NodeId, Via); 16]>,
    /// Of the paths that the visit has asked for.
    excess: Cell<usize>,
}

impl Cursor {
    /// A write to this field reaches its aliases too.
    pub fn field(&self, tree: &Tree) -> Field {
        let mut field = Field::new(self.resource, self.top.clone());
        field.known.pinned = Some(self.node);
        // What stands under `<<`, alone or in a list, is a field of the mapping that merges it.
        let mut is_merged = false;
        for &(holder, via) in &self.trail {
            let was_merged = std::mem::take(&mut is_merged);
            match via {
                Via::Key(key) => match &*tree.text(key).unwrap_or_default() {
                    "<<" if is_merge(tree, holder, key) => is_merged = true,
                    name => field.path.push_key(name),
                },
                Via::Index(_) if was_merged => {}
                Via::Index(index) => field.path.push(Step::Index(index as usize)),
                Via::Inside => field.path.push(Step::Inside),
            }
        }
        self.excess.set(self.excess.get() + field.path.excess());
        field
    }

    /// The key that the node stands under.
    pub fn key(&self) -> Option<NodeId> {
        self.trail.last().and_then(|&(_, via)| if let Via::Key(key) = via { Some(key) } else { None })
    }

    pub fn is_under_merge_key(&self, tree: &Tree) -> bool {
        self.trail.iter().any(|&(holder, via)| matches!(via, Via::Key(key) if is_merge(tree, holder, key)))
    }

    /// Fails where the way here goes by a repeated key, since an edit might not count.
    pub fn ensure_unique_keys(&self, tree: &Tree) -> Result<()> {
        for &(holder, via) in &self.trail {
            if let Via::Key(key) = via {
                tree.ensure_unique(holder, key)?;
            }
        }
        Ok(())
    }
}

fn is_merge(tree: &Tree, map: NodeId, key: NodeId) -> bool {
    tree.is_named(key, "<<") && tree.get(map, "<<").is_none()
}

/// Where to go from a value.
pub enum WalkAction {
    Skip,
    Children,
    /// The root of the document that the value holds.
    Inside(NodeId),
}

impl Editor {
    /// Visits each wanted value before what it holds, and says where any error happened. Aliases
    /// are visited but not followed. Edit once the walk is over.
    pub fn walk(
        &mut self,
        id: ResourceId,
        is_wanted: impl Fn(&Tree, NodeId) -> bool,
        mut visit: impl FnMut(&mut Self, &Cursor) -> Result<WalkAction>,
    ) -> Result<()> {
        let mut place = self.start_walk(id)?;
        // A List's items are resources of their own.
        let own_items = self.resources().resource(id).is_list.then(|| self.tree().get(place.node, "items")).flatten();
        let mut pending = SmallVec::<[_; 16]>::new();
        loop {
            let next = if Some(place.node) == own_items { Ok(WalkAction::Skip) } else { visit(self, &place) };
            let (tree, holder, depth, first) = (self.tree(), place.node, place.trail.len(), pending.len());
            match self.account_for(&place, next)? {
                WalkAction::Inside(root) => pending.push((depth, holder, Via::Inside, root)),
                WalkAction::Children if tree.is_alias(holder) => {}
                WalkAction::Children if tree.shape(holder) == Shape::Map => {
                    for (key, value) in tree.written_entries(holder).filter(|&(key, _)| !tree.is_hidden(key)) {
                        if is_wanted(tree, value) {
                            pending.push((depth, holder, Via::Key(key), value));
                        }
                    }
                }
                WalkAction::Children => {
                    for (index, item) in (0..).zip(tree.items(holder)).filter(|&(_, item)| is_wanted(tree, item)) {
                        pending.push((depth, holder, Via::Index(index), item));
                    }
                }
                WalkAction::Skip => {}
            }
            pending[first..].reverse();
            let Some((depth, holder, via, node)) = pending.pop() else { return Ok(()) };
            place.trail.truncate(depth);
            place.trail.push((holder, via));
            place.node = node;
        }
    }

    /// As [`Self::walk`], for just the scalars that [`Tree::commented_scalars`] gave.
    pub fn visit_scalars(
        &mut self,
        id: ResourceId,
        scalars: &[NodeId],
        mut visit: impl FnMut(&mut Self, &Cursor) -> Result<WalkAction>,
    ) -> Result<()> {
        let mut place = self.start_walk(id)?;
        let root = place.node;
        for &scalar in scalars {
            let (tree, mut child) = (self.tree(), scalar);
            place.trail.clear();
            for holder in tree.ancestors(scalar).skip(1) {
                let index = || Via::Index(tree.items(holder).take_while(|&item| item != child).count() as u32);
                place.trail.push((holder, tree.key_of(child).map_or_else(index, Via::Key)));
                if holder == root {
                    break;
                }
                child = holder;
            }
            place.trail.reverse();
            place.node = scalar;
            let next = visit(self, &place);
            self.account_for(&place, next)?;
        }
        Ok(())
    }

    #[inline]
    fn start_walk(&self, id: ResourceId) -> Result<Cursor> {
        let node = self.resources().root(id);
        self.tree().prefetch(node);
        self.tree().budget.charge(steps_in(self.tree().parsed_len(node)))?;
        Ok(Cursor { resource: id, node, top: self.top.clone(), trail: SmallVec::new(), excess: Cell::new(0) })
    }

    #[inline]
    fn account_for(&self, place: &Cursor, visit: Result<WalkAction>) -> Result<WalkAction> {
        self.tree().budget.charge(4)?;
        if let excess @ 1.. = place.excess.take() {
            self.tree().spend(excess)?;
        }
        visit.map_err(|error| self.locate(error, &place.field(self.tree())))
    }
}
