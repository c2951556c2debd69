//! The steps of one kustomization, in kustomize's order.

use std::sync::Arc;

use super::Accumulation;
use super::provenance::Tracker;
use super::schedule::Bases;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{Kustomization, Pair, Text};
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::{FieldSpec, Section, TransformerConfig, read_crds};
use crate::kustomize::history::{By, Cause, record_step};
use crate::kustomize::load::{Entry, Graph, Node, NodeIndex, Source, first_document, resource_documents};
use crate::kustomize::model::{Resource, ResourceSet};
use crate::kustomize::plugins::{self, helm};
use crate::kustomize::transformers::names::Affix;
use crate::kustomize::transformers::namespace::{Namespace, Subjects};
use crate::kustomize::transformers::{generator, images, labels, names, patches, replacements, replicas, vars};
use crate::yaml::Origin;

/// The most levels of components within components.
const MAX_COMPONENT_DEPTH: usize = 100;
/// Running a kustomization costs about as much as a look at this many values, even if it has no resources.
const STEPS_PER_RUN: usize = 1000;

pub struct Steps<'b> {
    context: &'b Context<'b>,
    graph: &'b Graph,
    bases: &'b Bases,
    node: &'b Node,
    own: &'b Kustomization,
    tracker: Tracker<'b>,
}

impl<'b> Steps<'b> {
    pub fn new(context: &'b Context<'b>, graph: &'b Graph, bases: &'b Bases, index: NodeIndex) -> Self {
        let node = &graph.nodes[index];
        Self { context, graph, bases, node, own: &node.kustomization, tracker: Tracker::new(context, graph, node) }
    }

    /// Runs the steps on what has been accumulated so far, which is nothing unless this is a component.
    pub fn run(&self, all: &mut Accumulation, depth: usize) -> Result<()> {
        self.run_in_order(all, depth).map_err(|error| error.at_origin(self.node.file.origin_at(0)))
    }

    fn run_in_order(&self, all: &mut Accumulation, depth: usize) -> Result<()> {
        self.context.charge(STEPS_PER_RUN)?;
        self.add_entries(all, &self.node.resources)?;
        self.add_configurations(all)?;
        self.generate(&mut all.resources)?;
        for entry in &self.node.components {
            let Entry::Folder { path, node } = entry else { continue };
            if depth >= MAX_COMPONENT_DEPTH {
                let message = format!("components nest past the limit of {MAX_COMPONENT_DEPTH} levels");
                return Err(Diagnostic::new(Code::SizeLimit, message).at_origin(path.origin));
            }
            Self::new(self.context, self.graph, self.bases, *node).run(all, depth + 1)?;
            // kustomize merges the specs into an empty set here, which drops those that a narrower one hides.
            if let Some(config) = all.config.take() {
                TransformerConfig::merge(&mut all.config, &config)?;
            }
        }
        let config = all.config.clone().unwrap_or_default();
        self.transform(&mut all.resources, &config)?;
        for config in self.plugin_configs(&self.node.transformers)? {
            plugins::transform(self.context, &self.node.folder, &config, &mut all.resources)?;
            self.tracker.record_plugin(&mut all.resources, &config)?;
            record_step(self.context, &mut all.resources, &plugins::cause_of(&config))?;
        }
        for config in self.plugin_configs(&self.node.validators)? {
            plugins::validate(self.context, &self.node.folder, &config, &mut all.resources)?;
            record_step(self.context, &mut all.resources, &plugins::cause_of(&config))?;
        }
        vars::bind(self.context, &mut all.resources, &self.own.vars)?;
        vars::declare(&mut all.vars, &self.own.vars)
    }

