//! What Flux Kustomizations and Argo CD Applications deploy, going by their documents as they are written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use smol_str::SmolStr;

use super::steps::Layer;
use super::{Form, Instance, Outline, Root, RootKind, Walker, or_default};
use crate::diagnostic::Result;
use crate::krm::{FILE_NAMES, Identity};
use crate::kustomize::Repository;
use crate::review::Deployments;
use crate::system::normalize;
use crate::yaml::NodeId;

const FLUX_GROUP: &str = "kustomize.toolkit.fluxcd.io";
const ARGO_GROUP: &str = "argoproj.io";

/// Whether it is a Flux Kustomization or an Argo CD Application.
pub fn deploys_folder(identity: &Identity) -> bool {
    matches!((&*identity.kind, identity.group()), ("Kustomization", FLUX_GROUP) | ("Application", ARGO_GROUP))
}

/// Returns the folders that each object is known to deploy, by the object's file and offset. Its `path` alone may not
/// tell them, since it may start in an artifact or be patched by a parent.
fn folders_by_object(deployments: &Deployments) -> Result<BTreeMap<(PathBuf, usize), BTreeSet<PathBuf>>> {
    let mut folders = BTreeMap::<_, BTreeSet<_>>::new();
    for target in deployments.targets()? {
        if let Some(location) = deployments.builder.sources().locate(target.origin())
            && let Some(file) = location.file.real.clone()
        {
            folders.entry((file, location.offset)).or_default().insert(target.folder.clone());
        }
    }
    Ok(folders)
}

/// What is known of an ApplicationSet without expanding it.
pub struct ApplicationSet {
    /// The folders that it may deploy.
    folders: GlobSet,
    /// The namespace of its destination, unless a template fills that in.
    namespace: Option<SmolStr>,
}

impl Outline {
    /// Returns where a resource with no namespace goes, in a kustomization that no Flux or Argo CD object names.
    ///
    /// That is `None` if it is not known, and empty for a folder that the deployed one around it leaves out.
    pub fn default_namespace(&self, folder: &Path) -> Option<SmolStr> {
        if let Some(set) = self.application_sets.iter().find(|set| set.folders.is_match(folder)) {
            return set.namespace.clone();
        }
        let mut deployed = self.roots.iter().filter(|root| matches!(root.kind, RootKind::GitOps(_)));
        Some(if deployed.any(|root| folder.starts_with(&root.folder)) { "" } else { "default" }.into())
    }
}

