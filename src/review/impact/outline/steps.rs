//! The steps of a kustomization that add a resource, change its identity or select it, in kustomize's order.

use std::path::Path;

use smol_str::SmolStr;

use super::{Body, Instance, Name, Presence, Walker};
use crate::diagnostic::Result;
use crate::krm::kustomization::Gvk;
use crate::krm::{API_VERSION, Identity};
use crate::kustomize::field_spec::TransformerConfig;
use crate::yaml::NodeId;

/// The longest chain of kustomizations that is followed, since each takes room on the stack.
const MAX_DEPTH: usize = 200;

/// A kustomization, with what Flux or Argo CD merges into it.
pub struct Layer<'l> {
    pub folder: &'l Path,
    /// Flux's `spec` or Argo CD's `kustomize`, whose keys are spelt as a kustomization's.
    pub amendment: Option<NodeId>,
}

impl<'l> Layer<'l> {
    pub fn of(folder: &'l Path) -> Self {
        Self { folder, amendment: None }
    }
}

impl Walker<'_> {
    /// Returns the resources of the kustomization in a folder.
    pub(super) fn base(&mut self, folder: &Path) -> Result<Vec<Instance>> {
        if let Some(known) = self.bases.get(folder) {
            self.files.tree().budget.charge(8 * known.len())?;
            return Ok(known.clone());
        }
        let mut instances = Vec::new();
        self.run(&Layer::of(folder), &mut instances)?;
        self.bases.insert(folder.into(), instances.clone());
        Ok(instances)
    }

    pub(super) fn run(&mut self, layer: &Layer, instances: &mut Vec<Instance>) -> Result<()> {
        if self.open_folders.len() >= MAX_DEPTH || self.open_folders.iter().any(|open| open == layer.folder) {
            return Ok(());
        }
        self.files.tree().budget.charge(100 + instances.len())?;
        self.open_folders.push(layer.folder.into());
        let parts: Vec<NodeId> = self.files.kustomization_in(layer.folder).into_iter().chain(layer.amendment).collect();
        self.accumulate(layer.folder, &parts, instances)?;
        self.transform(layer.folder, &parts, instances)?;
        self.open_folders.pop();
        Ok(())
    }

    fn entries(&self, parts: &[NodeId], key: &str) -> Vec<NodeId> {
        parts.iter().flat_map(|&part| self.files.items(part, key)).collect()
    }

    fn accumulate(&mut self, folder: &Path, parts: &[NodeId], instances: &mut Vec<Instance>) -> Result<()> {
        for entry in [self.entries(parts, "resources"), self.entries(parts, "bases")].concat() {
            if let Some(real) = self.files.resolve(folder, &self.files.text_of(entry)) {
                instances.extend(self.load(&real)?);
            }
        }
        for path in self.entries(parts, "configurations") {
            for document in self.files.documents_at(folder, path) {
                let config =
                    self.files.tree().bare_value(document).ok().and_then(|it| TransformerConfig::read(&it).ok());
                self.outline.name_references.extend(config.into_iter().flat_map(|config| config.name_references));
            }
        }
        for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            for entry in self.entries(parts, key) {
                self.generate(entry, kind, instances)?;
            }
        }
        for config in self.configs(folder, self.entries(parts, "generators"))? {
            if let Some(kind @ ("ConfigMap" | "Secret")) = self.files.text(config, "kind").strip_suffix("Generator") {
                self.generate(config, kind, instances)?;
            }
        }
        for entry in self.entries(parts, "components") {
            if let Some(real) = self.files.resolve(folder, &self.files.text_of(entry)) {
                self.run(&Layer::of(&real), instances)?;
                self.used_components.insert(real);
            }
        }
        Ok(())
    }

    fn transform(&mut self, folder: &Path, parts: &[NodeId], instances: &mut Vec<Instance>) -> Result<()> {
        for entry in self.entries(parts, "patchesStrategicMerge") {
            self.strategic_patch(folder, entry, instances)?;
        }
        for entry in self.entries(parts, "patches") {
            self.patch(folder, entry, instances)?;
        }
        let [namespace, prefix, suffix] = [&["targetNamespace", "namespace"][..], &["namePrefix"], &["nameSuffix"]]
            .map(|keys| {
                let texts = parts.iter().rev().flat_map(|&part| keys.iter().map(move |key| (part, key)));
                texts.map(|(part, key)| self.files.text(part, key)).find(|text| !text.is_empty()).unwrap_or_default()
            });
        let documents: Vec<NodeId> = parts.iter().filter_map(|&part| self.files.tree().document_of(part)).collect();
        for instance in instances.iter_mut() {
            if !namespace.is_empty() {
                instance.set_namespace(&namespace);
            }
            instance.add_affixes(&prefix, &suffix);
            instance.steps.extend(&documents);
        }
        for entry in self.entries(parts, "patchesJson6902") {
            self.patch(folder, entry, instances)?;
        }
        for entry in self.entries(parts, "replicas") {
            self.replicas(entry, instances)?;
        }
        for entry in self.entries(parts, "replacements") {
            self.replacement(folder, entry, instances)?;
        }
        for config in self.configs(folder, self.entries(parts, "transformers"))? {
            self.transformer(folder, config, instances)?;
        }
        self.entries(parts, "vars").into_iter().try_for_each(|entry| self.var(entry, instances))
    }

    /// Returns the resources of a file, or of a folder's kustomization.
    pub(super) fn load(&mut self, real: &Path) -> Result<Vec<Instance>> {
        if self.files.is_folder(real) {
            return self.base(real);
        }
        Ok(self.files.documents(real).into_iter().map(|root| self.instance_of(root)).collect())
    }

    /// Returns the documents of a list of plugins.
    fn configs(&mut self, folder: &Path, entries: Vec<NodeId>) -> Result<Vec<NodeId>> {
        let mut configs = Vec::new();
        for entry in entries {
            if self.files.is_inline(entry) {
                configs.extend(self.files.documents_in(entry));
            } else if let Some(real) = self.files.resolve(folder, &self.files.text_of(entry)) {
                configs.extend(self.load(&real)?.iter().map(|config| config.document));
            }
        }
        Ok(configs)
    }

    pub(super) fn is_config(&self, document: NodeId) -> bool {
        ["builtin", API_VERSION].contains(&&*self.files.text(document, "apiVersion"))
    }

    fn transformer(&mut self, folder: &Path, config: NodeId, instances: &mut Vec<Instance>) -> Result<()> {
        let [kind, namespace, prefix, suffix] =
            ["kind", "metadata.namespace", "prefix", "suffix"].map(|keys| self.files.text(config, keys));
        let is_only_for_unset = self.files.text(config, "unsetOnly") == "true";
        let specs = self.files.items(config, "fieldSpecs").into_iter();
        let name_specs: Vec<Gvk> = specs
            .filter(|&spec| self.files.text(spec, "path") == "metadata/name")
            .map(|spec| self.gvk_in(spec))
            .collect();
        let is_config = self.is_config(config);
        for instance in instances.iter_mut() {
            instance.steps.push(config);
            match &*kind {
                _ if !is_config => instance.is_namespace_known = false,
                "ValueAddTransformer" => instance.is_namespace_known = false,
                "NamespaceTransformer" if namespace.is_empty() => {}
                "NamespaceTransformer" if !is_only_for_unset || instance.last().namespace.is_empty() => {
                    instance.set_namespace(&namespace);
                }
                _ if name_specs.iter().any(|gvk| gvk.selects(&instance.gvk)) => instance.add_affixes(&prefix, &suffix),
                _ => {}
            }
        }
        if is_config { self.select_in_config(folder, config, instances) } else { Ok(()) }
    }

    fn generate(&mut self, entry: NodeId, kind: &str, instances: &mut Vec<Instance>) -> Result<()> {
        let Some(name) = self.files.get(entry, "name").or_else(|| self.files.get(entry, "metadata.name")) else {
            return Ok(());
        };
        let namespace = self.files.get(entry, "namespace").or_else(|| self.files.get(entry, "metadata.namespace"));
        let identity = Identity {
            api_version: "v1".into(),
            kind: kind.into(),
            name: self.files.text_of(name),
            namespace: namespace.map(|node| self.files.text_of(node)).unwrap_or_default(),
        };
        if matches!(&*self.files.text(entry, "behavior"), "merge" | "replace") {
            return self.select_by_identity(name, &identity, instances).map(drop);
        }
        instances.push(Instance { bodies: Vec::new(), ..self.instance(entry, &identity) });
        Ok(())
    }

    pub(super) fn instance_of(&self, document: NodeId) -> Instance {
        self.instance(document, &Identity::read(self.files.tree(), document))
    }

    pub(super) fn instance(&self, document: NodeId, identity: &Identity) -> Instance {
        let renamed = self.renames.get(&document).cloned();
        Instance {
            document,
            file: self.files.path_of(document),
            gvk: Gvk::from_api_version(&identity.api_version, &identity.kind),
            is_cluster_scoped: self.files.editor.resources().is_cluster_scoped(identity),
            names: [Name { name: identity.name.clone(), namespace: identity.namespace.clone(), renamed }].into(),
            prefix: SmolStr::default(),
            suffix: SmolStr::default(),
            bodies: vec![Body::whole(document)],
            steps: Vec::new(),
            is_namespace_known: true,
            presence: Presence::Present,
        }
    }
}
