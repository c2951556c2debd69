//! A source of the type `kustomize`. Its options edit the kustomization at its path, as `kustomize edit` does.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::environment::Environment;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{Kustomization, Labels, Pair, Patch, Reader, Strictness, Text};
use crate::kustomize::edit::{labels_entry, parse_replicas, set_images, set_replicas};
use crate::kustomize::{Amendment, Builder, Built, Dialect, Options};
use crate::review::gitops::{Inputs, Scan, items_at, text_at, text_of};
use crate::system::{FileSystem, normalize};
use crate::yaml::{Origin, Value};

#[derive(Clone)]
pub struct KustomizeSource {
    folder: PathBuf,
    /// The line of the source's `path`.
    origin: Origin,
    options: Value,
    components: Vec<Text>,
    environment: Environment,
    /// The files to build from, if `argocd-cm` lifts the load restrictor.
    unrestricted: Option<Arc<dyn FileSystem>>,
}

impl KustomizeSource {
    pub fn new(
        scan: &Scan,
        folder: &Path,
        origin: Origin,
        options: Value,
        environment: Environment,
        unrestricted: Option<Arc<dyn FileSystem>>,
        inputs: &mut Inputs,
    ) -> Self {
        inputs.add_kustomization(scan.repository, folder);
        for path in items_at(&options, "patches").iter().filter_map(|patch| patch.get_text("path")) {
            let path = normalize(&folder.join(path));
            inputs.paths.push(scan.files().canonicalize(&path).unwrap_or(path));
        }
        let mut components = Vec::new();
        for component in items_at(&options, "components").iter().map(text_of) {
            let path = normalize(&folder.join(&*component));
            let real = scan.files().canonicalize(&path).ok();
            match &real {
                Some(real) => inputs.add_kustomization(scan.repository, real),
                None => inputs.paths.push(path),
            }
            if real.is_some() || !options.get("ignoreMissingComponents").is_some_and(Value::is_true) {
                components.push(component);
            }
        }
        Self { folder: folder.into(), origin, options, components, environment, unrestricted }
    }

    pub fn build(&self, builder: &Builder) -> Built {
        let (source, given) = (self.clone(), builder.options());
        let amendment = Amendment { origin: self.origin, apply: Arc::new(move |own: &mut _| source.edit(own)) };
        let is_inlay = text_at(&self.options, "version").to_lowercase().contains("inlay");
        let options = Options {
            dialect: if is_inlay { Dialect::Inlay } else { Dialect::Kustomize },
            amendment: self.options.child(0).map(|_| amendment),
            restricts_loading: given.restricts_loading && self.unrestricted.is_none(),
            file_system: self.unrestricted.clone().unwrap_or_else(|| given.file_system.clone()),
            ..given.clone()
        };
        builder.build_with(&self.folder, &options)
    }

    fn is_on(&self, key: &str) -> bool {
        self.options.get(key).is_some_and(Value::is_true)
    }

    fn edit(&self, own: &mut Kustomization) -> Result<()> {
        let options = &self.options;
        own.name_prefix = text_at(options, "namePrefix").or(&own.name_prefix).clone();
        own.name_suffix = text_at(options, "nameSuffix").or(&own.name_suffix).clone();
        own.namespace = text_at(options, "namespace").or(&own.namespace).clone();
        let images: Vec<Text> =
            items_at(options, "images").iter().map(|it| self.environment.expand(&text_of(it))).collect();
        if !images.is_empty() {
            own.images = set_images(&own.images, &images)?;
        }
        for entry in items_at(options, "replicas") {
            let (name, count) = (text_at(entry, "name"), text_at(entry, "count"));
            let given = parse_replicas(&Text::new(format!("{}={}", &*name, &*count), count.or(&name).origin))?;
            own.replicas = set_replicas(&own.replicas, &[given]);
        }
        let (labels, annotations, patches) = Reader::read(Strictness::Plugin, options, |fields| {
            (fields.pairs("commonLabels"), fields.pairs("commonAnnotations"), fields.list("patches", Patch::read))
        })?;
        if !labels.is_empty() {
            self.add_pairs(self.labels_in(own), labels, true, "forceCommonLabels")?;
        }
        let expands = self.is_on("commonAnnotationsEnvsubst");
        self.add_pairs(&mut own.common_annotations, annotations, expands, "forceCommonAnnotations")?;
        own.patches.extend(patches);
        for component in &self.components {
            if !own.components.iter().any(|old| old.text == component.text) {
                own.components.push(component.clone());
            }
        }
        Ok(())
    }

    /// Returns the pairs of the kustomization that `commonLabels` go into.
    fn labels_in<'k>(&self, own: &'k mut Kustomization) -> &'k mut Vec<Pair> {
        if !self.is_on("labelWithoutSelector") {
            return &mut own.common_labels;
        }
        let includes_templates = self.is_on("labelIncludeTemplates");
        let index = labels_entry(&own.labels, includes_templates).unwrap_or_else(|| {
            own.labels.push(Labels {
                pairs: Vec::new(),
                includes_selectors: false,
                includes_templates,
                fields: Vec::new(),
            });
            own.labels.len() - 1
        });
        &mut own.labels[index].pairs
    }

    /// `force` is the option that lets a pair replace one of the kustomization's.
    fn add_pairs(&self, pairs: &mut Vec<Pair>, added: Vec<Pair>, expands: bool, force: &str) -> Result<()> {
        for Pair { key, value } in added {
            if !self.is_on(force) && pairs.iter().any(|old| old.key.text == key.text) {
                return Err(Diagnostic::new(Code::BuildFailed, format!("the kustomization already sets {}", &*key))
                    .at_origin(key.origin)
                    .hint(format!("set `{force}: true` to replace it")));
            }
            pairs.retain(|old| old.key.text != key.text);
            pairs.push(Pair { key, value: if expands { self.environment.expand(&value) } else { value } });
        }
        pairs.sort_by(|a, b| a.key.text.cmp(&b.key.text));
        Ok(())
    }
}
