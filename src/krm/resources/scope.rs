//! Limits the resources that one step of a Kptfile's pipeline sees.

use std::ops::Range;

use super::{ResourceId, Resources};
use crate::krm::Role;
use crate::krm::select::Index;

/// The resources that the running step sees. All others are hidden from it.
pub(in crate::krm) struct Scope {
    /// The visible resources, in order.
    pub ids: Vec<ResourceId>,
    /// The number of resources when the scope began. Those that the step adds later are visible too.
    pub count_at_entry: usize,
    /// The roles that the step has replaced, oldest first.
    pub roles: Vec<(ResourceId, Role)>,
}

impl Resources {
    /// Hides all but these resources, and the items of those that are `List`s. The time that this takes does not depend on the hidden ones.
    pub fn enter_scope(&mut self, ids: &[ResourceId]) {
        let mut ids: Vec<ResourceId> = ids.iter().flat_map(|&id| self.with_list_items(id)).collect();
        ids.sort_unstable();
        self.scope = Some(Scope { ids, count_at_entry: self.count(), roles: Vec::new() });
        *self.index.get_mut() = Index::unbuilt();
    }

    /// Shows all resources again, and restores their roles: one step's config or patch file is an ordinary resource to
    /// the next.
    pub fn leave_scope(&mut self) {
        for (id, role) in self.scope.take().into_iter().flat_map(|scope| scope.roles).rev() {
            self.resource_mut(id).given_role = role;
        }
        *self.index.get_mut() = Index::unbuilt();
    }

    /// Does the same as [`Self::ids`], but includes the hidden resources.
    pub fn ids_ignoring_scope(&self) -> impl Iterator<Item = ResourceId> {
        (0..self.count()).map(ResourceId).filter(|&id| !self.resource(id).is_removed())
    }

    /// Returns the visible resources, as a list of ids followed by a range of indexes.
    pub(super) fn ids_in_scope(&self) -> (&[ResourceId], Range<usize>) {
        self.scope.as_ref().map_or((&[], 0..self.count()), |scope| (&scope.ids, scope.count_at_entry..self.count()))
    }

    pub(super) fn is_in_scope(&self, id: ResourceId) -> bool {
        let (ids, others) = self.ids_in_scope();
        others.contains(&id.0) || ids.binary_search(&id).is_ok()
    }
}