impl Walker<'_> {
    pub(super) fn add_git_ops_targets(&mut self, deployments: &Deployments) -> Result<()> {
        let (repository, known_folders) = (deployments.repository()?, folders_by_object(deployments)?);
        for file in &repository.manifests {
            for object in self.files.documents_if_mentioning(&file.real, &[FLUX_GROUP, ARGO_GROUP]) {
                let identity = Identity::read(self.files.tree(), object);
                if identity.kind == "ApplicationSet" {
                    self.add_application_set(&repository.root, object)?;
                }
                let Some(spec) = self.files.get(object, "spec").filter(|_| deploys_folder(&identity)) else { continue };
                let is_flux = identity.group() == FLUX_GROUP;
                let sources = match self.files.items(spec, "sources") {
                    _ if is_flux => vec![spec],
                    sources if sources.is_empty() => Vec::from_iter(self.files.get(spec, "source")),
                    sources => sources,
                };
                let place = (file.real.clone(), self.files.tree().span(object).start);
                let known = known_folders.get(&place).filter(|_| sources.len() == 1);
                for source in sources {
                    let guess = || self.deployed_folder(repository, &file.real, source).into_iter().collect();
                    for folder in known.cloned().unwrap_or_else(guess) {
                        let instances = self.deploy(repository, &folder, spec, source)?;
                        self.outline.roots.push(Root { kind: RootKind::GitOps(object), folder, instances });
                    }
                }
            }
        }
        Ok(())
    }

    /// Takes each `path` of the generators and of the template for a glob, in which a template's action is a `*`.
    fn add_application_set(&mut self, root: &Path, object: NodeId) -> Result<()> {
        let tree = self.files.tree();
        let mut globs = GlobSetBuilder::new();
        let mut pending = Vec::from_iter(self.files.get(object, "spec"));
        while let Some(node) = pending.pop() {
            tree.budget.charge(2)?;
            pending.extend(tree.items(node).chain(tree.entries(node).map(|(_, value)| value)));
            let path = self.files.text(node, "path");
            let parts = path.split("{{").map(|part| part.split_once("}}").map_or(part, |(_, rest)| rest));
            let path = parts.collect::<Vec<_>>().join("*");
            let is_file = [".json", ".yaml", ".yml"].iter().any(|extension| path.ends_with(extension));
            let path = if is_file { path.rsplit_once('/').map_or("", |(folder, _)| folder) } else { &path };
            if !["", "*", "."].contains(&path) && self.files.text(node, "exclude") != "true" {
                let absolute = normalize(&Path::new(&globset::escape(&root.to_string_lossy())).join(path));
                if let Ok(glob) = GlobBuilder::new(&absolute.to_string_lossy()).literal_separator(true).build() {
                    globs.add(glob);
                }
            }
        }
        let namespace = self.files.text(object, "spec.template.spec.destination.namespace");
        let namespace = (!namespace.contains("{{")).then(|| or_default(&namespace).into());
        self.outline.application_sets.extend(globs.build().ok().map(|folders| ApplicationSet { folders, namespace }));
        Ok(())
    }

    /// Finds the folder at a source's `path`. Outside git, the repository may start at any folder above the object.
    fn deployed_folder(&self, repository: &Repository, file: &Path, source: NodeId) -> Option<PathBuf> {
        let path = self.files.text(source, "path");
        let starts: Vec<&Path> = file.ancestors().skip(1).take_while(|it| it.starts_with(&repository.root)).collect();
        starts.into_iter().rev().find_map(|start| {
            // Every repository has a root, so that path says nothing of which one is meant.
            let folder = self.files.resolve(start, path.trim_start_matches('/')).filter(|folder| folder != start)?;
            (self.files.is_folder(&folder) && folder.starts_with(&repository.root)).then_some(folder)
        })
    }

    /// Returns what one source deploys. For Flux, the source is the `spec` itself.
    fn deploy(
        &mut self,
        repository: &Repository,
        folder: &Path,
        spec: NodeId,
        source: NodeId,
    ) -> Result<Vec<Instance>> {
        let is_flux = source == spec;
        let has_kustomization = |folder: &Path| repository.index_of(folder).is_some();
        let mut instances = Vec::new();
        if !has_kustomization(folder) && self.files.resolve(folder, "Chart.yaml").is_none() {
            let recurses = is_flux || self.files.text(source, "directory.recurse") == "true";
            let mut paths: Vec<&Path> = Vec::new();
            for file in repository.manifests.iter().filter(|file| file.path.starts_with(folder)) {
                let between = file.path.ancestors().skip(1).take_while(|inner| *inner != folder);
                let base = between.filter(|inner| is_flux && has_kustomization(inner)).last();
                let is_read = (recurses || file.path.parent() == Some(folder))
                    && (base.is_some() || !FILE_NAMES.iter().any(|name| file.path.ends_with(name)));
                let path = base.unwrap_or(&file.real);
                if is_read && !(base.is_some() && paths.contains(&path)) {
                    paths.push(path);
                }
            }
            for path in paths {
                instances.extend(self.load(path)?);
            }
        }
        let amendment = if is_flux { Some(spec) } else { self.files.get(source, "kustomize") };
        self.run(&Layer { folder, amendment }, &mut instances)?;
        let namespace = self.files.text(spec, "destination.namespace");
        for instance in &mut instances {
            if instance.last().namespace.is_empty() && instance.is_namespace_known {
                instance.set_namespace(&namespace);
            }
        }
        for rule in self.files.items(spec, "ignoreDifferences") {
            self.select(rule, Form::Exact, &instances)?;
        }
        Ok(instances)
    }
}
