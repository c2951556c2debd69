//! The CRDs among the resources, and which kinds have no namespace.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{ResourceId, Resources};
use crate::krm::resource::Presence;
use crate::krm::{CRD, Identity, builtin_kinds};
use crate::yaml::NodeId;

#[derive(Default)]
pub(in crate::krm) struct Crds {
    /// The CRDs by the kind that each defines, or defined before an edit.
    crds: FxHashMap<SmolStr, Vec<ResourceId>>,
    /// The groups and kinds that schema files say are cluster-scoped.
    declared: FxHashSet<(SmolStr, SmolStr)>,
}

impl Resources {
    /// If the resource is a CRD, returns the kind that it defines and its `spec`.
    pub fn defined_by(&self, id: ResourceId) -> Option<(SmolStr, NodeId)> {
        if self.identity(id).kind == CRD { self.defined_in(self.root(id)) } else { None }
    }

    fn defined_in(&self, crd: NodeId) -> Option<(SmolStr, NodeId)> {
        let spec = self.tree.get(crd, "spec")?;
        Some((self.tree.get_text(self.tree.get(spec, "names")?, "kind")?.into(), spec))
    }

    pub(super) fn index_crd(&mut self, id: ResourceId) {
        if let Some((kind, _)) = self.defined_by(id) {
            let crds = self.crds.crds.entry(kind).or_default();
            if !crds.contains(&id) {
                crds.push(id);
            }
        }
    }

    /// Returns the CRDs in scope that define the kind of `identity`, each with its `spec`.
    pub fn crds_of(&self, identity: &Identity) -> impl Iterator<Item = (ResourceId, NodeId)> {
        let known = self.crds.crds.get(&identity.kind).into_iter().flatten();
        known.filter(|&&id| self.resource(id).presence != Presence::Removed && self.is_in_scope(id)).filter_map(|&id| {
            let (kind, spec) = self.defined_by(id)?;
            (kind == identity.kind && self.tree.get_text(spec, "group")? == identity.group()).then_some((id, spec))
        })
    }

    /// Sets the groups and kinds that schema files declare to be cluster-scoped.
    pub fn declare_cluster_scoped(&mut self, kinds: FxHashSet<(SmolStr, SmolStr)>) {
        self.crds.declared = kinds;
    }

    /// Returns whether a kind has no namespace, according to Kubernetes, a schema file or a CRD among the resources.
    pub fn is_cluster_scoped(&self, identity: &Identity) -> bool {
        builtin_kinds::is_cluster_scoped(identity.group(), &identity.kind).unwrap_or_else(|| {
            let is_cluster_crd = |(_, spec)| self.tree.get_text(spec, "scope").is_some_and(|scope| scope == "Cluster");
            self.crds.declared.contains(&(identity.group().into(), identity.kind.clone()))
                || self.crds_of(identity).any(is_cluster_crd)
        })
    }

    /// Returns the namespace that a resource would be put in, which is empty only for a cluster-scoped kind.
    pub fn namespace_of<'i>(&self, identity: &'i Identity) -> &'i str {
        if identity.namespace.is_empty() && !self.is_cluster_scoped(identity) { "default" } else { &identity.namespace }
    }
}
