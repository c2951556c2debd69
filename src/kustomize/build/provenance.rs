//! The two annotations that `buildMetadata` can ask for: where a resource is from, and which transformers ran.

use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::Result;
use crate::krm::kustomization::{Gvk, Kustomization};
use crate::kustomize::context::Context;
use crate::kustomize::load::{Graph, Node};
use crate::kustomize::model::{Id, Provenance, Resource, ResourceSet, scalar};
use crate::system::normalize;
use crate::yaml::{Origin, Value, canonical};

/// Each word of `buildMetadata`, with its annotation.
const ORIGIN: (&str, &str) = ("originAnnotations", "config.kubernetes.io/origin");
const TRANSFORMERS: (&str, &str) = ("transformerAnnotations", "alpha.config.kubernetes.io/transformations");

pub fn asks_for(top: &Kustomization, word: &str) -> bool {
    top.build_metadata.iter().any(|given| **given == *word)
}

/// Records provenance for one kustomization. It does nothing unless the top kustomization asks for it.
pub struct Tracker<'t> {
    context: &'t Context<'t>,
    node: Option<&'t Node>,
}

impl<'t> Tracker<'t> {
    pub fn new(context: &'t Context<'t>, graph: &Graph, node: &'t Node) -> Self {
        let top = &graph.nodes[0].kustomization;
        Self { context, node: Some(node).filter(|_| asks_for(top, ORIGIN.0) || asks_for(top, TRANSFORMERS.0)) }
    }

    pub fn of_file(&self, path: &str) -> Option<Arc<Provenance>> {
        let folder = &self.node?.folder.provenance;
        let path = normalize(&Path::new(&folder.path).join(path)).to_string_lossy().into_owned();
        Some(Arc::new(Provenance { path, ..folder.clone() }))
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
            resource.transformers.push(transformer.clone());
            resource.normalize_annotations(self.context);
        }
        Ok(())
    }
}

/// Writes the annotations that the top kustomization asks for, and removes those that it does not.
pub fn annotate(top: &Kustomization, resource: &mut Resource) {
    let origin = resource.provenance.take().map(|origin| as_yaml(&origin));
    let as_item = |it: &Arc<Provenance>| format!("- {}\n", as_yaml(it).trim_end().replace('\n', "\n  "));
    let transformers = std::mem::take(&mut resource.transformers).iter().map(as_item).collect();
    for ((word, key), text) in [(ORIGIN, origin.unwrap_or_default()), (TRANSFORMERS, transformers)] {
        if !asks_for(top, word) {
            resource.take_annotation(key);
        } else if !text.is_empty() {
            resource.set_annotation(key, scalar::string(&text, Origin::UNKNOWN));
        }
    }
}

/// Spells a provenance with its keys in kustomize's order, which is not the sorted one.
fn as_yaml(provenance: &Provenance) -> String {
    let mut text = String::new();
    let mut line = |indent: &str, key: &str, value: &str| {
        if !value.is_empty() {
            text.push_str(indent);
            canonical::write(&Value::map([(key, Value::string(value))]), &mut text);
        }
    };
    let Provenance { path, repo, reference, plugin } = provenance;
    line("", "path", if plugin.is_none() { path } else { "" });
    line("", "repo", repo);
    line("", "ref", reference);
    if let Some(plugin) = plugin {
        line("", "configuredIn", path);
        line("configuredBy:\n  ", "apiVersion", &plugin.gvk.api_version());
        line("  ", "kind", &plugin.gvk.kind);
        line("  ", "name", &plugin.name);
        line("  ", "namespace", &plugin.namespace);
    }
    text
}
