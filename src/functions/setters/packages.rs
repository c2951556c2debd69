//! The kpt packages among the files, and the setters' values that their pipelines give.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::declarations::configs_in;
use super::{SetterValues, values_key};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::krm::{ConfigRef, Kptfile, KptfileStep, ResourceId, Resources};
use crate::yaml::NodeId;

/// An index of the Kptfiles among the resources, and of the files that their pipelines may refer to.
pub(super) struct Packages {
    /// The Kptfile of each package, by the package's folder.
    kptfiles: FxHashMap<PathBuf, ResourceId>,
    /// The first document of each file.
    documents: FxHashMap<PathBuf, NodeId>,
}

/// A step of a Kptfile's pipeline, with its config looked up.
struct Mutator {
    applies_setters: bool,
    config_map: Option<NodeId>,
    /// The step's `configPath` or `configRef` as messages name it, and the document that it refers to, if that is among
    /// the files.
    file: Option<(String, Option<NodeId>)>,
}

impl Packages {
    pub fn find(resources: &Resources) -> Self {
        let mut kptfiles = FxHashMap::default();
        let mut documents = FxHashMap::default();
        for id in resources.ids().filter(|&id| resources.identity(id).kind == "Kptfile") {
            kptfiles.entry(folder_of(resources, id)).or_insert(id);
        }
        if !kptfiles.is_empty() {
            for id in resources.ids() {
                documents.entry(file_of(resources, id)).or_insert(resources.root(id));
            }
        }
        Self { kptfiles, documents }
    }

    pub fn kptfiles(&self) -> impl Iterator<Item = ResourceId> {
        self.kptfiles.values().copied()
    }

    /// Returns the Kptfiles of the packages that hold a resource, the innermost first.
    pub fn enclosing_kptfiles(&self, resources: &Resources, id: ResourceId) -> Vec<ResourceId> {
        if self.kptfiles.is_empty() {
            return Vec::new();
        }
        folder_of(resources, id).ancestors().filter_map(|folder| self.kptfiles.get(folder).copied()).collect()
    }

    /// Returns a package's folder for display. `kpt fn render` gives absolute paths, so it is cut to start at the root
    /// package.
    pub fn label(&self, resources: &Resources, kptfile: ResourceId) -> String {
        let outermost =
            self.enclosing_kptfiles(resources, kptfile).pop().and_then(|id| resources.resource(id).file.clone());
        let root = outermost.unwrap_or_default();
        let folder = folder_of(resources, kptfile);
        let label = folder.strip_prefix(root.package.as_str()).unwrap_or(&folder).display().to_string();
        if label.is_empty() { ".".into() } else { label }
    }

    /// Returns the values that a Kptfile's pipeline gives. Later mutators win.
    pub fn given(
        &self,
        resources: &Resources,
        kptfile: ResourceId,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<SetterValues> {
        let tree = &resources.tree;
        let mut values = SetterValues::default();
        for mutator in self.mutators(resources, kptfile).into_iter().filter(|mutator| mutator.applies_setters) {
            let data = match mutator.file {
                Some((_, Some(config))) => tree.get(config, values_key(tree, config)),
                Some((named, None)) => {
                    let message = format!("the Kptfile's {named} is not among the files");
                    warnings.push(Diagnostic::new(Code::MissingFile, message).about(resources, kptfile));
                    None
                }
                None => mutator.config_map,
            };
            if let Some(data) = data.filter(|&data| !tree.is_null(data)) {
                let read = SetterValues::read(&ConfigLocation::new("the Kptfile's apply-setters", data), tree);
                for given in read.map_err(|error| error.hide_source_line(true))?.all {
                    values.add(given);
                }
            }
        }
        Ok(values)
    }

    /// Returns whether another step sets a setter of this resource: a pipeline around the resource declares the setter,
    /// or that of a nested package gives it a value.
    pub fn provides_setter(&self, resources: &Resources, id: ResourceId, name: &str) -> bool {
        let tree = &resources.tree;
        let enclosing_kptfiles = self.enclosing_kptfiles(resources, id);
        let mutators = enclosing_kptfiles.iter().flat_map(|&kptfile| self.mutators(resources, kptfile));
        let configs = mutators.filter_map(|mutator| mutator.file?.1).flat_map(|root| configs_in(tree, root));
        let mut variables = configs.filter_map(|config| tree.get(config, "variables")).flat_map(|all| tree.items(all));
        let gives = |&kptfile| self.given(resources, kptfile, &mut Vec::new()).is_ok_and(|it| it.get(name).is_some());
        variables.any(|variable| tree.get_text(variable, "name").is_some_and(|declared| declared == name))
            || enclosing_kptfiles.iter().rev().skip(1).any(gives)
    }

    /// Returns the package's own resource that a `configRef` names.
    fn referenced(&self, resources: &Resources, kptfile: ResourceId, reference: &ConfigRef) -> Option<NodeId> {
        let is_named = |&id: &ResourceId| reference.matches(resources.identity(id));
        let own = resources
            .ids()
            .filter(is_named)
            .find(|&id| self.enclosing_kptfiles(resources, id).first() == Some(&kptfile));
        own.map(|id| resources.root(id))
    }

    fn mutators(&self, resources: &Resources, kptfile: ResourceId) -> Vec<Mutator> {
        let folder = folder_of(resources, kptfile);
        let resolve = |step: KptfileStep| {
            let file = match (step.config_path.as_str(), &step.config_ref) {
                ("", None) => None,
                ("", Some(reference)) => Some(("configRef".into(), self.referenced(resources, kptfile, reference))),
                (path, _) => Some((
                    format!("configPath {path:?}"),
                    self.documents.get(&without_dots(&folder.join(path))).copied(),
                )),
            };
            Mutator {
                applies_setters: [&step.image, &step.exec].iter().any(|name| name.contains("apply-setters")),
                config_map: step.config_map.map(|map| map.node),
                file,
            }
        };
        Kptfile::read_mutators(&resources.tree, resources.root(kptfile)).into_iter().map(resolve).collect()
    }
}

/// Returns the path of a resource's file. A resource with no file counts as lying in the root folder.
pub(super) fn file_of(resources: &Resources, id: ResourceId) -> PathBuf {
    let file = resources.resource(id).file.as_ref();
    file.map_or("Kptfile".into(), |file| without_dots(&Path::new(&file.package).join(&file.path)))
}

fn folder_of(resources: &Resources, id: ResourceId) -> PathBuf {
    file_of(resources, id).parent().map(Path::to_path_buf).unwrap_or_default()
}

/// Returns the path without its `.` components.
fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}
