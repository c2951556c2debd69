//! `List`s, whose items are resources of their own.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::{ResourceId, Resources};
use crate::diagnostic::Result;
use crate::krm::SopsMode;
use crate::yaml::{NodeId, Shape};

#[derive(Default)]
pub(in crate::krm) struct Lists {
    members: FxHashMap<ResourceId, Vec<ResourceId>>,
    /// Edited since their items were last looked at.
    edited: Vec<ResourceId>,
}

impl Resources {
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
    pub fn invalidate_list(&mut self, id: ResourceId) {
        let resource = self.resource(id);
        if (resource.is_list || resource.identity.kind.ends_with("List")) && self.lists.edited.last() != Some(&id) {
            self.lists.edited.push(id);
        }
    }

    /// Brings the resources up to date with the edits to their `List`s. Gives those that changed.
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

    pub(super) fn refresh_list(&mut self, id: ResourceId) {
        let items = self.resources_in(id);
        if items.is_none() && !self.resource(id).is_list {
            return;
        }
        self.resource_mut(id).is_list = items.is_some();
        let list = self.resource(id);
        let (role, disposition, file, sops_mode) =
            (list.given_role, list.disposition, list.file.clone(), list.sops_mode);
        let members: Vec<_> = items.into_iter().flatten().map(|item| self.add(item, role, disposition)).collect();
        for &member in &members {
            if !std::mem::replace(&mut self.resource_mut(member).is_member, true) {
                self.set_file(member, file.clone());
                for inner in self.with_members(member).into_iter().filter(|_| sops_mode.is_some()) {
                    self.resource_mut(inner).sops_mode = Some(SopsMode::Whole);
                }
            }
        }
        let present: FxHashSet<ResourceId> = members.iter().copied().collect();
        let before = self.lists.members.insert(id, members).unwrap_or_default();
        before.into_iter().filter(|member| !present.contains(member)).for_each(|member| self.mark_removed(member));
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
