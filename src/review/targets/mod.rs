//! Finds what a repository deploys, and builds it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean};
use crate::kustomize::{Builder, Built, Repository};

/// Something that gets deployed.
#[derive(Clone)]
pub struct Target {
    /// The name that `inlay list` prints.
    pub name: String,
    /// The canonical path of the folder that is built.
    pub folder: PathBuf,
}

/// The targets of one version of a repository.
pub struct Deployments {
    pub builder: Builder,
    /// A path in the repository.
    start: PathBuf,
    repository: OnceLock<Result<Repository>>,
    targets: OnceLock<Result<Vec<Target>>>,
}

impl Deployments {
    /// Takes the repository that holds `start`. Nothing is read until it is needed.
    pub fn new(builder: Builder, start: &Path) -> Self {
        Self { builder, start: start.into(), repository: OnceLock::new(), targets: OnceLock::new() }
    }

    /// Takes a repository that `builder` has loaded.
    pub fn of(builder: Builder, repository: Repository) -> Self {
        Self { builder, start: repository.root.clone(), repository: Ok(repository).into(), targets: OnceLock::new() }
    }

    pub fn repository(&self) -> Result<&Repository> {
        let load = || Repository::around(&self.builder, &self.start);
        self.repository.get_or_init(load).as_ref().map_err(Diagnostic::clone)
    }

    /// Returns every target, in the order of their names.
    pub fn targets(&self) -> Result<&[Target]> {
        let find = || {
            let files = self.repository()?.kustomizations.iter();
            let tops = files.filter(|file| file.included_by.is_empty() && !file.model.is_component());
            let mut targets: Vec<Target> = tops.map(|file| self.folder_target(file.folder.clone())).collect();
            targets.sort_by(|a, b| a.name.cmp(&b.name));
            Ok(targets)
        };
        self.targets.get_or_init(find).as_deref().map_err(Diagnostic::clone)
    }

    /// Returns the target of this name. Any kustomization's folder counts as one.
    pub fn find(&self, name: &str) -> Result<Target> {
        if let Ok(folder) = self.builder.options().file_system.canonicalize(Path::new(name)) {
            return Ok(self.folder_target(folder));
        }
        let names: Vec<&str> = self.targets()?.iter().map(|target| &*target.name).collect();
        Err(Diagnostic::new(Code::UnknownTarget, format!("there is no target or folder {name}"))
            .hint(did_you_mean(name, &names, "targets")))
    }

    /// Returns the targets whose builds may read any of these absolute paths.
    pub fn readers_of(&self, paths: &[PathBuf]) -> Result<Vec<&Target>> {
        let repository = self.repository()?;
        let readers = repository.readers_of(paths);
        let reads =
            |target: &&Target| repository.index_of(&target.folder).is_some_and(|it| readers.binary_search(&it).is_ok());
        Ok(self.targets()?.iter().filter(reads).collect())
    }

    pub fn build(&self, target: &Target) -> Built {
        self.builder.build(&target.folder)
    }

    fn folder_target(&self, folder: PathBuf) -> Target {
        Target { name: self.builder.name_of(&folder), folder }
    }
}
