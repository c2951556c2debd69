//! Finds what a repository deploys, and builds it.

mod catalog;
mod cluster;
mod deployment;
mod discovery;
mod entry_points;
mod graph;
mod listed;
mod names;
mod supplied;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::gitops::{Controller, FileSet, Inputs, Scan, SourceIgnore};
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::kustomize::{Builder, Built, KustomizationFile, Repository};
use crate::yaml::Origin;
use deployment::Deployment;
use discovery::{Discovery, Explored};

pub use graph::{Graph, Role};
pub use names::folder_in_name;
pub use supplied::Supplied;

/// Something that gets deployed.
#[derive(Clone)]
pub struct Target {
    /// The name that `inlay list` prints.
    pub name: String,
    /// The canonical path of the folder that is built. An Application with several sources has that of its first.
    pub folder: PathBuf,
    /// The name of the target whose output holds its Flux Kustomization or its Application.
    pub parent: Option<String>,
    /// What its own build reads. A folder that [`Deployments::find`] was given has none.
    pub inputs: Arc<Inputs>,
    /// What decides its object, its source and its variables.
    upstream: Vec<Arc<Inputs>>,
    deployment: Option<Arc<Deployment>>,
}

impl Target {
    /// Returns the controller that builds it, unless it is a plain kustomization.
    pub fn controller(&self) -> Option<Controller> {
        self.deployment.as_ref().map(|deployment| deployment.object.controller)
    }

    /// Returns where its Flux Kustomization or its Application was written.
    pub fn origin(&self) -> Origin {
        self.deployment.as_ref().map_or(Origin::UNKNOWN, |deployment| deployment.object.root.origin)
    }
}

/// The targets of one version of a repository.
pub struct Deployments {
    pub builder: Builder,
    /// A path in the repository.
    start: PathBuf,
    /// The absolute paths that the command was given. A hidden folder is searched if it holds one.
    named: Vec<PathBuf>,
    supplied: Supplied,
    repository: OnceLock<Result<Repository>>,
    explored: OnceLock<Result<Explored>>,
}

impl Deployments {
    /// Takes the repository that holds `start`. Nothing is read until it is needed.
    pub fn new(builder: Builder, start: &Path) -> Self {
        let (repository, explored) = (OnceLock::new(), OnceLock::new());
        Self { builder, start: start.into(), named: Vec::new(), supplied: Supplied::default(), repository, explored }
    }

    /// Takes a repository that `builder` has loaded.
    pub fn of(builder: Builder, repository: Repository) -> Self {
        let deployments = Self::new(builder, &repository.root);
        Self { repository: Ok(repository).into(), ..deployments }
    }

    /// Names the path that the command was given. Without git, the objects' paths start at a folder above it.
    pub fn starting_at(self, start: &Path) -> Self {
        Self { start: start.into(), ..self }
    }

    pub fn naming(self, named: Vec<PathBuf>) -> Self {
        Self { named, ..self }
    }

    pub fn supplying(self, supplied: Supplied) -> Self {
        Self { supplied, ..self }
    }

    /// Returns the targets of the same repository, with the same variables, in the files of another builder.
    pub fn with_builder(&self, builder: Builder) -> Self {
        Self::new(builder, &self.start).naming(self.named.clone()).supplying(self.supplied.clone())
    }

    pub fn repository(&self) -> Result<&Repository> {
        let load = || Repository::around(&self.builder, &self.start, &self.named);
        self.repository.get_or_init(load).as_ref().map_err(Diagnostic::clone)
    }

    /// Returns every target, in the order of their names.
    pub fn targets(&self) -> Result<&[Target]> {
        Ok(&self.explored()?.targets)
    }

    /// Returns the faults that keep an object from being a target: a file that does not parse, or a path that is missing.
    pub fn discovery_findings(&self) -> Result<&[Diagnostic]> {
        Ok(&self.explored()?.findings)
    }

