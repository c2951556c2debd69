//! The resources of a run, in the tree that holds their text.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::resource::{Identity, Resource, Role};
use super::select::Index;
use super::{Diagnostic, Location, Result};
use crate::yaml::{NodeId, Position, Shape, SourceId, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId(usize);

#[derive(Default)]
pub struct Package {
    pub tree: Tree,
    resources: Vec<Resource>,
    /// The texts that a person can open, by the name that they know.
    names: FxHashMap<SourceId, Rc<str>>,
    /// The files that were read, by their real paths.
    pub(super) files: FxHashMap<PathBuf, SourceId>,
    by_root: FxHashMap<NodeId, ResourceId>,
    /// The resources in each `List`.
    members: FxHashMap<ResourceId, Vec<ResourceId>>,
    pub(super) index: RefCell<Index>,
    /// Some text mentions a Secret, so the lines of configs and patches may hold its values.
    pub has_secrets: bool,
    /// Documents that a config brought in, which go after all others.
    pub generated: Vec<ResourceId>,
    /// The documents of the files that configs have named so far.
    pub named_documents: Vec<NodeId>,
    /// Schemas that apply whatever the config, as from the command line.
    pub schema_files: Vec<Location>,
}

impl Package {
    /// Parses a text that diagnostics may point into.
    pub fn parse(&mut self, name: &str, text: String) -> Result<SourceId> {
        let source = self.parse_unnamed(name, text)?;
        self.names.insert(source, name.into());
        Ok(source)
    }

    /// Parses a text whose lines mean nothing to the user, unless it is broken.
    pub(super) fn parse_unnamed(&mut self, name: &str, text: String) -> Result<SourceId> {
        self.has_secrets = self.has_secrets || mentions_secrets(&text);
        let may_hold_secrets = self.has_secrets;
        self.tree.parse(text).map_err(|error| Diagnostic::syntax(name, error, may_hold_secrets))
    }

    /// The file and position of a node. The line is left out where a Secret's value may be on it.
    pub fn place_of(&self, node: NodeId) -> Option<(String, Position)> {
        if self.names.is_empty() {
            return None;
        }
        let (source, mut position) = self.tree.position(node)?;
        let name = self.names.get(&source)?.to_string();
        let is_plain = self.tree.document_of(node).and_then(|root| self.id_of(root)).is_some_and(|id| {
            self.resource(id).role == Role::Ordinary && !self.is_secret(id) && !self.identity(id).kind.is_empty()
        });
        if self.has_secrets && (!is_plain || mentions_secrets(self.tree.document_text(node))) {
            position.excerpt = Default::default();
        }
        Some((name, position))
    }

    /// Makes room for more resources at once, which spares growing step by step.
    pub fn reserve(&mut self, count: usize) {
        self.resources.reserve(count);
        self.by_root.reserve(count);
    }

    /// Takes a document as a resource, and the items of a `List` too. A second call adds nothing.
    pub fn add(&mut self, root: NodeId, role: Role) -> ResourceId {
        if let Some(&known) = self.by_root.get(&root) {
            return known;
        }
        let identity = Identity::read(&self.tree, root);
        let items = if identity.kind.ends_with("List") { self.items_of(root) } else { Vec::new() };
        let is_list = !items.is_empty() && items.iter().all(|&item| self.is_resource(item));
        let id = ResourceId(self.resources.len());
        self.index.get_mut().add(id, &identity, None);
        self.by_root.insert(root, id);
        self.resources.push(Resource {
            root,
            role: if role == Role::Ordinary && (is_list || identity.kind == "Kptfile") { Role::Tooling } else { role },
            holds_secret: identity.is_secret(),
            identity: Rc::new(identity).into(),
            earlier: Vec::new(),
            file: None,
            is_list,
            is_support: false,
            is_removed: false,
        });
        if is_list {
            let members = items.into_iter().map(|item| self.add(item, role)).collect();
            self.members.insert(id, members);
        }
        id
    }

    fn items_of(&self, root: NodeId) -> Vec<NodeId> {
        self.tree.get(root, "items").map(|items| self.tree.all_items(items)).unwrap_or_default()
    }

    fn is_resource(&self, item: NodeId) -> bool {
        self.tree.shape(item) == Shape::Map && self.tree.get(item, "kind").is_some()
    }

    /// Gives a document a role, and takes it as one that is never written if it is not yet known.
    pub fn add_support(&mut self, root: NodeId, role: Role) {
        let known = self.resources.len();
        let id = self.add(root, role);
        self.resource_mut(id).role = role;
        self.resources[known..].iter_mut().for_each(|resource| resource.is_support = true);
    }

    pub fn id_of(&self, root: NodeId) -> Option<ResourceId> {
        self.by_root.get(&root).copied()
    }

    pub fn removed_count(&self) -> usize {
        self.resources.iter().filter(|resource| resource.is_removed).count()
    }

    /// Whether a document is one of those that are written back.
    pub fn is_item(&self, root: NodeId) -> bool {
        self.by_root.get(&root).is_some_and(|&id| !self.resource(id).is_support)
    }

    /// The resources that have not been removed, in order.
    pub fn ids(&self) -> impl Iterator<Item = ResourceId> {
        (0..self.resources.len()).map(ResourceId).filter(|&id| !self.resource(id).is_removed)
    }

    pub fn resource(&self, id: ResourceId) -> &Resource {
        &self.resources[id.0]
    }

    pub fn resource_mut(&mut self, id: ResourceId) -> &mut Resource {
        &mut self.resources[id.0]
    }

    pub fn root(&self, id: ResourceId) -> NodeId {
        self.resource(id).root
    }

    pub fn identity(&self, id: ResourceId) -> &Rc<Identity> {
        self.resource(id).identity(&self.tree)
    }

    /// Whether its values must stay out of messages.
    pub fn is_secret(&self, id: ResourceId) -> bool {
        self.resource(id).holds_secret || self.identity(id).is_secret()
    }

    /// After edits to a resource: its identity is read again if it is ever needed.
    pub fn outdate(&mut self, id: ResourceId) {
        self.forget_identity(id);
        self.follow_list(id);
    }

    /// After edits that may have reached any resource, as through an alias.
    pub fn outdate_all(&mut self) {
        (0..self.resources.len()).map(ResourceId).for_each(|id| self.forget_identity(id));
    }

    /// After a patch, which may have renamed the resource. Selectors still find it by `before`.
    pub fn note_patch(&mut self, id: ResourceId, before: Rc<Identity>) {
        if !before.is_current(&self.tree, self.root(id)) {
            self.forget_identity(id);
            self.resource_mut(id).earlier.push(before);
        }
        self.follow_list(id);
    }

    /// An edit to a `List` may have changed, added or removed resources.
    fn follow_list(&mut self, id: ResourceId) {
        if !self.resource(id).is_list || self.resource(id).is_support {
            return;
        }
        let mut items = self.items_of(self.root(id));
        items.retain(|&item| self.is_resource(item));
        let members: Vec<ResourceId> = items.into_iter().map(|item| self.add(item, Role::Ordinary)).collect();
        for &member in &members {
            if self.tree.is_edited(self.root(member)) {
                self.outdate(member);
            }
        }
        let present: FxHashSet<ResourceId> = members.iter().copied().collect();
        let mut gone = self.members.insert(id, members).unwrap_or_default();
        gone.retain(|member| !present.contains(member));
        // Its text is gone already, so it need only be kept from selectors and results.
        while let Some(member) = gone.pop() {
            self.resource_mut(member).is_support = true;
            gone.extend(self.members.remove(&member).unwrap_or_default());
        }
    }

    fn forget_identity(&mut self, id: ResourceId) {
        if let Some(old) = self.resources[id.0].identity.take() {
            self.resources[id.0].holds_secret |= old.is_secret();
            self.index.get_mut().outdated.push((id, old));
        }
    }

    /// Takes the removed resources out of the text. Call it once, after the last edit.
    pub fn drop_removed(&mut self) -> Result<()> {
        let removed: Vec<NodeId> =
            self.resources.iter().filter(|resource| resource.is_removed).map(|resource| resource.root).collect();
        Ok(self.tree.remove_nodes(&removed)?)
    }
}

/// Errs on the side of yes: a patch aimed at a Secret, or a `secretGenerator`, holds its values too.
fn mentions_secrets(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_word = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    memchr::memmem::find_iter(bytes, "ecret").any(|at| match at.checked_sub(1).map(|at| bytes[at]) {
        Some(b'S') => !is_word(at + 5) && !at.checked_sub(2).is_some_and(is_word),
        _ => bytes[at..].starts_with(b"ecretGenerator"),
    })
}
