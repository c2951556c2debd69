//! Finds the ConfigMaps and Secrets of `substituteFrom` in the output of a cluster's other targets.
//!
//! A node is bound once its variables are settled. One whose sources are missing waits for as long as any other node
//! may still give them.

use std::path::PathBuf;

use super::{Cluster, Node};
use crate::kustomize::Built;
use crate::kustomize::model::Resource;
use crate::review::flux::{Found, VariableSource, Variables};
use crate::review::gitops::{skipped, value_at};
use crate::review::targets::deployment::Plan;
use crate::review::targets::is_top;

impl Node {
    fn is_bound(&self) -> bool {
        self.deployment.variables.is_some()
    }

    fn sources(&self) -> Vec<VariableSource> {
        let Plan::Flux(_) = self.deployment.plan else { return Vec::new() };
        VariableSource::all_of(&self.deployment.object)
    }

    /// Returns a source in the node's own output, before substitution.
    fn template_of(&self, source: &VariableSource) -> Option<&Resource> {
        self.deployment.kustomized.as_ref()?.resources.as_ref().ok()?.iter().find(|resource| source.is(resource))
    }
}

impl Cluster<'_, '_> {
    fn unbound(&self) -> Vec<usize> {
        (0..self.nodes.len()).filter(|&index| !self.nodes[index].is_bound()).collect()
    }

    /// Returns a source from the command line, or from the output so far, with the node that gave it.
    fn deployed(&self, source: &VariableSource) -> Option<(Option<usize>, &Resource)> {
        let supplied = self.discovery.supplied.iter().rev().map(|resource| (None, resource));
        let built = self.outputs.iter().rev().map(|(provider, resource)| (*provider, resource));
        supplied.chain(built).find(|(_, resource)| source.is(resource))
    }

    fn missing_sources(&self) -> Vec<VariableSource> {
        let mut missing: Vec<_> = self.unbound().into_iter().flat_map(|index| self.nodes[index].sources()).collect();
        let key = |it: &VariableSource| (it.kind.clone(), it.namespace.clone(), it.name.text.clone());
        missing.sort_by_key(key);
        missing.dedup_by_key(|it| key(it));
        missing.retain(|source| self.deployed(source).is_none());
        missing
    }

    /// Binds each node whose sources have all been found.
    pub(super) fn bind_complete(&mut self) {
        for index in self.unbound() {
            if self.nodes[index].sources().iter().all(|source| self.deployed(source).is_some()) {
                self.bind(index);
            }
        }
    }

    /// Marks the nodes that may give a missing source as needed. Returns whether there are new ones.
    pub(super) fn request_providers(&mut self) -> bool {
        let mentions: Vec<_> = self.missing_sources().iter().map(|source| self.discovery.mentions_of(source)).collect();
        let repository = self.discovery.scan.repository;
        // A source whose name has a prefix or a suffix is not mentioned by that name.
        let renames = |node: &Node| {
            let included = repository.with_included(node.inputs.kustomizations.iter().copied());
            let mut models = included.into_iter().map(|index| &repository.kustomizations[index].model);
            ["spec.namePrefix", "spec.nameSuffix"]
                .iter()
                .any(|key| value_at(&node.deployment.object.root, key).is_some())
                || models.any(|model| !model.name_prefix.is_empty() || !model.name_suffix.is_empty())
        };
        let mut has_new = false;
        for node in self.nodes.iter_mut().filter(|node| !node.is_needed && !mentions.is_empty()) {
            node.is_needed = mentions.iter().any(|files| node.inputs.may_deploy(files)) || renames(node);
            has_new |= node.is_needed;
        }
        has_new
    }

    /// Binds the needed nodes that others are most likely waiting for. Returns whether there were any.
    pub(super) fn bind_some_needed(&mut self) -> bool {
        let mut blocked = self.unbound();
        blocked.retain(|&index| self.nodes[index].is_needed);
        let (builder, nodes) = (self.discovery.scan.builder, &self.nodes);
        let kustomized = builder.map_in_parallel(blocked.clone(), |index| nodes[index].deployment.kustomize(builder));
        for (&index, built) in blocked.iter().zip(kustomized) {
            self.nodes[index].deployment.kustomized = Some(built);
        }
        let missing = self.missing_sources();
        let rank = |index: usize| {
            let node = &self.nodes[index];
            let is_given_by_other = |source: &VariableSource| {
                blocked.iter().any(|&other| other != index && self.nodes[other].template_of(source).is_some())
            };
            let gives_missing = missing.iter().any(|source| node.template_of(source).is_some());
            (node.sources().iter().any(is_given_by_other), !gives_missing, node.depth)
        };
        let ranks: Vec<_> = blocked.iter().map(|&index| rank(index)).collect();
        for (&index, _) in blocked.iter().zip(&ranks).filter(|(_, rank)| Some(*rank) == ranks.iter().min()) {
            self.bind(index);
        }
        !blocked.is_empty()
    }

