//! `List`s, whose items are resources of their own.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::{Package, ResourceId};
use crate::krm::Seal;
use crate::yaml::{NodeId, Shape};

#[derive(Default)]
pub(in crate::krm) struct Lists {
    members: FxHashMap<ResourceId, Vec<ResourceId>>,
    /// Edited since their items were last looked at.
    edited: Vec<ResourceId>,
}

impl Package {
    /// The resource, and all that it holds as a `List`.
    pub fn with_members(&self, id: ResourceId) -> SmallVec<[ResourceId; 1]> {
        let (mut all, mut next): (SmallVec<_>, _) = (smallvec![id], 0);
        while let Some(id) = all.get(next).filter(|_| !self.lists.members.is_empty()) {
            all.extend(self.lists.members.get(id).into_iter().flatten().copied());
            next += 1;
        }
        all
    }

    /// Notes an edit that may have changed, added or removed the items of a `List`.
    pub fn outdate_list(&mut self, id: ResourceId) {
        let resource = self.resource(id);
        if (resource.is_list || resource.identity.kind.ends_with("List")) && self.lists.edited.last() != Some(&id) {
            self.lists.edited.push(id);
        }
    }

    /// Brings the resources up to date with the edits to their `List`s. Gives those that changed.
    pub fn follow_lists(&mut self) -> Vec<ResourceId> {
        let mut changed = Vec::new();
        while let Some(id) = self.lists.edited.pop() {
            self.follow_list(id);
            for member in self.lists.members.get(&id).cloned().unwrap_or_default() {
                if self.tree.is_edited(self.root(member)) {
                    self.refresh(member);
                    self.outdate_list(member);
                    changed.push(member);
                }
            }
        }
        changed
    }

    pub(super) fn follow_list(&mut self, id: ResourceId) {
        let items = self.resources_in(id);
        if items.is_none() && !self.resource(id).is_list {
            return;
        }
        self.resource_mut(id).is_list = items.is_some();
        let list = self.resource(id);
        let (role, origin, file, seal) = (list.given_role, list.origin, list.file.clone(), list.seal);
        let members: Vec<_> = items.into_iter().flatten().map(|item| self.add(item, role, origin)).collect();
        for &member in &members {
            if !std::mem::replace(&mut self.resource_mut(member).is_member, true) {
                self.set_file(member, file.clone());
                for inner in self.with_members(member).into_iter().filter(|_| seal.is_some()) {
                    self.resource_mut(inner).seal = Some(Seal::Whole);
                }
            }
        }
        self.tree.work.add(2 * members.len());
        let present: FxHashSet<ResourceId> = members.iter().copied().collect();
        let before = self.lists.members.insert(id, members).unwrap_or_default();
        before.into_iter().filter(|member| !present.contains(member)).for_each(|member| self.dismiss(member));
    }

    /// None unless it is a `List` of resources. A custom kind may end in `List` too, but has a name.
    fn resources_in(&self, id: ResourceId) -> Option<Vec<NodeId>> {
        let (tree, identity) = (&self.tree, self.identity(id));
        let items = tree.get(identity.kind.ends_with("List").then(|| self.root(id))?, "items");
        let items = items.map(|items| tree.all_items(items)).unwrap_or_default();
        let is_resource = |&item: &NodeId| tree.shape(item) == Shape::Map && tree.get(item, "kind").is_some();
        let is_list = match items.is_empty() {
            true => identity.kind == "List" || identity.name.is_empty(),
            false => items.iter().all(is_resource),
        };
        is_list.then_some(items)
    }
}
