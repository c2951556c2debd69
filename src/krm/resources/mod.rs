//! The resources of a run, in the tree that holds their text.

mod crds;
mod lists;
mod roles;
mod scope;
mod sources;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::resource::Presence;
use super::select::Index;
use super::{Disposition, FileRef, Identity, Resource, Role, SopsMode};
use crate::diagnostic::Result;
use crate::yaml::{NodeId, Tree};
use crds::Crds;
use lists::Lists;
use scope::Scope;
use sources::Sources;

pub use sources::mentions_secrets;

/// The index of a resource in its [`Resources`]. Ids are ordered as the resources were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId(pub(super) usize);

/// All resources of a run, with the tree that holds their text and the indexes that find them.
#[derive(Default)]
pub struct Resources {
    pub tree: Tree,
    pub sources: Sources,
    resources: Vec<Resource>,
    by_root: FxHashMap<NodeId, ResourceId>,
    pub(super) lists: Lists,
    pub(super) index: RefCell<Index>,
    pub(super) crds: Crds,
    pub(super) scope: Option<Scope>,
    /// The resources that the running step has deleted.
    removed_in_step: Vec<ResourceId>,
    /// The roots of deleted resources that are still in the text. Removing many at once is far faster.
    unswept: Vec<NodeId>,
    deleted: usize,
    /// Whether a file has been added since the kustomizations were last read.
    pub(super) has_new_files: bool,
}

impl Resources {
    pub fn new() -> Self {
        Self { tree: Tree::with_origins(), ..Self::default() }
    }

    /// Reserves memory for that many more resources.
    pub fn reserve(&mut self, count: usize) {
        self.resources.reserve(count);
        self.by_root.reserve(count);
    }

    /// Registers a document as a resource, and the items of a `List` too. For a known document, it only returns the
    /// id.
    pub fn add(&mut self, root: NodeId, role: Role, disposition: Disposition) -> ResourceId {
        if let Some(&known) = self.by_root.get(&root) {
            return known;
        }
        self.tree.prefetch(root);
        let id = ResourceId(self.resources.len());
        let identity = Arc::new(Identity::read(&self.tree, root));
        self.index.get_mut().add(id, &identity, None);
        self.index.get_mut().forget_files();
        self.by_root.insert(root, id);
        self.resources.push(Resource {
            root,
            identity,
            previous_identities: Vec::new(),
            file: None,
            disposition,
            is_list: false,
            is_member: false,
            is_named: false,
            feeds_secret: self.sources.is_in_secret_file(&self.tree, root),
            is_tainted: false,
            sops_mode: SopsMode::of(&self.tree, root),
            used_as: None,
            given_role: role,
            presence: Presence::Present,
        });
        self.index_crd(id);
        self.index_labels(id);
        self.refresh_list(id);
        id
    }

    /// Gives a document a role. If it is not yet a resource, it becomes one that is never written.
    pub fn add_support(&mut self, root: NodeId, role: Role) {
        let id = self.add(root, role, Disposition::Support);
        self.set_role(id, role);
    }

    /// Sets the role of a resource and its items. Within a scope, the role lasts until the scope ends.
    pub fn set_role(&mut self, id: ResourceId, role: Role) {
        for id in self.with_list_items(id) {
            let old = std::mem::replace(&mut self.resource_mut(id).given_role, role);
            if let Some(scope) = &mut self.scope {
                scope.roles.push((id, old));
            }
        }
    }

    pub fn set_disposition(&mut self, id: ResourceId, disposition: Disposition) {
        for id in self.with_list_items(id) {
            self.resource_mut(id).disposition = disposition;
        }
    }

    /// Returns the number of resources, including deleted ones.
    pub(super) fn count(&self) -> usize {
        self.resources.len()
    }

    pub fn set_file(&mut self, id: ResourceId, file: Option<Arc<FileRef>>) {
        for id in self.with_list_items(id) {
            self.resource_mut(id).file.clone_from(&file);
        }
        self.index.get_mut().forget_files();
        self.has_new_files |= file.is_some();
        if let Some(implied) = self.resource(id).implied_identity() {
            self.index.get_mut().add(id, &implied, None);
        }
    }

    /// Records that the resource's file was named on the command line.
    pub fn set_named(&mut self, id: ResourceId) {
        for id in self.with_list_items(id) {
            self.resource_mut(id).is_named = true;
        }
    }

    /// Records that the resource holds a secret value, so that no message shows its values.
    pub fn taint(&mut self, id: ResourceId) {
        self.resource_mut(id).is_tainted = true;
        self.sources.may_hold_secrets = true;
    }

