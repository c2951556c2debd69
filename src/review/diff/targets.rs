//! Finds the targets that a change may have reached, and builds both versions of each.
//!
//! The new version is built first. The old one starts from its parsed files and its finished bases, so it reads and
//! runs only what differs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::causes::Causes;
use super::edits::SourceEdits;
use super::entries::file_of;
use super::outcome::{self, Outcome};
use super::{Op, ResourceDiff, Status, TargetDiff, builds};
use crate::diagnostic::{Identity, Result};
use crate::krm::is_kustomization_file;
use crate::kustomize::{Builder, Built, Repository};
use crate::review::{Deployments, Target};
use crate::system::{FileSystem, FileType, Snapshots, normalize};

/// A change to a file that has one of these names or texts can add or remove targets.
const IGNORE_FILES: [&str; 2] = [".gitignore", ".krmignore"];
const GITOPS_GROUPS: [&str; 2] = ["toolkit.fluxcd.io", "argoproj.io"];
/// Up to this many targets are built one after another, each on all cores.
const FEW_TARGETS: usize = 4;

/// The two versions of the targets that have one name.
#[derive(Clone, Copy, Default)]
struct Candidate<'d> {
    targets: [Option<&'d Target>; 2],
    /// Whether its builds may read a changed file.
    reads_change: bool,
}

/// Returns what a change does to each target under one of the absolute `paths`, or to all if there are no paths.
///
/// `new` must read `snapshots.new`. Unchanged targets are left out. There is no list at all if no target is under the paths.
pub fn compare(new: &Deployments, snapshots: &Snapshots, paths: &[PathBuf]) -> Result<Option<Vec<TargetDiff>>> {
    let changed: Vec<PathBuf> = snapshots.changed.iter().map(PathBuf::from).collect();
    let is_wanted = |target: &&Target| paths.is_empty() || paths.iter().any(|path| is_under(new, target, path));
    let readers: Vec<&Target> = new.readers_of(&changed)?.into_iter().filter(is_wanted).collect();
    let mut built: BTreeMap<&str, Built> = readers.iter().map(|it| &*it.name).zip(build_all(new, &readers)).collect();

    let old = Deployments::new(fork(new, snapshots, &changed)?, &new.repository()?.root);
    // The old version is searched for targets only if it may have other ones.
    let old_index = if may_have_other_targets(new, snapshots)? { &old } else { new };
    let mut candidates: BTreeMap<&str, Candidate> = BTreeMap::new();
    for (side, index) in [old_index, new].into_iter().enumerate() {
        for target in index.targets()?.iter().filter(is_wanted) {
            candidates.entry(&target.name).or_default().targets[side] = Some(target);
        }
        for target in index.readers_of(&changed)? {
            candidates.entry(&target.name).and_modify(|candidate| candidate.reads_change = true);
        }
    }
    let has_targets = !candidates.is_empty();
    // The object that defines a target comes from another's output, so it can change with no change to its own file.
    candidates.retain(|_, it| it.reads_change || it.targets.iter().any(|it| it.is_none_or(|it| !is_plain(new, it))));

    let others: Vec<&Target> =
        candidates.values().filter_map(|it| it.targets[1]).filter(|it| !built.contains_key(&*it.name)).collect();
    built.extend(others.iter().map(|it| &*it.name).zip(build_all(new, &others)));
    let earlier: Vec<&Target> = candidates.values().filter_map(|it| it.targets[0]).collect();
    let mut built_before: BTreeMap<&str, Built> =
        earlier.iter().map(|it| &*it.name).zip(build_all(&old, &earlier)).collect();

    let comparer = Comparer {
        builder: &new.builder,
        edits: SourceEdits::new(snapshots),
        repositories: [old_index.repository()?, new.repository()?],
    };
    let work =
        candidates.iter().map(|(name, candidate)| (*name, *candidate, [built_before.remove(name), built.remove(name)]));
    let diffs = new.builder.map_in_parallel(work.collect(), |(name, it, builds)| comparer.target(name, it, builds));
    let mut targets: Vec<TargetDiff> = diffs.into_iter().flatten().collect();
    drop_artifacts_of_failures(&mut targets, &candidates, comparer.repositories);
    drop_risks_of_moves(&mut targets, &candidates, new)?;
    Ok(has_targets.then_some(targets))
}

/// Whether a target's folder lies under a path, or the folder that its name starts with, as a cluster's does.
fn is_under(deployments: &Deployments, target: &Target, path: &Path) -> bool {
    let named_folder = target.name.rsplit_once(':').filter(|_| !is_plain(deployments, target));
    let files = &deployments.builder.options().file_system;
    let named_folder = named_folder.and_then(|(folder, _)| files.absolute(Path::new(folder)).ok());
    target.folder.starts_with(path) || named_folder.is_some_and(|folder| normalize(&folder).starts_with(path))
}

/// Whether a target is a kustomization's folder, and no object of Flux or Argo CD.
fn is_plain(deployments: &Deployments, target: &Target) -> bool {
    target.name == deployments.builder.name_of(&target.folder)
}

