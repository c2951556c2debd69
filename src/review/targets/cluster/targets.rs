//! Turns the nodes of an explored cluster into targets.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Cluster, Node};
use crate::review::gitops::Inputs;
use crate::review::targets::Target;
use crate::review::targets::deployment::Deployment;
use crate::review::targets::discovery::Explored;

impl Cluster<'_, '_> {
    /// Returns the inputs of all that decides a node's object, its source and its variables.
    fn upstream_of(&self, index: usize) -> Vec<Arc<Inputs>> {
        let mut upstream = vec![self.entry_inputs.clone()];
        let (mut pending, mut seen) = (vec![index], FxHashSet::default());
        while let Some(next) = pending.pop() {
            let node = &self.nodes[next];
            if seen.insert(next) {
                upstream.extend([node.inputs.clone(), Arc::new(node.provider_files.clone())]);
                pending.extend(node.parent.iter().chain(&node.providers));
            }
        }
        upstream
    }

    pub(super) fn into_targets(self) -> Explored {
        let scan = self.discovery.scan;
        let folder_name = scan.builder.name_of(&self.folder);
        let name = |Node { deployment: Deployment { object, .. }, .. }: &Node| {
            format!("{folder_name}:{}/{}", object.namespace(), object.name())
        };
        // A kustomization at the entry point is a target of its own, unless an object deploys it.
        let is_target = |index: &&usize| !self.nodes.iter().any(|node| node.inputs.kustomizations.contains(index));
        let entry = self.entry_inputs.kustomizations.first().filter(is_target);
        let entry_name = entry.map(|&index| scan.builder.name_of(&scan.repository.kustomizations[index].folder));
        let names: Vec<String> = self.nodes.iter().map(name).collect();
        let upstream: Vec<_> = (0..self.nodes.len()).map(|index| self.upstream_of(index)).collect();
        let target = |((node, name), upstream): ((Node, &String), _)| Target {
            name: name.clone(),
            folder: node.folder,
            parent: node.parent.map(|parent| names[parent].clone()).or_else(|| entry_name.clone()),
            inputs: node.inputs,
            upstream,
            deployment: Some(Arc::new(node.deployment)),
        };
        Explored {
            targets: self.nodes.into_iter().zip(&names).zip(upstream).map(target).collect(),
            findings: self.findings,
        }
    }
}
