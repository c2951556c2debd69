//! The two annotations that `buildMetadata` can ask for: where a resource is from, and which transformers ran.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::krm::kustomization::{Gvk, Kustomization};
use crate::kustomize::context::Context;
use crate::kustomize::load::{Graph, Node};
use crate::kustomize::model::{Id, ORIGIN_ANNOTATION, Provenance, Resource, ResourceSet, TRANSFORMERS_ANNOTATION};

/// Each word of `buildMetadata`, with its annotation.
const ORIGIN: (&str, &str) = ("originAnnotations", ORIGIN_ANNOTATION);
const TRANSFORMERS: (&str, &str) = ("transformerAnnotations", TRANSFORMERS_ANNOTATION);

pub fn asks_for(top: &Kustomization, word: &str) -> bool {
    top.build_metadata.iter().any(|given| **given == *word)
}

/// Records provenance for one kustomization. It does nothing unless the top kustomization has `buildMetadata`.
pub struct Tracker<'t> {
    context: &'t Context<'t>,
    node: Option<&'t Node>,
}

impl<'t> Tracker<'t> {
    pub fn new(context: &'t Context<'t>, graph: &Graph, node: &'t Node) -> Self {
        let top = &graph.nodes[0].kustomization;
        Self { context, node: Some(node).filter(|_| !top.build_metadata.is_empty()) }
    }

    pub fn of_file(&self, path: &str) -> Option<Arc<Provenance>> {
        Some(Arc::new(self.node?.folder.provenance_of(path)))
    }

    pub fn of_builtin(&self, kind: &str) -> Option<Arc<Provenance>> {
        let plugin = Id { gvk: Gvk::from_api_version("builtin", kind), ..Id::default() };
        let file = self.of_file(self.node?.file_name)?;
        Some(Arc::new(Provenance { plugin: Some(plugin), ..Provenance::clone(&file) }))
    }

    pub fn of_plugin(config: &Resource) -> Option<Arc<Provenance>> {
        let file = config.provenance.as_deref()?;
        Some(Arc::new(Provenance { plugin: Some(config.id.clone()), ..file.clone() }))
    }

    pub fn record_builtin(&self, resources: &mut ResourceSet, kind: &str) -> Result<()> {
        self.record(resources, self.of_builtin(kind))
    }

    pub fn record_plugin(&self, resources: &mut ResourceSet, config: &Resource) -> Result<()> {
        self.record(resources, Self::of_plugin(config))
    }

    fn record(&self, resources: &mut ResourceSet, transformer: Option<Arc<Provenance>>) -> Result<()> {
        let Some(transformer) = transformer else { return Ok(()) };
        for resource in resources.iter_mut(self.context)? {
            // A resource with no origin is one that this transformer has made.
            match resource.provenance {
                Some(_) => resource.transformers.push(transformer.clone()),
                None => resource.provenance = Some(transformer.clone()),
            }
            resource.normalize_annotations(self.context);
        }
        Ok(())
    }
}

/// Writes the annotations that the top kustomization asks for, and removes those that it does not.
pub fn annotate(top: &Kustomization, resource: &mut Resource) {
    resource.expose_provenance();
    for (word, key) in [ORIGIN, TRANSFORMERS] {
        if !asks_for(top, word) {
            resource.take_annotation(key);
        }
    }
}
