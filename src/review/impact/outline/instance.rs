//! A resource as it stands in one build.

use std::path::Path;
use std::rc::Rc;

use smol_str::{SmolStr, format_smolstr};

use crate::krm::kustomization::Gvk;
use crate::yaml::NodeId;

#[derive(Clone)]
pub struct Instance {
    /// Its document, or the entry that generates it.
    pub document: NodeId,
    pub file: Rc<Path>,
    pub gvk: Gvk,
    pub is_cluster_scoped: bool,
    /// The identities that it has had, oldest first. There is at least one.
    pub names: Rc<[Name]>,
    /// All that has been put before its name, and after it.
    pub prefix: SmolStr,
    pub suffix: SmolStr,
    /// Its document, and then what patches have written into it.
    pub bodies: Vec<Body>,
    /// The documents of the kustomizations, configs and patches that have run on it.
    pub steps: Vec<NodeId>,
    pub is_namespace_known: bool,
    pub presence: Presence,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Present,
    /// A patch has deleted it. The references to it that are left still mean it.
    Deleted,
    /// Only a patch tells of it, as of a resource in a remote base.
    Assumed,
}

#[derive(Clone, Default)]
pub struct Name {
    pub name: SmolStr,
    /// The namespace as it is written, which may be empty.
    pub namespace: SmolStr,
    /// What the name is after the rename, if it changes.
    pub renamed: Option<SmolStr>,
}

/// A value, and the place in a resource at which it is written.
#[derive(Clone)]
pub struct Body {
    pub node: NodeId,
    /// The tokens of a JSON pointer. A whole document or a merge patch has none.
    pub path: Rc<[SmolStr]>,
}

impl Body {
    pub fn whole(node: NodeId) -> Self {
        Self { node, path: Rc::default() }
    }
}

impl Instance {
    pub fn first(&self) -> &Name {
        &self.names[0]
    }

    pub fn last(&self) -> &Name {
        &self.names[self.names.len() - 1]
    }

    pub fn is_present(&self) -> bool {
        self.presence == Presence::Present
    }

    pub fn is_renamed(&self) -> bool {
        self.first().renamed.is_some()
    }

    /// Whether it has had this name and namespace at one time.
    pub fn has_had(&self, name: &str, namespace: &str) -> bool {
        let is_in_namespace =
            |own: &Name| self.is_cluster_scoped || or_default(&own.namespace) == or_default(namespace);
        self.names.iter().any(|own| own.name == name && is_in_namespace(own))
    }

    /// Returns its first identity alone, with nothing that may refer to another resource.
    pub(super) fn as_written(&self) -> Self {
        let (prefix, suffix, bodies, steps) = Default::default();
        Self { names: self.names[..1].into(), prefix, suffix, bodies, steps, ..self.clone() }
    }

    pub(super) fn set_namespace(&mut self, namespace: &str) {
        self.is_namespace_known = true;
        if !self.is_cluster_scoped && self.last().namespace != namespace {
            self.push(Name { namespace: namespace.into(), ..self.last().clone() });
        }
    }

    pub(super) fn add_affixes(&mut self, prefix: &str, suffix: &str) {
        if matches!(&*self.gvk.kind, "Namespace" | "CustomResourceDefinition" | "APIService") {
            return;
        }
        for (prefix, suffix) in [(prefix, ""), ("", suffix)].into_iter().filter(|affixes| *affixes != ("", "")) {
            let extended = |name: &SmolStr| format_smolstr!("{prefix}{name}{suffix}");
            let Name { name, namespace, renamed } = self.last();
            self.push(Name {
                name: extended(name),
                namespace: namespace.clone(),
                renamed: renamed.as_ref().map(extended),
            });
            self.prefix = format_smolstr!("{prefix}{}", self.prefix);
            self.suffix = format_smolstr!("{}{suffix}", self.suffix);
        }
    }

    /// Gives it a name that does not depend on the one before.
    pub(super) fn replace_name(&mut self, name: &str) {
        self.push(Name { name: name.into(), namespace: self.last().namespace.clone(), renamed: None });
    }

    fn push(&mut self, name: Name) {
        self.names = self.names.iter().cloned().chain([name]).collect();
    }
}

pub fn or_default(namespace: &str) -> &str {
    if namespace.is_empty() { "default" } else { namespace }
}

/// Keeps the items whose file shares the longest start of its path with `path`.
pub fn keep_nearest<T>(items: &mut Vec<T>, path: &Path, file_of: impl Fn(&T) -> &Path) {
    let shared = |item: &T| file_of(item).iter().zip(path).take_while(|(a, b)| a == b).count();
    let longest = items.iter().map(shared).max();
    items.retain(|item| Some(shared(item)) == longest);
}
