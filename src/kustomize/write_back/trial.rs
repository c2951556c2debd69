//! Builds trial edits in memory, for the overlay and for every kustomization that reads an edited file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::change::Change;
use super::compare::{Tolerance, are_equal, compare};
use super::overlay::files_of;
use crate::diagnostic::{Diagnostic, Severity};
use crate::kustomize::model::Resource;
use crate::kustomize::{Builder, Built, Repository};
use crate::system::EditedFiles;

/// What an edit does to a kustomization that includes the overlay.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Unchanged,
    /// It cannot be built here.
    Unknown,
    Follows,
}

/// Why another build, of this name, rules an edit out.
pub enum Objection {
    /// It would change, although it does not include the overlay.
    Changes(String),
    /// It would fail with this error.
    Breaks(String, Diagnostic),
}

/// The files with some edits, and what has been built from them.
pub struct Snapshot {
    pub builder: Builder,
    builds: FxHashMap<usize, Built>,
}

impl Snapshot {
    pub fn new(builder: Builder) -> Self {
        Self { builder, builds: FxHashMap::default() }
    }

    pub fn remember(&mut self, index: usize, built: Built) {
        self.builds.insert(index, built);
    }

    /// Builds those of the kustomizations that have not been built yet.
    pub fn build(&mut self, repository: &Repository, indexes: &[usize]) {
        let missing = indexes.iter().copied().filter(|index| !self.builds.contains_key(index)).collect();
        let build = |index: usize| (index, self.builder.build(&repository.kustomizations[index].folder));
        let built = self.builder.map_in_parallel(missing, build);
        self.builds.extend(built);
    }

    /// Returns the result of an earlier [`Self::build`], unless that failed or is incomplete.
    pub fn resources(&self, index: usize) -> Option<&[Resource]> {
        resources_of(self.builds.get(&index)?)
    }

    /// Returns the error, or the hazard, that a build has here and did not have `before`.
    pub fn new_error(&self, before: &Self, index: usize) -> Option<Diagnostic> {
        new_error(before.builds.get(&index), self.builds.get(&index)?)
    }
}

/// Returns the result of a build, unless it has failed or is incomplete.
pub fn resources_of(built: &Built) -> Option<&[Resource]> {
    built.resources.as_deref().ok().filter(|_| built.skip_reason().is_none())
}

/// Returns the error of the `new` build, or a hazard that the `old` one did not have.
pub fn new_error(old: Option<&Built>, new: &Built) -> Option<Diagnostic> {
    let count = |built: &Built, code| built.findings.iter().filter(|finding| finding.code == code).count();
    let mut hazards = new.findings.iter().filter(|finding| finding.severity == Severity::Error);
    let is_new = |it: &&Diagnostic| count(new, it.code) > old.map_or(0, |old| count(old, it.code));
    new.resources.as_ref().err().or_else(|| hazards.rfind(is_new)).cloned()
}

pub struct Trial<'t> {
    repository: &'t Repository,
    pub texts: BTreeMap<PathBuf, String>,
    /// The kustomizations that may read an edited file.
    readers: Vec<usize>,
    pub after: Snapshot,
}

impl<'t> Trial<'t> {
    pub fn new(repository: &'t Repository, before: &Snapshot, texts: BTreeMap<PathBuf, String>) -> Self {
        let readers = repository.readers_of(&texts.keys().cloned().collect::<Vec<_>>());
        let folders: FxHashSet<&Path> =
            readers.iter().map(|&it| repository.kustomizations[it].folder.as_path()).collect();
        let contents = texts.iter().map(|(real, text)| (real.clone(), text.clone().into_bytes()));
        let files = Arc::new(EditedFiles::new(before.builder.options().file_system.clone(), contents));
        let after =
            Snapshot::new(before.builder.fork(files, |file| !texts.contains_key(file), |it| !folders.contains(it)));
        Self { repository, texts, readers, after }
    }

    /// Checks every reader but the overlay itself, and returns the effect on each that includes it.
    ///
    /// `planned` has the changes that the same command is yet to make in other overlays, which may come early.
    pub fn check_others(
        &mut self,
        before: &mut Snapshot,
        overlay: usize,
        planned: &[(usize, Vec<Change>)],
    ) -> Result<Vec<(usize, Effect)>, Objection> {
        let includers = self.repository.with_includers([overlay]);
        let others = self.readers.iter().copied().filter(|&reader| reader != overlay);
        let (includers, strangers): (Vec<_>, Vec<_>) = others.partition(|it| includers.binary_search(it).is_ok());
        // Where a line is shared, the first stranger usually shows it, and the others need no build.
        let (first, rest) = strangers.split_at(strangers.len().min(1));
        for group in [first, rest] {
            self.build_both(before, group);
            for &stranger in group {
                let changes = planned.iter().find(|(index, _)| *index == stranger).map(|(_, changes)| &changes[..]);
                if !self.spares(before, stranger, changes.unwrap_or_default()) {
                    return Err(Objection::Changes(self.name_of(stranger)));
                }
            }
        }
        self.build_both(before, &includers);
        let effect = |index| match (before.resources(index), self.after.resources(index)) {
            (None, _) => Ok((index, Effect::Unknown)),
            (Some(old), new) => match self.after.new_error(before, index) {
                Some(error) => Err(Objection::Breaks(self.name_of(index), error)),
                None if new.is_some_and(|new| are_equal(old, new)) => Ok((index, Effect::Unchanged)),
                None => Ok((index, Effect::Follows)),
            },
        };
        includers
            .into_iter()
            .filter(|&it| !self.repository.kustomizations[it].model.is_component())
            .map(effect)
            .collect()
    }

    fn name_of(&self, index: usize) -> String {
        self.after.builder.name_of(&self.repository.kustomizations[index].folder)
    }

    fn build_both(&mut self, before: &mut Snapshot, indexes: &[usize]) {
        before.build(self.repository, indexes);
        let buildable: Vec<usize> = indexes.iter().copied().filter(|&it| before.resources(it).is_some()).collect();
        self.after.build(self.repository, &buildable);
    }

    /// Whether a kustomization that does not include the overlay keeps its output, but for `planned` changes.
    fn spares(&self, before: &Snapshot, index: usize, planned: &[Change]) -> bool {
        let kustomizations = &self.repository.kustomizations;
        let Some(old) = before.resources(index) else {
            // With no build to compare, any file that it names counts as shared. A component counts through its users.
            let mut files =
                self.repository.with_included([index]).into_iter().flat_map(|it| files_of(&kustomizations[it]));
            return kustomizations[index].model.is_component() || !files.any(|file| self.texts.contains_key(file));
        };
        let changes: Vec<_> = planned.iter().map(|change| (change, Tolerance::Exact)).collect();
        let comparison = self.after.resources(index).and_then(|new| compare(old, new, &changes));
        comparison.is_some_and(|comparison| comparison.side_effects.is_empty())
    }
}
