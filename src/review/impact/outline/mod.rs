//! An outline of every build in a repository: which resources it holds, under which names and namespaces, and which
//! selectors and patches reach them.
//!
//! It follows only what decides an identity, and passes over whatever cannot be read. So unlike a build, it also has
//! answers for a kustomization with a remote base or a chart, and it points at the nodes that an edit must change.

mod files;
mod git_ops;
mod instance;
mod selectors;
mod steps;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::kustomize::field_spec::NameReference;
use crate::review::Deployments;
use crate::yaml::{NodeId, SourceId};
use files::Files;
use git_ops::ApplicationSet;
use steps::Layer;

pub use git_ops::deploys_folder;
pub use instance::{Body, Instance, Name, Presence, keep_nearest, or_default};

/// The new name of each resource that is renamed, by its document.
pub type Renames = FxHashMap<NodeId, SmolStr>;

#[derive(Default)]
pub struct Outline {
    pub roots: Vec<Root>,
    /// The names in patches' headers and in selectors. One that runs several times is listed each time.
    pub mentions: Vec<Mention>,
    /// The rows that `configurations` add to kustomize's table.
    pub name_references: Vec<NameReference>,
    /// The folders that Flux or Argo CD builds, by themselves or as a part of another.
    pub deployed_folders: FxHashSet<PathBuf>,
    application_sets: Vec<ApplicationSet>,
}

/// Resources that are built or applied together.
pub struct Root {
    pub kind: RootKind,
    pub folder: PathBuf,
    pub instances: Vec<Instance>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RootKind {
    /// A kustomization that nothing includes.
    Kustomization,
    /// What the Flux Kustomization or the Argo CD Application in this document deploys.
    GitOps(NodeId),
    /// A component that nothing includes, laid over the resources that are nearest to it.
    UnusedComponent,
    /// The documents of the command that are in no build.
    Manifests,
}

/// A scalar that names resources.
pub struct Mention {
    pub node: NodeId,
    pub form: Form,
    /// The names that each resource which it means has had.
    pub meant: Vec<Rc<[Name]>>,
    /// Whether it is in a component or a config that no build runs.
    pub is_unused: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Exact,
    Regex,
    /// The name in the header of a patch that has a `target`, which kustomize ignores.
    Ignored,
}

impl Outline {
    /// Outlines the repositories. `inputs` are the command's files, and the others that it reads join the editor's
    /// tree without becoming resources.
    pub fn new(
        editor: &mut Editor,
        repositories: &[Deployments],
        inputs: &[(&Path, SourceId)],
        renames: &Renames,
    ) -> Result<Self> {
        let mut walker = Walker {
            files: Files::new(editor, inputs),
            renames,
            outline: Self::default(),
            bases: FxHashMap::default(),
            open_folders: Vec::new(),
            used_components: FxHashSet::default(),
            retargeted: FxHashSet::default(),
            is_in_unused: false,
        };
        let mut kustomizations = Vec::new();
        for deployments in repositories {
            walker.add_targets(deployments)?;
            kustomizations.extend(&deployments.repository()?.kustomizations);
        }
        walker.is_in_unused = true;
        for file in kustomizations {
            if file.model.is_component() && !walker.used_components.contains(&file.folder) {
                walker.add_unused_component(&file.folder)?;
            }
        }
        walker.add_manifests()?;
        Ok(walker.outline)
    }
}

struct Walker<'w> {
    files: Files<'w>,
    renames: &'w Renames,
    outline: Outline,
    /// The resources of each base, which runs once however often it is included.
    bases: FxHashMap<PathBuf, Vec<Instance>>,
    /// The chain of kustomizations that leads to the one that is running.
    open_folders: Vec<PathBuf>,
    used_components: FxHashSet<PathBuf>,
    /// The documents in which a patch or a replacement may set the namespace that Flux or Argo CD deploys to.
    retargeted: FxHashSet<NodeId>,
    is_in_unused: bool,
}

impl Walker<'_> {
    fn add_targets(&mut self, deployments: &Deployments) -> Result<()> {
        self.add_git_ops_targets(deployments)?;
        let repository = deployments.repository()?;
        let deployed = self.outline.roots.iter().map(|root| &root.folder).chain(self.bases.keys());
        self.outline.deployed_folders.extend(deployed.filter(|it| it.starts_with(&repository.root)).cloned());
        for file in &repository.kustomizations {
            let is_top = file.included_by.is_empty() && !file.model.is_component();
            if is_top && !self.outline.deployed_folders.contains(&file.folder) {
                let instances = self.base(&file.folder)?;
                self.outline.roots.push(Root { kind: RootKind::Kustomization, folder: file.folder.clone(), instances });
            }
        }
        for root in &mut self.outline.roots {
            if matches!(root.kind, RootKind::GitOps(object) if self.retargeted.contains(&object)) {
                for instance in &mut root.instances {
                    instance.is_namespace_known = false;
                }
            }
        }
        Ok(())
    }

    /// Runs a component on the nearest resources that have a name which changes, since it is most likely meant for those.
    fn add_unused_component(&mut self, folder: &Path) -> Result<()> {
        let all = || {
            let roots = self.outline.roots.iter().filter(|root| root.kind != RootKind::UnusedComponent);
            roots.flat_map(|root| &root.instances).filter(|instance| instance.is_present())
        };
        let mut namesakes: FxHashMap<_, Vec<&Instance>> =
            all().filter(|it| it.is_renamed()).map(|it| ((&it.gvk, &it.first().name), Vec::new())).collect();
        let mut seen = FxHashSet::default();
        for instance in all() {
            if let Some(group) = namesakes.get_mut(&(&instance.gvk, &instance.first().name)) {
                group.extend(seen.insert(instance.document).then_some(instance));
            }
        }
        for group in namesakes.values_mut() {
            keep_nearest(group, folder, |instance| &instance.file);
        }
        let mut instances = namesakes.into_values().flatten().map(Instance::as_written).collect();
        self.run(&Layer::of(folder), &mut instances)?;
        self.outline.roots.push(Root { kind: RootKind::UnusedComponent, folder: folder.into(), instances });
        Ok(())
    }

    fn add_manifests(&mut self) -> Result<()> {
        let documents = self.files.unread_resources();
        let (configs, resources): (Vec<_>, Vec<_>) = documents.into_iter().partition(|&root| self.is_config(root));
        let mut instances = resources.into_iter().map(|root| self.instance_of(root)).collect();
        for config in configs {
            let file = self.files.path_of(config);
            self.select_in_config(file.parent().unwrap_or(&file), config, &mut instances)?;
        }
        self.outline.roots.push(Root { kind: RootKind::Manifests, folder: PathBuf::new(), instances });
        Ok(())
    }
}