    /// Returns the resource whose root is this node.
    pub fn id_of(&self, root: NodeId) -> Option<ResourceId> {
        self.by_root.get(&root).copied()
    }

    /// Returns the innermost resource that holds a node.
    pub fn resource_containing(&self, node: NodeId) -> Option<ResourceId> {
        self.tree.ancestors(node).find_map(|ancestor| self.id_of(ancestor))
    }

    /// Returns, in order, the resources that are in scope and not deleted.
    pub fn ids(&self) -> impl Iterator<Item = ResourceId> {
        let (ids, others) = self.ids_in_scope();
        ids.iter().copied().chain(others.map(ResourceId)).filter(|&id| !self.resource(id).is_removed())
    }

    /// Returns the roots of the documents that configs have generated, which are written after all others.
    pub fn generated(&self) -> impl Iterator<Item = NodeId> {
        let resources = self.ids().map(|id| self.resource(id));
        resources.filter(|it| it.disposition == Disposition::Generated && !it.is_member).map(|resource| resource.root)
    }

    pub fn resource(&self, id: ResourceId) -> &Resource {
        &self.resources[id.0]
    }

    pub(super) fn resource_mut(&mut self, id: ResourceId) -> &mut Resource {
        &mut self.resources[id.0]
    }

    pub fn root(&self, id: ResourceId) -> NodeId {
        self.resource(id).root
    }

    pub fn identity(&self, id: ResourceId) -> &Arc<Identity> {
        &self.resource(id).identity
    }

    /// Reads a resource's identity again after an edit, and returns the old one if it has changed.
    pub fn refresh(&mut self, id: ResourceId) -> Option<Arc<Identity>> {
        let new = Identity::read(&self.tree, self.root(id));
        let identity = &mut self.resources[id.0].identity;
        let old = (new != **identity).then(|| std::mem::replace(identity, Arc::new(new)));
        if let Some(old) = &old {
            self.index.get_mut().add(id, identity, Some(old));
        }
        self.index_crd(id);
        self.index_labels(id);
        old
    }

    /// Does the work of [`Self::refresh`] faster if only `key` of `metadata` was edited, which is `name` or
    /// `namespace`. Returns whether it has changed.
    pub fn refresh_name_or_namespace(&mut self, id: ResourceId, key: &str) -> bool {
        let metadata = self.tree.get(self.root(id), "metadata");
        let text = metadata.and_then(|metadata| self.tree.get_text(metadata, key)).unwrap_or_default();
        let identity = &mut self.resources[id.0].identity;
        let is_name = key == "name";
        if *(if is_name { &identity.name } else { &identity.namespace }) == *text {
            return false;
        }
        let identity = Arc::make_mut(identity);
        *(if is_name { &mut identity.name } else { &mut identity.namespace }) = text.into();
        self.index.get_mut().add_renamed(id, identity, is_name);
        true
    }

    /// Lets selectors go on finding a resource by an identity that it no longer has.
    pub fn add_previous_identity(&mut self, id: ResourceId, previous: Arc<Identity>) {
        self.resource_mut(id).previous_identities.push(previous);
    }

    /// Takes a resource out of the run. Its text goes with the next [`Self::sweep`].
    pub fn delete(&mut self, id: ResourceId) {
        if !self.resource(id).is_removed() {
            self.unswept.push(self.root(id));
            self.deleted += 1;
            self.mark_removed(id);
        }
    }

    /// Takes a resource and its items out of the run, without touching the text.
    pub(super) fn mark_removed(&mut self, id: ResourceId) {
        for id in self.with_list_items(id) {
            self.resource_mut(id).presence = Presence::RemovedInStep;
            self.removed_in_step.push(id);
        }
    }

    pub fn removed(&self) -> impl Iterator<Item = &Resource> {
        self.resources.iter().filter(|resource| resource.is_removed())
    }

    pub fn deleted_count(&self) -> usize {
        self.deleted
    }

    /// Ends a step, and returns the resources that it removed.
    pub fn end_step(&mut self) -> Vec<ResourceId> {
        for id in &self.removed_in_step {
            self.resources[id.0].presence = Presence::Removed;
        }
        std::mem::take(&mut self.removed_in_step)
    }

    /// Takes the deleted resources out of the text.
    pub fn sweep(&mut self) -> Result<()> {
        Ok(self.tree.remove_nodes(&std::mem::take(&mut self.unswept))?)
    }
}
