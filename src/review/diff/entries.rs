//! The entries of kustomizations through which a target reads its files.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kustomize::{KustomizationFile, NamedPath, Repository};
use crate::yaml::Origin;

/// An entry of a kustomization that names a file or a folder.
#[derive(Clone, Copy)]
pub struct Entry<'r> {
    pub kustomization: &'r KustomizationFile,
    path: &'r NamedPath,
}

impl Entry<'_> {
    pub fn origin(self) -> Origin {
        self.path.text.origin
    }

    /// Whether the same kustomization in another version of the repository names the same path.
    pub fn is_in(self, other: &Repository) -> bool {
        let counterpart = other.index_of(&self.kustomization.folder).map(|index| &other.kustomizations[index]);
        counterpart.is_some_and(|file| file.paths.iter().any(|path| path.absolute == self.path.absolute))
    }
}

/// The entries that one version of a target has, by the canonical path of the file that each names. An entry for a
/// folder names its kustomization file.
pub struct Entries<'r>(FxHashMap<&'r Path, Vec<Entry<'r>>>);

impl<'r> Entries<'r> {
    /// Collects the entries of some kustomizations, and of all that they include.
    pub fn of(repository: &'r Repository, tops: impl Iterator<Item = usize>) -> Self {
        let all = &repository.kustomizations;
        let mut entries: FxHashMap<&Path, Vec<Entry>> = FxHashMap::default();
        for kustomization in repository.with_included(tops).into_iter().map(|index| &all[index]) {
            entries
                .extend(file_of(kustomization).filter(|file| !entries.contains_key(file)).map(|it| (it, Vec::new())));
            for path in &kustomization.paths {
                let Some((real, _)) = &path.found else { continue };
                let file = repository.index_of(real).and_then(|index| file_of(&all[index])).unwrap_or(real);
                entries.entry(file).or_default().push(Entry { kustomization, path });
            }
        }
        Self(entries)
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().copied()
    }

    pub fn reads(&self, file: &Path) -> bool {
        self.0.contains_key(file)
    }

    /// Returns the entries that lead to a file, from those that name it up to those of the target's own kustomization.
    pub fn leading_to(&self, file: &Path) -> Vec<Entry<'r>> {
        let mut found: Vec<Entry> = self.0.get(file).cloned().unwrap_or_default();
        let mut seen: FxHashSet<&PathBuf> = FxHashSet::default();
        let mut next = 0;
        while let Some(&Entry { kustomization, .. }) = found.get(next) {
            if seen.insert(&kustomization.folder) {
                found.extend(file_of(kustomization).and_then(|file| self.0.get(file)).into_iter().flatten());
            }
            next += 1;
        }
        found
    }
}

pub fn file_of(kustomization: &KustomizationFile) -> Option<&Path> {
    kustomization.source.as_ref()?.real.as_deref()
}
