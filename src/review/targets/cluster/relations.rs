//! Tells which nodes and which outputs belong together.
//!
//! One folder may lead to several clusters: through `kubeConfig`, or because each of its objects is applied to another.
//! The same name can then mean different objects.

use std::cmp::Reverse;

use super::Cluster;
use crate::kustomize::model::Resource;
use crate::review::gitops::Object;
use crate::yaml::Value;

/// A resource in the output of a node, or of the entry point.
pub struct Output<'o> {
    pub provider: Option<usize>,
    pub resource: &'o Resource,
    /// How many ancestors its provider shares with the object that asks for it.
    pub closeness: usize,
}

impl Cluster<'_, '_> {
    /// Iterates over a node, its parent, and so on.
    pub(super) fn chain(&self, node: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(node, |&node| self.nodes[node].parent)
    }

    /// Whether `upper` is `lower` or one of its ancestors. The entry point is above all nodes.
    pub(super) fn leads_to(&self, upper: Option<usize>, lower: Option<usize>) -> bool {
        upper.is_none_or(|upper| self.chain(lower).any(|node| node == upper))
    }

    pub(super) fn destination(&self, node: Option<usize>) -> Option<&Value> {
        self.nodes[node?].destination.as_ref()
    }

    /// Whether an object in the output of `parent` is one that a cycle, or a second way along its chain, has given before.
    pub(super) fn has_node_for(&self, object: &Object, parent: Option<usize>) -> bool {
        self.by_key.get(&object.key()).into_iter().flatten().any(|&index| {
            let (known, its_parent) = (&self.nodes[index].deployment.object.root, self.nodes[index].parent);
            let is_same_cluster = self.destination(its_parent) == self.destination(parent);
            let is_same_document = known.origin == object.root.origin;
            if self.leads_to(Some(index), parent) {
                return is_same_cluster || is_same_document;
            }
            let is_on_chain = self.leads_to(its_parent, parent) || self.leads_to(parent, its_parent);
            let is_copy = is_same_document || known.get("spec") == object.root.get("spec");
            (parent.is_some() && parent == its_parent) || (is_same_cluster && is_on_chain && is_copy)
        })
    }

    /// Returns the matching outputs that a child of `parent` can refer to: the closest first, and of those the latest.
    pub(super) fn nearest_first(&self, parent: Option<usize>, matches: impl Fn(&Resource) -> bool) -> Vec<Output<'_>> {
        let mut found = Vec::new();
        for (provider, resource) in self.outputs.iter().rev() {
            if matches(resource) && self.destination(*provider) == self.destination(parent) {
                let closeness = self.chain(*provider).filter(|&node| self.leads_to(Some(node), parent)).count();
                found.push(Output { provider: *provider, resource, closeness });
            }
        }
        found.sort_by_key(|output| Reverse(output.closeness));
        found
    }
}