    fn explored(&self) -> Result<&Explored> {
        let explore = || {
            let repository = self.repository()?;
            let mut explored = Discovery::run(Scan::new(&self.builder, repository), &self.start, &self.supplied)?;
            let deployed: FxHashSet<usize> =
                explored.targets.iter().flat_map(|target| &target.inputs.kustomizations).copied().collect();
            for (index, file) in repository.kustomizations.iter().enumerate() {
                if is_top(file) && !deployed.contains(&index) {
                    explored.targets.push(self.folder_target(file.folder.clone(), Inputs::of_kustomization(index)));
                }
            }
            explored.targets.sort_by(|a, b| a.name.cmp(&b.name));
            explored.targets.dedup_by(|a, b| a.name == b.name && a.controller() == b.controller());
            Ok(explored)
        };
        self.explored.get_or_init(explore).as_ref().map_err(Diagnostic::clone)
    }

    /// Returns the target of this name. Any kustomization's folder counts as one.
    pub fn find(&self, name: &str) -> Result<Target> {
        let options = self.builder.options();
        if let Ok(folder) = options.file_system.canonicalize(Path::new(name)) {
            return Ok(self.folder_target(folder, Inputs::default()));
        }
        let Explored { targets, findings } = self.explored()?;
        let target = names::find(&self.builder, targets, name).map_err(|error| {
            // The target may be in a file that does not parse.
            let unreadable = findings.iter().find(|finding| finding.severity == Severity::Error);
            match unreadable.and_then(|finding| self.builder.sources().file_and_line(finding.origin())) {
                Some(place) => error.prefixed(&format!("{place} cannot be read, and ")),
                None => error,
            }
        })?;
        if !options.editing.is_empty() {
            return Err(Diagnostic::new(
                Code::InvalidArgument,
                "--set and -c are for a folder, as no controller runs them",
            )
            .hint("give Flux's variables with --var, or pipe the output of `inlay build` into `inlay apply`"));
        }
        Ok(target.clone())
    }

    /// Returns the targets that lie at or below any of these absolute paths: by their folder, or by their object's file.
    pub fn under(&self, paths: &[PathBuf]) -> Result<Vec<&Target>> {
        let is_under = |path: &Path| paths.iter().any(|folder| path.starts_with(folder));
        let files = &self.builder.options().file_system;
        let lies_under = |target: &&Target| {
            let file = self.builder.sources().locate(target.origin()).and_then(|location| location.file.real.clone());
            let cluster = target.controller().and(folder_in_name(&target.name));
            is_under(&target.folder)
                || file.is_some_and(|file| is_under(&file))
                || cluster.is_some_and(|folder| files.canonicalize(folder).is_ok_and(|it| is_under(&it)))
        };
        Ok(self.targets()?.iter().filter(lies_under).collect())
    }

    /// Returns the targets whose builds may read any of these absolute paths, or whose objects or variables may.
    pub fn readers_of(&self, paths: &[PathBuf]) -> Result<Vec<&Target>> {
        let changed = FileSet::new(self.repository()?, paths);
        let has_ignore_file = paths.iter().any(|path| SourceIgnore::is_ignore_file(path));
        let reads = |target: &&Target| {
            target.upstream.iter().chain([&target.inputs]).any(|inputs| inputs.may_read(&changed))
                || (has_ignore_file && target.controller().is_some())
        };
        Ok(self.targets()?.iter().filter(reads).collect())
    }

    /// Builds a target, unless finding the others has already done so.
    pub fn build(&self, target: &Target) -> Built {
        match &target.deployment {
            Some(deployment) => deployment.build(&self.builder),
            None => self.builder.build(&target.folder),
        }
    }

    fn folder_target(&self, folder: PathBuf, inputs: Inputs) -> Target {
        let name = self.builder.name_of(&folder);
        Target { name, folder, parent: None, inputs: Arc::new(inputs), upstream: Vec::new(), deployment: None }
    }
}

/// Whether a kustomization is meant to be built on its own. A file of that name may hold Flux's Kustomization instead.
fn is_top(file: &KustomizationFile) -> bool {
    let model = &file.model;
    file.included_by.is_empty() && !model.is_component() && !model.api_version.starts_with(Controller::Flux.group())
}
