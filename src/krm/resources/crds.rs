//! The CRDs among the resources, and which kinds have no namespace.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{ResourceId, Resources};
use crate::krm::resource::Presence;
use crate::krm::{CRD, Identity, builtin_kinds};
use crate::yaml::NodeId;

#[derive(Default)]
pub(in crate::krm) struct Crds {
    /// By the kind that each defines, or once defined.
    crds: FxHashMap<SmolStr, Vec<ResourceId>>,
    /// The groups and kinds that schema files say are cluster-scoped.
    declared: FxHashSet<(SmolStr, SmolStr)>,
}

impl Resources {
    /// The kind that a CRD defines, and its `spec`.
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
            crds.extend((!crds.contains(&id)).then_some(id));
        }
    }

    /// The CRDs among the resources that define a kind now, each with its `spec`.
    pub fn crds_of(&self, of: &Identity) -> impl Iterator<Item = (ResourceId, NodeId)> {
        let known = self.crds.crds.get(&of.kind).into_iter().flatten();
        known.filter(|&&id| self.resource(id).presence != Presence::Removed && self.is_in_scope(id)).filter_map(|&id| {
            let (kind, spec) = self.defined_by(id)?;
            (kind == of.kind && self.tree.get_text(spec, "group")? == of.group()).then_some((id, spec))
        })
    }

    pub fn declare_cluster_scoped(&mut self, kinds: FxHashSet<(SmolStr, SmolStr)>) {
        self.crds.declared = kinds;
    }

    /// By Kubernetes itself, by a schema file, or by a CRD among the resources.
    pub fn is_cluster_scoped(&self, identity: &Identity) -> bool {
        builtin_kinds::is_cluster_scoped(identity.group(), &identity.kind).unwrap_or_else(|| {
            let says_so = |(_, spec)| self.tree.get_text(spec, "scope").is_some_and(|scope| scope == "Cluster");
            self.crds.declared.contains(&(identity.group().into(), identity.kind.clone()))
                || self.crds_of(identity).any(says_so)
        })
    }

    /// The namespace that a resource would be put in.
    pub fn namespace_of<'i>(&self, identity: &'i Identity) -> &'i str {
        if identity.namespace.is_empty() && !self.is_cluster_scoped(identity) { "default" } else { &identity.namespace }
    }
}