fn build_all(deployments: &Deployments, targets: &[&Target]) -> Vec<Built> {
    if targets.len() <= FEW_TARGETS {
        return targets.iter().map(|target| deployments.build(target)).collect();
    }
    deployments.builder.map_in_parallel(targets.to_vec(), |target| deployments.build(target))
}

/// Returns a builder for the old version, which has all that the new one has made of unchanged files.
fn fork(new: &Deployments, snapshots: &Snapshots, changed: &[PathBuf]) -> Result<Builder> {
    let repository = new.repository()?;
    let readers = repository.readers_of(changed);
    let keeps_base = |folder: &Path| repository.index_of(folder).is_some_and(|it| readers.binary_search(&it).is_err());
    Ok(new.builder.fork(snapshots.old.clone(), |file| !snapshots.changed.affects(file), keeps_base))
}

/// Whether the old version may differ from the new in its targets, or in the paths that its kustomizations name.
fn may_have_other_targets(new: &Deployments, snapshots: &Snapshots) -> Result<bool> {
    let is_inert = |path: &Path| {
        let is_file_or_absent =
            |files: &dyn FileSystem| files.entry_type(path).ok().is_none_or(|it| it == FileType::File);
        let mentions_gitops =
            |text: Vec<u8>| GITOPS_GROUPS.iter().any(|it| memmem::find(&text, it.as_bytes()).is_some());
        !is_kustomization_file(path)
            && !IGNORE_FILES.iter().any(|name| path.ends_with(name))
            && is_file_or_absent(&*snapshots.old)
            && is_file_or_absent(&*snapshots.new)
            && !snapshots.old.read(path).is_ok_and(mentions_gitops)
    };
    let mut kustomizations = new.repository()?.kustomizations.iter().filter_map(file_of);
    Ok(new.targets()?.iter().any(|target| !is_plain(new, target))
        || kustomizations.any(|file| snapshots.changed.affects(file))
        || !snapshots.changed.iter().all(is_inert))
}

/// Compares the builds of targets.
struct Comparer<'c> {
    builder: &'c Builder,
    edits: SourceEdits<'c>,
    repositories: [&'c Repository; 2],
}

impl Comparer<'_> {
    fn target(&self, name: &str, candidate: Candidate, builds: [Option<Built>; 2]) -> Option<TargetDiff> {
        let (mut diff, has_other_outcome) =
            outcome::classify(name, builds.map(|built| Outcome::of(built, self.builder.sources())));
        let [old, new] = candidate.targets;
        let folders = [old.or(new)?, new.or(old)?].map(|target| target.folder.as_path());
        if diff.problem.is_none() {
            let causes = Causes::new(self.builder, &self.edits, self.repositories, folders);
            diff.resources = builds::compare(&diff.builds, &causes);
        }
        let is_news = match diff.status {
            Status::Changed => !diff.resources.is_empty() || diff.note.is_some(),
            Status::Added | Status::Removed => true,
            // A target that builds in neither version is listed only if the change is about it.
            Status::Failed | Status::Skipped => has_other_outcome || candidate.reads_change,
        };
        is_news.then_some(diff)
    }
}

/// Drops the targets that come or go only because a kustomization that includes them cannot be read in one version.
fn drop_artifacts_of_failures(
    diffs: &mut Vec<TargetDiff>,
    candidates: &BTreeMap<&str, Candidate>,
    repositories: [&Repository; 2],
) {
    diffs.retain(|diff| {
        let (own, other, target) = match candidates[&*diff.name].targets {
            [Some(old), None] => (repositories[0], repositories[1], old),
            [None, Some(new)] => (repositories[1], repositories[0], new),
            _ => return true,
        };
        let includers =
            other.index_of(&target.folder).map_or(&[][..], |index| &other.kustomizations[index].included_by);
        let is_unreadable = |&includer: &usize| {
            let index = own.index_of(&other.kustomizations[includer].folder);
            index.is_some_and(|index| own.kustomizations[index].model.keys.is_empty())
        };
        !includers.iter().any(is_unreadable)
    });
}

/// Drops the risk of deletion from a removed target whose resources another target now deploys.
fn drop_risks_of_moves(
    diffs: &mut [TargetDiff],
    candidates: &BTreeMap<&str, Candidate>,
    new: &Deployments,
) -> Result<()> {
    let repository = new.repository()?;
    let resources = diffs.iter().flat_map(|diff| &diff.resources);
    let is_added = |it: &&ResourceDiff| it.changes.iter().any(|change| change.op == Op::Add && change.field.is_empty());
    let added: FxHashSet<Identity> = resources.filter(is_added).map(|it| it.identity.clone()).collect();
    for diff in diffs.iter_mut().filter(|diff| diff.status == Status::Removed) {
        let old = candidates[&*diff.name].targets[0];
        let is_now_a_base = old.is_some_and(|old| is_plain(new, old) && repository.index_of(&old.folder).is_some());
        for resource in diff.resources.iter_mut().filter(|it| is_now_a_base || added.contains(&it.identity)) {
            resource.risks.clear();
        }
    }
    Ok(())
}
