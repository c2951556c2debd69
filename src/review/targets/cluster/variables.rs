//! Finds the ConfigMaps and Secrets of `substituteFrom` in the output of a cluster's other targets.
//!
//! A node is bound once its variables are settled. Unless its ancestors give all its sources, it waits for as long as
//! any other node may still give them.

use std::path::PathBuf;

use super::relations::Output;
use super::{Cluster, Node};
use crate::diagnostic::Result;
use crate::kustomize::Built;
use crate::kustomize::model::Resource;
use crate::review::flux::{Found, VariableSource, Variables};
use crate::review::gitops::{skipped, value_at};
use crate::review::targets::deployment::Plan;
use crate::review::targets::is_top;

type SourceTest<Cluster> = fn(&Cluster, usize, &VariableSource) -> bool;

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

    fn supplied(&self, source: &VariableSource) -> Option<&Resource> {
        self.discovery.supplied.iter().rfind(|resource| source.is(resource))
    }

    /// Returns the versions of a node's source in the output so far.
    fn deployed(&self, index: usize, source: &VariableSource) -> Vec<Output<'_>> {
        self.nearest_first(self.nodes[index].parent, |resource| source.is(resource))
    }

    pub(super) fn is_deployed(&self, index: usize, source: &VariableSource) -> bool {
        self.supplied(source).is_some() || !self.deployed(index, source).is_empty()
    }

    /// Whether the command line or one of the node's ancestors gives a source.
    pub(super) fn is_inherited(&self, index: usize, source: &VariableSource) -> bool {
        let is_ancestors = |output: &Output| self.leads_to(output.provider, self.nodes[index].parent);
        self.supplied(source).is_some() || self.deployed(index, source).iter().any(is_ancestors)
    }

    /// Returns the sources of the unbound nodes that fail a test.
    fn missing_sources(&self, is_found: SourceTest<Self>) -> Vec<VariableSource> {
        let of_node =
            |index: usize| self.nodes[index].sources().into_iter().filter(move |it| !is_found(self, index, it));
        let mut missing: Vec<_> = self.unbound().into_iter().flat_map(of_node).collect();
        let key = |it: &VariableSource| (it.kind.clone(), it.namespace.clone(), it.name.text.clone());
        missing.sort_by_key(key);
        missing.dedup_by_key(|it| key(it));
        missing
    }

    /// Binds each node whose sources all pass a test. Returns whether there were any.
    pub(super) fn bind_where(&mut self, is_found: SourceTest<Self>) -> bool {
        let mut complete = self.unbound();
        complete.retain(|&index| self.nodes[index].sources().iter().all(|source| is_found(self, index, source)));
        for &index in &complete {
            self.bind(index);
        }
        !complete.is_empty()
    }

    /// Marks the nodes that may give a missing source as needed. Returns whether there are new ones.
    pub(super) fn request_providers(&mut self) -> bool {
        let missing = self.missing_sources(Self::is_inherited);
        let mentions: Vec<_> = missing.iter().map(|source| self.discovery.mentions_of(source)).collect();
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
        let missing = self.missing_sources(Self::is_deployed);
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
            let found = match self.find(index, &source) {
                Ok(found) => found,
                Err(reason) => return self.nodes[index].deployment.variables = Some(Err(reason)),
            };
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

    fn find(&mut self, index: usize, source: &VariableSource) -> Result<Found> {
        if let Some(resource) = self.supplied(source) {
            return Ok(Found::Deployed(resource.clone()));
        }
        let versions = self.deployed(index, source);
        if let Some(first) = versions.first() {
            let closest = || versions.iter().filter(|it| it.closeness == first.closeness);
            let agrees = |other: &Output| {
                ["data", "stringData"].iter().all(|key| other.resource.root.get(key) == first.resource.root.get(key))
            };
            let found = closest().all(agrees).then(|| Found::Deployed(first.resource.clone()));
            let providers: Vec<usize> = closest().filter_map(|it| it.provider).collect();
            self.nodes[index].providers.extend(providers);
            return found.ok_or_else(|| {
                let message =
                    format!("several targets deploy the {} {}, with different data", source.kind, &*source.name);
                skipped(message, source.name.origin)
                    .hint("deploy it once, or give the one that counts with --with FILE")
            });
        }
        let home = self.destination(self.nodes[index].parent);
        let mut own_first =
            std::iter::once(index).chain(0..self.nodes.len()).filter(|&it| self.destination(Some(it)) == home);
        let template = own_first.find_map(|it| Some((it, self.nodes[it].template_of(source)?.clone())));
        if let Some((provider, resource)) = template {
            self.nodes[index].providers.push(provider);
            return Ok(Found::Template(resource));
        }
        // The cluster's folder says nothing of a remote cluster.
        let found = if home.is_some() { None } else { self.find_in_folder(index, source) };
        Ok(found.map_or(Found::Nothing, Found::Template))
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
