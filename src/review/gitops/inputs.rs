//! The files that a build may read, as far as that is known without building.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::kustomize::Repository;
use crate::yaml::Origin;

#[derive(Clone, Default)]
pub struct Inputs {
    /// The kustomizations that it builds or lists, as indexes in the [`Repository`]. What they include is read too.
    pub kustomizations: Vec<usize>,
    /// The manifests that it deploys and that no kustomization file lists.
    pub manifests: Vec<PathBuf>,
    /// Other files and folders whose contents matter. They need not exist.
    pub paths: Vec<PathBuf>,
    /// It builds a kustomization that the repository's walk has not found, which may read anything.
    pub is_incomplete: bool,
}

impl Inputs {
    pub fn of_kustomization(index: usize) -> Self {
        Self { kustomizations: vec![index], ..Self::default() }
    }

    /// Adds the kustomization in a canonical folder.
    pub fn add_kustomization(&mut self, repository: &Repository, folder: &Path) {
        match repository.index_of(folder) {
            Some(index) => self.kustomizations.push(index),
            None => self.is_incomplete = true,
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.kustomizations.extend_from_slice(&other.kustomizations);
        self.manifests.extend_from_slice(&other.manifests);
        self.paths.extend_from_slice(&other.paths);
        self.is_incomplete |= other.is_incomplete;
    }

    /// Returns the origin of an entry of `helmCharts` in any kustomization that is built.
    pub fn first_chart(&self, repository: &Repository) -> Option<Origin> {
        let included = repository.with_included(self.kustomizations.iter().copied());
        included.into_iter().find_map(|index| Some(repository.kustomizations[index].model.helm_charts.first()?.origin))
    }

    pub fn may_read(&self, set: &FileSet) -> bool {
        self.may_deploy(set) || self.paths.iter().any(|path| set.touches(path))
    }

    /// Whether the resources in one of these files may be part of the output.
    pub fn may_deploy(&self, set: &FileSet) -> bool {
        (self.is_incomplete && !set.files.is_empty())
            || self.kustomizations.iter().any(|index| set.readers.binary_search(index).is_ok())
            || self.manifests.iter().any(|file| set.touches(file))
    }
}

/// Some absolute paths, indexed so that many builds can be tested against them.
pub struct FileSet {
    pub files: FxHashSet<PathBuf>,
    /// The files, and each folder above one.
    ancestors: FxHashSet<PathBuf>,
    /// The kustomizations that may read one of the files, in order.
    pub readers: Vec<usize>,
}

impl FileSet {
    pub fn new(repository: &Repository, files: &[PathBuf]) -> Self {
        Self {
            files: files.iter().cloned().collect(),
            ancestors: files.iter().flat_map(|file| file.ancestors()).map(PathBuf::from).collect(),
            readers: if files.is_empty() { Vec::new() } else { repository.readers_of(files) },
        }
    }

    /// Whether one of the files is at or below `path`, or is a link on the way to it.
    fn touches(&self, path: &Path) -> bool {
        self.ancestors.contains(path) || path.ancestors().any(|ancestor| self.files.contains(ancestor))
    }
}
