//! The annotations that kpt, kustomize and Helm add for their own use.
//!
//! Edits never see them, and they are restored even if an edit has replaced all of `metadata`.

use std::sync::Arc;

use smol_str::SmolStr;

use super::repair;
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::krm::{FileRef, Identity, ResourceId, Resources};
use crate::yaml::{NodeId, Path, Shape, Step, Tree, Value};

const INTERNAL: &str = "internal.config.kubernetes.io/";
/// The annotations by which the repair pass pairs an output item with its input.
const IDS: [&str; 2] = ["internal.config.kubernetes.io/id", "config.k8s.io/id"];
const KUSTOMIZE_ID: &str = "kustomize.config.k8s.io/id";
/// Three parallel lists of a resource's earlier identities, oldest first. kustomize uses them to update references
/// after a rename.
const PREVIOUS: [&str; 3] = [
    "internal.config.kubernetes.io/previousKinds",
    "internal.config.kubernetes.io/previousNames",
    "internal.config.kubernetes.io/previousNamespaces",
];
/// What kustomize records as the namespace of a cluster-scoped resource.
const NO_NAMESPACE: &str = "_non_namespaceable_";

fn is_bookkeeping(name: &str) -> bool {
    name.starts_with(INTERNAL)
        || name.starts_with("internal.config.k8s.io/")
        || matches!(
            name,
            "config.kubernetes.io/path" | "config.kubernetes.io/index" | "config.k8s.io/id" | KUSTOMIZE_ID
        )
}

fn annotations_of(tree: &Tree, root: NodeId) -> Option<NodeId> {
    tree.get(tree.get(root, "metadata")?, "annotations")
}

/// Returns the key and the value of an annotation, even if it is hidden.
fn find(tree: &Tree, annotations: NodeId, name: &str) -> Option<(NodeId, NodeId)> {
    tree.written_entries(annotations).find(|&(key, _)| tree.text(key).is_some_and(|key| key == name))
}

/// Returns the file that the orchestrator's annotations give for an item.
pub(super) fn file_of(tree: &Tree, root: NodeId) -> Option<FileRef> {
    let mut file = FileRef::default();
    for (key, value) in tree.written_entries(annotations_of(tree, root)?) {
        let text = || tree.text(value).unwrap_or_default();
        match tree.text(key).as_deref().map(|key| key.strip_prefix("internal.").unwrap_or(key)) {
            Some("config.kubernetes.io/path") => file.path = text().into(),
            Some("config.kubernetes.io/index") => file.index = text().parse().unwrap_or(0),
            Some("config.kubernetes.io/package-path") => file.package = text().into(),
            _ => {}
        }
    }
    (!file.path.is_empty()).then_some(file)
}

impl Resources {
    /// Returns whether kustomize sent the resource. Unlike kpt, it annotates items without naming their files.
    pub fn is_from_kustomize(&self, id: ResourceId) -> bool {
        let resource = self.resource(id);
        let is_hidden_bookkeeping =
            |key| self.tree.is_hidden(key) && self.tree.text(key).is_some_and(|name| is_bookkeeping(&name));
        let is_annotated =
            |annotations| self.tree.written_entries(annotations).any(|(key, _)| is_hidden_bookkeeping(key));
        resource.file.is_none() && annotations_of(&self.tree, resource.root).is_some_and(is_annotated)
    }
}

/// The hidden annotations of one item.
pub(super) struct Bookkeeping {
    annotations: NodeId,
    /// The item's identity as it came in.
    identity: Arc<Identity>,
}

impl Bookkeeping {
    /// Hides an item's bookkeeping annotations, and reads its file and earlier identities from them. Returns `None` if
    /// it has none.
    pub fn hide(resources: &mut Resources, id: ResourceId) -> Option<Self> {
        let tree = &resources.tree;
        let root = resources.root(id);
        let annotations = annotations_of(tree, root)?;
        let keys = tree.written_entries(annotations).map(|(key, _)| key);
        let keys: Vec<NodeId> = keys.filter(|&key| tree.text(key).is_some_and(|name| is_bookkeeping(&name))).collect();
        if keys.is_empty() {
            return None;
        }
        let file = file_of(tree, root);
        let previous = previous_identities(tree, annotations, resources.identity(id)).unwrap_or_default();
        for key in keys {
            resources.tree.hide(key);
        }
        for identity in &previous {
            resources.index.get_mut().add(id, identity, None);
        }
        resources.resource_mut(id).previous_identities = previous;
        resources.set_file(id, file.map(Arc::new));
        Some(Self { annotations, identity: resources.identity(id).clone() })
    }

    /// Hides the one annotation `name`, for Helm, which names no files.
    pub fn hide_only(resources: &mut Resources, id: ResourceId, name: &str) -> Option<Self> {
        let annotations = annotations_of(&resources.tree, resources.root(id))?;
        resources.tree.hide(find(&resources.tree, annotations, name)?.0);
        Some(Self { annotations, identity: resources.identity(id).clone() })
    }