    pub(super) fn bind_rest(&mut self) {
        for index in self.unbound() {
            self.bind(index);
        }
    }

    fn bind(&mut self, index: usize) {
        let mut sources = Vec::new();
        for source in self.nodes[index].sources() {
            let found = self.find(index, &source);
            if let Found::Nothing = found
                && let Some(provider) = self.broken_provider_of(&source)
            {
                let message =
                    format!("the target that may give it the {} {} does not build", source.kind, &*source.name);
                self.nodes[index].deployment.variables = Some(Err(skipped(message, source.name.origin)));
                return self.nodes[index].providers.push(provider);
            }
            sources.push((source, found));
        }
        let deployment = &mut self.nodes[index].deployment;
        let variables = Variables::collect(&deployment.object, sources, self.discovery.variables, deployment.is_orphan);
        deployment.variables = Some(variables);
    }

    /// Returns a node that has failed, and that mentions a source. With it mended, the variables may well be known.
    fn broken_provider_of(&mut self, source: &VariableSource) -> Option<usize> {
        let mentions = self.discovery.mentions_of(source);
        let has_failed = |built: &Built| built.resources.is_err() && built.skip_reason().is_none();
        self.nodes.iter().position(|node| {
            node.deployment.built.as_ref().is_some_and(has_failed) && node.inputs.may_deploy(&mentions)
        })
    }

    fn find(&mut self, index: usize, source: &VariableSource) -> Found {
        if let Some((provider, resource)) = self.deployed(source) {
            let found = Found::Deployed(resource.clone());
            self.nodes[index].providers.extend(provider);
            return found;
        }
        let own_first = std::iter::once(index).chain(0..self.nodes.len());
        let template = own_first.into_iter().find_map(|it| Some((it, self.nodes[it].template_of(source)?.clone())));
        if let Some((provider, resource)) = template {
            self.nodes[index].providers.push(provider);
            return Found::Template(resource);
        }
        self.find_in_folder(index, source).map_or(Found::Nothing, Found::Template)
    }

    /// Looks in the cluster's folder, which is applied as a whole even if no object in the repository says so.
    fn find_in_folder(&mut self, index: usize, source: &VariableSource) -> Option<Resource> {
        let (mentions, scan) = (self.discovery.mentions_of(source), self.discovery.scan);
        let (kustomizations, inputs) = (&scan.repository.kustomizations, &mut self.nodes[index].provider_files);
        let mut found = Vec::new();
        for &reader in mentions.readers.iter().filter(|&&it| kustomizations[it].folder.starts_with(&self.folder)) {
            if is_top(&kustomizations[reader]) {
                inputs.kustomizations.push(reader);
                found.extend(scan.builder.build(&kustomizations[reader].folder).resources.unwrap_or_default());
            }
        }
        let is_loose = |file: &&PathBuf| {
            let mut folders = file.ancestors().take_while(|folder| folder.starts_with(&self.folder));
            file.starts_with(&self.folder) && !folders.any(|folder| scan.repository.index_of(folder).is_some())
        };
        let mut files: Vec<_> = mentions.files.iter().filter(is_loose).collect();
        files.sort();
        for file in files {
            let documents = scan.documents(file).unwrap_or_default().into_iter();
            let resources = documents.filter_map(|root| Resource::new(&scan.builder.context(), root).ok());
            let count = found.len();
            found.extend(resources.filter(|resource| source.is(resource)));
            inputs.paths.extend((found.len() > count).then(|| file.clone()));
        }
        found.retain(|resource| source.is(resource));
        // Two that differ are for two clusters, and which one is meant cannot be known.
        let first = found.first()?;
        found.iter().all(|other| other.root == first.root).then(|| first.clone())
    }
}
