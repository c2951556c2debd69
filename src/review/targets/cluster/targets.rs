//! Turns the nodes of an explored cluster into targets.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cluster, Node};
use crate::review::gitops::Inputs;
use crate::review::targets::Target;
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

    /// Returns the name of each node. Of the objects with one name, only the one nearest to the entry point is named
    /// after the folder. The others are named after their parents, or else their files.
    fn names(&self) -> Vec<String> {
        let builder = self.discovery.scan.builder;
        let own_names: Vec<String> = self.nodes.iter().map(|node| node.deployment.object.public_name()).collect();
        let mut depths: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (own, node) in own_names.iter().zip(&self.nodes) {
            depths.entry(own).or_default().push(node.depth);
        }
        let (mut names, mut uses) = (Vec::<String>::new(), FxHashMap::default());
        for (own, node) in own_names.iter().zip(&self.nodes) {
            let is_nearest = depths[own.as_str()].iter().filter(|&&depth| depth <= node.depth).count() == 1;
            let file = || builder.sources().file_name(node.deployment.object.root.origin);
            let place = if is_nearest { None } else { node.parent.map(|parent| names[parent].clone()).or_else(file) };
            let place = place.unwrap_or_else(|| builder.name_of(&self.folder));
            let count = *uses.entry((place.clone(), own)).and_modify(|count| *count += 1).or_insert(1);
            names.push(if count == 1 { format!("{place}:{own}") } else { format!("{place}#{count}:{own}") });
        }
        names
    }

    pub(super) fn into_targets(self) -> Explored {
        let scan = self.discovery.scan;
        // A kustomization at the entry point is a target of its own, unless an object deploys it.
        let is_target = |index: &&usize| !self.nodes.iter().any(|node| node.inputs.kustomizations.contains(index));
        let entry = self.entry_inputs.kustomizations.first().filter(is_target);
        let entry_name = entry.map(|&index| scan.builder.name_of(&scan.repository.kustomizations[index].folder));
        let names = self.names();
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