    /// Makes an edited item's annotations fit to go back.
    ///
    /// It puts back the hidden ones, records a rename for kustomize, and drops the ids if the repair pass would damage
    /// the edit.
    pub fn restore(&self, resources: &mut Resources, id: ResourceId, diagnostics: &mut Vec<Diagnostic>) -> Result<()> {
        let root = resources.root(id);
        let is_damaged = repair::would_damage(&mut resources.tree, root);
        self.put_back(resources, id, diagnostics)?;
        let Some(annotations) = annotations_of(&resources.tree, root) else { return Ok(()) };
        let is_under_kustomize = find(&resources.tree, annotations, KUSTOMIZE_ID).is_some();
        if is_under_kustomize {
            self.record_rename(resources, id, annotations)?;
        }
        let ids: Vec<_> =
            IDS.iter().filter_map(|name| find(&resources.tree, annotations, name)).filter(|_| is_damaged).collect();
        if !ids.is_empty() && !is_under_kustomize {
            let message = "kpt's repair pass would damage this edit, so it is skipped for this resource; \
                           kpt then drops comments that a blank line sets off at the top or end of the document";
            diagnostics
                .push(Diagnostic::new(Code::RepairSkipped, message).with_severity(Severity::Info).about(resources, id));
        }
        for (key, value) in ids {
            resources.tree.remove_key(key, value)?;
        }
        Ok(())
    }

    /// Puts back each hidden annotation that an edit has removed or overwritten.
    pub fn put_back(&self, resources: &mut Resources, id: ResourceId, diagnostics: &mut Vec<Diagnostic>) -> Result<()> {
        let root = resources.root(id);
        if annotations_of(&resources.tree, root) == Some(self.annotations)
            && !resources.tree.is_edited(self.annotations)
        {
            return Ok(());
        }
        for path in [Path::of_keys(&["metadata"]), Path::of_keys(&["metadata", "annotations"])] {
            match resources.tree.find(root, &path).filter(|&map| !resources.tree.is_null(map)) {
                Some(map) if resources.tree.shape(map) == Shape::Map => {}
                Some(_) => return Err(Diagnostic::new(Code::TypeMismatch, format!("{path} must stay a mapping"))),
                None => drop(resources.tree.set_at(root, &path, &Value::map([]))?),
            }
        }
        let original = resources.tree.original(self.annotations);
        let hidden: Vec<_> =
            resources.tree.written_entries(original).filter(|&(key, _)| resources.tree.is_hidden(key)).collect();
        for (key, value) in hidden {
            let name = resources.tree.text(key).unwrap_or_default().into_owned();
            let path = annotation_path(&name);
            if resources.tree.find(root, &path).is_some() {
                let host = if is_bookkeeping(&name) { "kpt or kustomize" } else { "Helm" };
                let message = format!("this annotation belongs to {host}, so the edit to it is dropped");
                diagnostics.push(
                    Diagnostic::new(Code::ChangeDropped, message)
                        .with_severity(Severity::Warning)
                        .in_resource(resources, id, &path),
                );
                resources.tree.remove_at(root, &path)?;
            }
            if annotations_of(&resources.tree, root).and_then(|now| find(&resources.tree, now, &name)).is_none() {
                let value = resources.tree.value(value)?;
                resources.tree.set_at(root, &path, &value)?;
            }
        }
        Ok(())
    }

    /// Appends the item's old identity to kustomize's lists if it has been renamed.
    fn record_rename(&self, resources: &mut Resources, id: ResourceId, annotations: NodeId) -> Result<()> {
        let old = &*self.identity;
        let new = resources.identity(id).clone();
        if (&old.kind, &old.name, &old.namespace) == (&new.kind, &new.name, &new.namespace) {
            return Ok(());
        }
        let namespace = if resources.is_cluster_scoped(old) { NO_NAMESPACE } else { resources.namespace_of(old) };
        let root = resources.root(id);
        for (name, text) in PREVIOUS.into_iter().zip([&old.kind, &old.name, namespace]) {
            let tree = &mut resources.tree;
            match find(tree, annotations, name) {
                Some((_, list)) => {
                    tree.set(list, &Value::string(&format!("{},{text}", tree.text(list).unwrap_or_default())))?
                }
                None => tree.set_at(root, &annotation_path(name), &Value::string(text))?,
            };
        }
        Ok(())
    }
}

fn annotation_path(name: &str) -> Path {
    Path::of_keys(&["metadata", "annotations"]).join(Step::key(name))
}

/// Reads the identities that kustomize has recorded for a renamed item.
fn previous_identities(tree: &Tree, annotations: NodeId, current: &Identity) -> Option<Vec<Arc<Identity>>> {
    let list = |name| tree.text(find(tree, annotations, name)?.1);
    let (kinds, names, namespaces) = (list(PREVIOUS[0])?, list(PREVIOUS[1])?, list(PREVIOUS[2])?);
    let parts = kinds.split(',').zip(names.split(',')).zip(namespaces.split(','));
    let identity = |((kind, name), namespace): ((&str, &str), &str)| {
        let namespace = if namespace == NO_NAMESPACE { SmolStr::default() } else { namespace.into() };
        Arc::new(Identity { api_version: current.api_version.clone(), kind: kind.into(), name: name.into(), namespace })
    };
    Some(parts.map(identity).collect())
}
