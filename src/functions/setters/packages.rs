//! The kpt packages among the files, and what each one's pipeline says of setters.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::declarations::configs_in;
use super::{SetterValues, values_key};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::krm::{ConfigRef, Kptfile, KptfileStep, ResourceId, Resources};
use crate::yaml::NodeId;

pub(super) struct Packages {
    /// Each one's Kptfile, by its folder.
    kptfiles: FxHashMap<PathBuf, ResourceId>,
    /// The first document of each file.
    documents: FxHashMap<PathBuf, NodeId>,
}

/// A step of a Kptfile's pipeline.
struct Mutator {
    applies_setters: bool,
    config_map: Option<NodeId>,
    /// What a message calls its `configPath` or `configRef`, and the document there.
    file: Option<(String, Option<NodeId>)>,
}

impl Packages {
    pub fn find(package: &Resources) -> Self {
        let (mut kptfiles, mut documents) = (FxHashMap::default(), FxHashMap::default());
        package.ids().filter(|&id| package.identity(id).kind == "Kptfile").for_each(|id| {
            kptfiles.entry(folder_of(package, id)).or_insert(id);
        });
        for id in package.ids().filter(|_| !kptfiles.is_empty()) {
            documents.entry(file_of(package, id)).or_insert(package.root(id));
        }
        Self { kptfiles, documents }
    }

    pub fn kptfiles(&self) -> impl Iterator<Item = ResourceId> {
        self.kptfiles.values().copied()
    }

    /// The Kptfiles of the packages that hold a resource, its own first.
    pub fn around(&self, package: &Resources, id: ResourceId) -> Vec<ResourceId> {
        if self.kptfiles.is_empty() {
            return Vec::new();
        }
        folder_of(package, id).ancestors().filter_map(|folder| self.kptfiles.get(folder).copied()).collect()
    }

    /// A package's folder. `kpt fn render` names it in full, so there it is cut to start at the root.
    pub fn label(&self, package: &Resources, kptfile: ResourceId) -> String {
        let outermost = self.around(package, kptfile).pop().and_then(|id| package.resource(id).file.clone());
        let (root, folder) = (outermost.unwrap_or_default(), folder_of(package, kptfile));
        let label = folder.strip_prefix(root.package.as_str()).unwrap_or(&folder).display().to_string();
        if label.is_empty() { ".".into() } else { label }
    }

    /// The values that a pipeline gives. Later mutators win.
    pub fn given(
        &self,
        package: &Resources,
        kptfile: ResourceId,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<SetterValues> {
        let (tree, mut values) = (&package.tree, SetterValues::default());
        for mutator in self.mutators(package, kptfile).into_iter().filter(|mutator| mutator.applies_setters) {
            let data = match mutator.file {
                Some((_, Some(config))) => tree.get(config, values_key(tree, config)),
                Some((named, None)) => {
                    let message = format!("the Kptfile's {named} is not among the files");
                    warnings.push(Diagnostic::new(Code::MissingFile, message).about(package, kptfile));
                    None
                }
                None => mutator.config_map,
            };
            if let Some(data) = data.filter(|&data| !tree.is_null(data)) {
                let read = SetterValues::read(&ConfigLocation::new("the Kptfile's apply-setters", data), tree);
                read.map_err(|error| error.hide_source_line(true))?.all.into_iter().for_each(|given| values.add(given));
            }
        }
        Ok(values)
    }

    /// Whether a setter in a resource is another step's to set: a pipeline around the resource
    /// declares it, or that of a nested package gives it.
    pub fn provide(&self, package: &Resources, id: ResourceId, name: &str) -> bool {
        let (tree, around) = (&package.tree, self.around(package, id));
        let mutators = around.iter().flat_map(|&kptfile| self.mutators(package, kptfile));
        let configs = mutators.filter_map(|mutator| mutator.file?.1).flat_map(|root| configs_in(tree, root));
        let mut variables = configs.filter_map(|config| tree.get(config, "variables")).flat_map(|all| tree.items(all));
        let gives = |&kptfile| self.given(package, kptfile, &mut Vec::new()).is_ok_and(|it| it.get(name).is_some());
        variables.any(|variable| tree.get_text(variable, "name").is_some_and(|declared| declared == name))
            || around.iter().rev().skip(1).any(gives)
    }

    /// The package's own resource that a `configRef` names. A part that the reference leaves out matches any.
    fn referenced(&self, package: &Resources, kptfile: ResourceId, reference: &ConfigRef) -> Option<NodeId> {
        let is_named = |&id: &ResourceId| reference.matches(package.identity(id));
        let own = package.ids().filter(is_named).find(|&id| self.around(package, id).first() == Some(&kptfile));
        own.map(|id| package.root(id))
    }

    fn mutators(&self, package: &Resources, kptfile: ResourceId) -> Vec<Mutator> {
        let folder = folder_of(package, kptfile);
        let resolve = |step: KptfileStep| {
            let file = match (step.config_path.as_str(), &step.config_ref) {
                ("", None) => None,
                ("", Some(reference)) => Some(("configRef".into(), self.referenced(package, kptfile, reference))),
                (path, _) => {
                    Some((format!("configPath {path:?}"), self.documents.get(&plain(&folder.join(path))).copied()))
                }
            };
            Mutator {
                applies_setters: [&step.image, &step.exec].iter().any(|name| name.contains("apply-setters")),
                config_map: step.config_map.map(|map| map.node),
                file,
            }
        };
        Kptfile::read_mutators(&package.tree, package.root(kptfile)).into_iter().map(resolve).collect()
    }
}

pub(super) fn file_of(package: &Resources, id: ResourceId) -> PathBuf {
    let file = package.resource(id).file.as_ref();
    file.map_or("Kptfile".into(), |file| plain(&Path::new(&file.package).join(&file.path)))
}

fn folder_of(package: &Resources, id: ResourceId) -> PathBuf {
    file_of(package, id).parent().map(Path::to_path_buf).unwrap_or_default()
}

fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}
