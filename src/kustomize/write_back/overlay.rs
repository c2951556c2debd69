//! The overlay that is being edited, as it builds now.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::change::Change;
use super::identity::Names;
use crate::kustomize::history::{Write, writes};
use crate::kustomize::model::Resource;
use crate::kustomize::{Builder, Built, KustomizationFile, Options, Repository, Source};
use crate::system::normalize;
use crate::yaml;

pub struct Overlay<'o> {
    pub builder: &'o Builder,
    pub repository: &'o Repository,
    /// The overlay's index in the repository.
    index: usize,
    pub resources: &'o [Resource],
    /// The files that its bases name. A value that reaches the overlay from one of them is a base's value too.
    files_of_bases: &'o [PathBuf],
    /// A second build that has kept its history, which only rare cases need.
    history: OnceCell<Built>,
    names: OnceCell<Names<'o>>,
}

impl<'o> Overlay<'o> {
    pub fn new(
        builder: &'o Builder,
        repository: &'o Repository,
        index: usize,
        resources: &'o [Resource],
        files_of_bases: &'o [PathBuf],
    ) -> Self {
        Self { builder, repository, index, resources, files_of_bases, history: OnceCell::new(), names: OnceCell::new() }
    }

    pub fn names(&self) -> &Names<'o> {
        self.names.get_or_init(|| Names::new(self.resources))
    }

    pub fn folder(&self) -> &Path {
        &self.own().folder
    }

    /// Returns the write that decides a field.
    pub fn last_write(&self, resource: usize, path: &yaml::Path) -> Option<Write> {
        let built = self.history.get_or_init(|| {
            let options = Options { keeps_history: true, ..self.builder.options().clone() };
            self.builder.fork(options.file_system.clone(), |_| true, |_| false).build_with(self.folder(), &options)
        });
        writes(self.builder.sources(), built.resources.as_ref().ok()?.get(resource)?, path).into_iter().next()
    }

    fn own(&self) -> &KustomizationFile {
        &self.repository.kustomizations[self.index]
    }

    pub fn name(&self) -> String {
        self.builder.name_of(&self.own().folder)
    }

    pub fn resource(&self, change: &Change) -> &Resource {
        &self.resources[change.resource]
    }

    pub fn has_includers(&self) -> bool {
        !self.own().included_by.is_empty()
    }

    pub fn kustomization_file(&self) -> Option<Arc<Source>> {
        self.builder.read(self.own().source.as_ref()?.real.as_ref()?).ok()
    }

    /// Reads a file that the kustomization names.
    pub fn file(&self, path: &str) -> Option<Arc<Source>> {
        let absolute = normalize(&self.own().folder.join(path));
        self.builder.read(&self.builder.options().file_system.canonicalize(&absolute).ok()?).ok()
    }

    /// Whether an edit to the file is worth a trial. The readers of a file outside the repository are unknown.
    pub fn may_edit(&self, real: &Path) -> bool {
        (real.starts_with(&self.repository.root) || real.starts_with(self.folder()))
            && self.files_of_bases.binary_search_by(|it| (**it).cmp(real)).is_err()
    }

    /// Returns the name that the overlay's own prefix and suffix turn into `name`.
    pub fn without_affixes<'n>(&self, name: &'n str) -> Option<&'n str> {
        let model = &self.own().model;
        name.strip_prefix(&*model.name_prefix)?.strip_suffix(&*model.name_suffix)
    }
}

/// Returns the files of a kustomization: its own, and those that it names.
pub fn files_of(kustomization: &KustomizationFile) -> impl Iterator<Item = &Path> {
    let named = kustomization.paths.iter().filter_map(|path| Some(path.found.as_ref()?.0.as_path()));
    named.chain(kustomization.source.as_ref().and_then(|source| source.real.as_deref()))
}

/// Returns, sorted, the files of the bases below a kustomization. A component is no base, since it has no output of its own.
pub fn files_of_bases(repository: &Repository, index: usize) -> Vec<PathBuf> {
    let below = repository.with_included([index]).into_iter().filter(|&other| other != index);
    let bases = below.map(|other| &repository.kustomizations[other]).filter(|it| !it.model.is_component());
    let mut files: Vec<PathBuf> = bases.flat_map(files_of).map(PathBuf::from).collect();
    files.sort_unstable();
    files
}
