//! A part of the resources that is, for one step, all that there is.

use std::ops::Range;

use super::{ResourceId, Resources};
use crate::krm::Role;
use crate::krm::select::Index;

pub(in crate::krm) struct Scope {
    /// In order.
    pub ids: Vec<ResourceId>,
    /// How many resources there were when it began. Those that the step adds are within it.
    pub known: usize,
    /// The roles that the step has replaced, oldest first.
    pub roles: Vec<(ResourceId, Role)>,
}

impl Resources {
    /// Hides all but these resources and their members, in time that depends on them alone.
    pub fn enter_scope(&mut self, ids: &[ResourceId]) {
        let mut ids: Vec<ResourceId> = ids.iter().flat_map(|&id| self.with_members(id)).collect();
        ids.sort_unstable();
        self.scope = Some(Scope { ids, known: self.count(), roles: Vec::new() });
        *self.index.get_mut() = Index::unbuilt();
    }

    /// A config or a patch file of that step is an ordinary resource to the next.
    pub fn leave_scope(&mut self) {
        for (id, role) in self.scope.take().into_iter().flat_map(|scope| scope.roles).rev() {
            self.resource_mut(id).given_role = role;
        }
        *self.index.get_mut() = Index::unbuilt();
    }

    /// As [`Self::ids`], with those that are hidden.
    pub fn ids_ignoring_scope(&self) -> impl Iterator<Item = ResourceId> {
        (0..self.count()).map(ResourceId).filter(|&id| !self.resource(id).is_removed())
    }

    /// Some of the ids that are not hidden, and the numbers of all the others.
    pub(super) fn ids_in_scope(&self) -> (&[ResourceId], Range<usize>) {
        self.scope.as_ref().map_or((&[], 0..self.count()), |scope| (&scope.ids, scope.known..self.count()))
    }

    pub(super) fn is_in_scope(&self, id: ResourceId) -> bool {
        let (ids, others) = self.ids_in_scope();
        others.contains(&id.0) || ids.binary_search(&id).is_ok()
    }
}
