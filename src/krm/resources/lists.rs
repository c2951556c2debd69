//! `List`s, whose items are resources of their own.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::{ResourceId, Resources};
use crate::diagnostic::Result;
use crate::krm::SopsMode;
use crate::yaml::{NodeId, Shape};

#[derive(Default)]
pub(in crate::krm) struct Lists {
    /// The resources that are the items of each `List`.
    members: FxHashMap<ResourceId, Vec<ResourceId>>,
    /// The `List`s that have been edited since their items were last read.
    edited: Vec<ResourceId>,
}

impl Resources {
    /// Returns the resource, and if it is a `List`, its items at any depth.
    pub fn with_list_items(&self, id: ResourceId) -> SmallVec<[ResourceId; 1]> {
        let mut all: SmallVec<_> = smallvec![id];
        let mut next = 0;
        while let Some(id) = all.get(next).filter(|_| !self.lists.members.is_empty()) {
            all.extend(self.lists.members.get(id).into_iter().flatten().copied());
            next += 1;
        }
        all
    }

    /// Records an edit that may have changed, added or removed the items of a `List`.
    pub fn invalidate_list(&mut self, id: ResourceId) {
        let resource = self.resource(id);
        if (resource.is_list || resource.identity.kind.ends_with("List")) && self.lists.edited.last() != Some(&id) {
            self.lists.edited.push(id);
        }
    }

    /// Reads the items of the edited `List`s again, and returns those that have changed.
    pub fn refresh_lists(&mut self) -> Result<Vec<ResourceId>> {
        let mut changed = Vec::new();
        while let Some(id) = self.lists.edited.pop() {
            self.refresh_list(id);
            for member in self.lists.members.get(&id).cloned().unwrap_or_default() {
                self.tree.budget.charge(2)?;
                if self.tree.is_edited(self.root(member)) {
                    self.refresh(member);
                    self.invalidate_list(member);
                    changed.push(member);
                }
            }
        }
        Ok(changed)
    }

    /// Registers the current items of a `List` as resources, and removes those that it no longer has.
    pub(super) fn refresh_list(&mut self, id: ResourceId) {
        let items = self.resources_in(id);
        if items.is_none() && !self.resource(id).is_list {
            return;
        }
        self.resource_mut(id).is_list = items.is_some();
        let list = self.resource(id);
        let role = list.given_role;
        let disposition = list.disposition;
        let file = list.file.clone();
        let sops_mode = list.sops_mode;
        let members: Vec<_> = items.into_iter().flatten().map(|item| self.add(item, role, disposition)).collect();
        for &member in &members {
            if !std::mem::replace(&mut self.resource_mut(member).is_member, true) {
                self.set_file(member, file.clone());
                for inner in self.with_list_items(member).into_iter().filter(|_| sops_mode.is_some()) {
                    self.resource_mut(inner).sops_mode = Some(SopsMode::Whole);
                }
            }
        }
        let present: FxHashSet<ResourceId> = members.iter().copied().collect();
        let before = self.lists.members.insert(id, members).unwrap_or_default();
        for member in before.into_iter().filter(|member| !present.contains(member)) {
            self.mark_removed(member);
        }
    }

    /// Returns the items if the resource is a `List` of resources. A custom kind may end in `List` too, but has a
    /// name.
    fn resources_in(&self, id: ResourceId) -> Option<Vec<NodeId>> {
        let tree = &self.tree;
        let identity = self.identity(id);
        let items = tree.get(identity.kind.ends_with("List").then(|| self.root(id))?, "items");
        let items = items.map(|items| tree.all_items(items)).unwrap_or_default();
        let is_resource = |&item: &NodeId| tree.shape(item) == Shape::Map && tree.get(item, "kind").is_some();
        let is_list = if items.is_empty() {
            identity.kind == "List" || identity.name.is_empty()
        } else {
            items.iter().all(is_resource)
        };
        is_list.then_some(items)
    }
}