    /// Adds the resources of files, and all that bases have accumulated.
    fn add_entries(&self, all: &mut Accumulation, entries: &[Entry]) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let loaded = self.context.map_in_parallel(entries.iter().collect(), |entry| self.load(entry));
        // Each entry's first position, so that a repeated resource is blamed on the entry that brought it.
        let mut starts: Vec<(usize, Origin)> = Vec::with_capacity(entries.len());
        for (entry, base) in entries.iter().zip(loaded) {
            let (Entry::File { path, .. } | Entry::Folder { path, .. } | Entry::Url(path) | Entry::Inline(path)) =
                entry;
            starts.push((all.resources.end(), path.origin));
            let add = |base: Accumulation| {
                all.resources.append(self.context, base.resources)?;
                if let Some(config) = &base.config {
                    TransformerConfig::merge(&mut all.config, config)?;
                }
                vars::declare(&mut all.vars, &base.vars)
            };
            base.and_then(add).map_err(|error| error.at_origin(path.origin))?;
        }
        all.resources.ensure_unique(self.context, |position, resource| {
            starts.iter().rfind(|(start, _)| *start <= position).map_or(resource.origin(), |(_, origin)| *origin)
        })
    }

    fn load(&self, entry: &Entry) -> Result<Accumulation> {
        let (source, path): (Arc<Source>, &str) = match entry {
            Entry::Folder { node, .. } => return Ok(self.bases.take(*node)),
            Entry::File { path, real } => (self.node.folder.read_resolved(self.context, real)?, path),
            Entry::Url(url) => (self.node.folder.read(self.context, url)?, url),
            Entry::Inline(text) => (self.context.sources.inline("the config", text)?, self.node.file_name),
        };
        let mut loaded = Accumulation::default();
        let provenance = self.tracker.of_file(path);
        for document in resource_documents(self.context, &source)? {
            let mut resource = Resource::new(self.context, document)?;
            resource.set_provenance(provenance.clone());
            resource.start_history(self.context, Cause::new(By::Resource, resource.root.origin));
            loaded.resources.push(resource)?;
        }
        Ok(loaded)
    }

    fn add_configurations(&self, all: &mut Accumulation) -> Result<()> {
        let document = |path: &Text| first_document(self.context, &*self.node.folder.read(self.context, path)?);
        let mut config = TransformerConfig::builtin().clone();
        if !self.own.configurations.is_empty() {
            let mut custom = TransformerConfig::default();
            for path in &self.own.configurations {
                if let Some(document) = document(path)? {
                    custom.add_all(&TransformerConfig::read(&document)?)?;
                }
            }
            Arc::make_mut(&mut config).add_all(&custom)?;
        }
        TransformerConfig::merge(&mut all.config, &config)?;
        for path in &self.own.crds {
            if let Some(document) = document(path)? {
                TransformerConfig::merge(&mut all.config, &Arc::new(read_crds(self.context, &document)?))?;
            }
        }
        Ok(())
    }

    fn generate(&self, resources: &mut ResourceSet) -> Result<()> {
        let (context, folder) = (self.context, &self.node.folder);
        let mut absorb = |mut resource: Resource, provenance, cause: Cause| {
            if resource.provenance.is_none() {
                resource.set_provenance(provenance);
            }
            let origin = cause.origin;
            resource.start_history(context, cause);
            generator::absorb(context, resources, resource, origin)
        };
        for entry in &self.own.data_generators {
            let kind = if entry.secret_type.is_some() { "SecretGenerator" } else { "ConfigMapGenerator" };
            let resource = generator::generate(context, folder, entry, &self.own.generator_options)?;
            absorb(resource, self.tracker.of_builtin(kind), Cause::new(By::Generator, entry.origin))?;
        }
        for chart in &self.own.helm_charts {
            for resource in helm::render(context, folder, chart, &self.node.chart_namespace)? {
                absorb(
                    resource,
                    self.tracker.of_builtin("HelmChartInflationGenerator"),
                    Cause::new(By::Helm, chart.origin),
                )?;
            }
        }
        for config in self.plugin_configs(&self.node.generators)? {
            for resource in plugins::generate(context, folder, &config)? {
                absorb(resource, Tracker::of_plugin(&config), plugins::cause_of(&config))?;
            }
        }
        Ok(())
    }

    /// Returns the configs of a list of plugins. Those that are written in place come first.
    fn plugin_configs(&self, entries: &[Entry]) -> Result<Vec<Resource>> {
        let mut configs = Accumulation::default();
        let mut entries = entries.to_vec();
        entries.sort_by_key(|entry| !matches!(entry, Entry::Inline(_)));
        self.add_entries(&mut configs, &entries)?;
        Ok(configs.resources.into_resources().collect())
    }

    /// Runs the transformers that the kustomization's own fields stand for.
    fn transform(&self, resources: &mut ResourceSet, config: &TransformerConfig) -> Result<()> {
        let (context, folder, own) = (self.context, &self.node.folder, self.own);
        let done = |resources: &mut ResourceSet, kind: &str| self.tracker.record_builtin(resources, kind);
        let record = |resources: &mut ResourceSet, by, origin| record_step(context, resources, &Cause::new(by, origin));
        let add_pairs = |resources: &mut ResourceSet, by, pairs: &[Pair], specs: &[FieldSpec]| {
            labels::add(context, resources, pairs, specs)?;
            pairs.first().map_or(Ok(()), |first| record(resources, by, first.key.origin))
        };
        if !own.patches_strategic_merge.is_empty() {
            patches::apply_strategic(context, folder, resources, &own.patches_strategic_merge)?;
            done(resources, "PatchStrategicMergeTransformer")?;
        }
        for patch in &own.patches {
            patches::apply(context, folder, resources, patch).map_err(|error| error.at_origin(patch.origin))?;
            done(resources, "PatchTransformer")?;
        }
        if !own.namespace.is_empty() {
            let specs = config.specs(Section::Namespace);
            Namespace { name: &own.namespace, specs, is_only_for_unset: false, subjects: Subjects::default() }
                .apply(context, resources)?;
            record(resources, By::Namespace, own.namespace.origin)?;
            done(resources, "NamespaceTransformer")?;
        }
        if !own.name_prefix.is_empty() {
            names::add(context, resources, Affix::Prefix, &own.name_prefix, config.specs(Section::NamePrefix))?;
            done(resources, "PrefixTransformer")?;
        }
        if !own.name_suffix.is_empty() {
            names::add(context, resources, Affix::Suffix, &own.name_suffix, config.specs(Section::NameSuffix))?;
            done(resources, "SuffixTransformer")?;
        }
        for entry in &own.labels {
            let specs = labels::specs_of(context, entry, config, resources)?;
            add_pairs(resources, By::Labels, &entry.pairs, &specs.0)?;
            done(resources, "LabelTransformer")?;
        }
        if !own.labels.is_empty() || !own.common_labels.is_empty() {
            add_pairs(resources, By::Labels, &own.common_labels, config.specs(Section::CommonLabels))?;
            done(resources, "LabelTransformer")?;
        }
        if !own.common_annotations.is_empty() {
            add_pairs(resources, By::Annotations, &own.common_annotations, config.specs(Section::CommonAnnotations))?;
            done(resources, "AnnotationsTransformer")?;
        }
        for patch in &own.patches_json_6902 {
            patches::apply_6902(context, folder, resources, patch).map_err(|error| error.at_origin(patch.origin))?;
            done(resources, "PatchJson6902Transformer")?;
        }
        for entry in &own.replicas {
            replicas::set(context, resources, entry, config.specs(Section::Replicas))?;
            done(resources, "ReplicaCountTransformer")?;
        }
        images::set(context, resources, &own.images, config.specs(Section::Images))?;
        for _ in &own.images {
            done(resources, "ImageTagTransformer")?;
        }
        if !own.replacements.is_empty() {
            replacements::apply(context, folder, resources, &own.replacements)?;
            done(resources, "ReplacementTransformer")?;
        }
        Ok(())
    }
}
