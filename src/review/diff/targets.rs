//! Finds the targets that a change may have reached, and builds both versions of each.
//!
//! The new version is built first. The old one starts from its parsed files and its finished bases, so it reads and
//! runs only what differs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::causes::Causes;
use super::edits::SourceEdits;
use super::inputs::{self, Rescan};
use super::outcome::{self, Outcome};
use super::version::Version;
use super::warnings::{unlisted_faults, unsearched_folders};
use super::{Comparison, Side, Status, TargetDiff, builds, failures, moves};
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::kustomize::{Builder, Built};
use crate::review::gitops::FileSet;
use crate::review::{Deployments, Target};
use crate::system::Snapshots;

/// Up to this many targets are built one after another, each on all cores.
const FEW_TARGETS: usize = 4;

/// The two versions of the targets that have one name.
#[derive(Default)]
pub struct Candidate<'d> {
    pub targets: [Option<&'d Target>; 2],
    pub outcomes: [Outcome; 2],
}

/// The targets that may have changed, by name.
pub type Candidates<'d> = BTreeMap<&'d str, Candidate<'d>>;

/// Returns what a change does to each target under one of the absolute `paths`, or to all if there are no paths.
///
/// `new` must read `snapshots.new`.
pub fn compare(new: &Deployments, snapshots: &Snapshots, paths: &[PathBuf]) -> Result<Comparison> {
    let changed = inputs::reached_paths(new, snapshots)?;
    let mut candidates = Candidates::new();
    let mut wanted = names_under(new, paths)?;
    add(&mut candidates, Side::New, new, new.readers_of(&changed)?.into_iter().filter(|it| wanted.contains(&*it.name)));

    let (builder, rescan) = (fork(new, snapshots, &changed)?, inputs::needed_rescan(new, snapshots)?);
    let old = if rescan == Rescan::Kustomizations {
        let repository = new.repository()?.reread(&builder);
        Deployments::of(builder, repository)
    } else {
        new.with_builder(builder)
    };
    let old_index = if rescan == Rescan::Nothing { new } else { &old };
    let versions = [Version::new(&old, old_index)?, Version::new(new, new)?];
    wanted.extend(names_under(old_index, paths)?);
    let readers: FxHashSet<&str> = old_index.readers_of(&changed)?.into_iter().map(|it| &*it.name).collect();
    let is_in_both = |name: &str| versions.iter().all(|version| version.targets.contains_key(name));
    let mut names: Vec<&str> = wanted.iter().copied().collect();
    names.retain(|name| candidates.contains_key(name) || readers.contains(name) || !is_in_both(name));
    for (side, version) in [Side::Old, Side::New].into_iter().zip(&versions) {
        let targets = names.iter().filter_map(|name| version.targets.get(name).copied());
        add(&mut candidates, side, version.deployments, targets);
    }
    failures::settle_failures(&mut candidates, &versions);
    failures::skip_missing_submodules(&mut candidates, &versions, snapshots);
    let mut diffs = compare_builds(candidates, &versions, snapshots);
    moves::settle_moves(&mut diffs, &versions);
    let mut warnings = unlisted_faults(&versions[1], snapshots, &diffs);
    if paths.is_empty() {
        warnings.extend(unsearched_folders(&versions[1], snapshots));
    }
    if wanted.is_empty() {
        let place = if paths.is_empty() { "in the repository" } else { "under these paths" };
        let miss = Diagnostic::new(Code::UnknownTarget, format!("there is no target {place}"));
        warnings
            .push(miss.hint("`inlay list` shows the targets; a path picks those under it, and not those that read it"));
    }
    Ok(Comparison {
        targets: diffs,
        warnings: warnings.into_iter().map(|it| it.with_severity(Severity::Warning)).collect(),
    })
}

fn compare_builds(candidates: Candidates, versions: &[Version; 2], snapshots: &Snapshots) -> Vec<TargetDiff> {
    let builders = versions.each_ref().map(|version| &version.deployments.builder);
    let repository = versions[1].repository;
    let edits = SourceEdits::new(snapshots);
    let changed_data =
        LazyLock::new(|| FileSet::new(repository, &inputs::with_changed_data(snapshots, builders, repository)));
    let compare_one = |(name, Candidate { targets, outcomes }): (&str, Candidate)| {
        let (mut diff, has_other_problem) = outcome::classify(name, outcomes);
        if diff.problem.is_none() {
            diff.resources = builds::compare(&diff.builds, &Causes::new(&edits, versions, targets));
        }
        let is_listed = match diff.status {
            Status::Changed => !diff.resources.is_empty() || diff.note.is_some(),
            Status::Added | Status::Removed => true,
            // A target that builds in neither version is listed only if the change is about it.
            Status::Failed | Status::Skipped => has_other_problem || targets[1]?.inputs.may_read(&changed_data),
        };
        is_listed.then_some(diff)
    };
    builders[1].map_in_parallel(candidates.into_iter().collect(), compare_one).into_iter().flatten().collect()
}

fn names_under<'d>(deployments: &'d Deployments, paths: &[PathBuf]) -> Result<FxHashSet<&'d str>> {
    let targets = if paths.is_empty() { deployments.targets()?.iter().collect() } else { deployments.under(paths)? };
    Ok(targets.into_iter().map(|target| &*target.name).collect())
}

/// Builds one version of some targets, unless that has been done.
fn add<'d>(
    candidates: &mut Candidates<'d>,
    side: Side,
    version: &Deployments,
    targets: impl Iterator<Item = &'d Target>,
) {
    let is_built =
        |target: &Target| candidates.get(&*target.name).is_some_and(|it| it.targets[side as usize].is_some());
    let targets: Vec<&Target> = targets.filter(|target| !is_built(target)).collect();
    let builds: Vec<Built> = if targets.len() <= FEW_TARGETS {
        targets.iter().map(|target| version.build(target)).collect()
    } else {
        version.builder.map_in_parallel(targets.clone(), |target| version.build(target))
    };
    for (target, built) in targets.into_iter().zip(builds) {
        let candidate = candidates.entry(&target.name).or_default();
        candidate.targets[side as usize] = Some(target);
        candidate.outcomes[side as usize] = Outcome::of(built, version.builder.sources());
    }
}

/// Returns a builder for the old version, which has all that the new one has made of unchanged files.
fn fork(new: &Deployments, snapshots: &Snapshots, changed: &[PathBuf]) -> Result<Builder> {
    let repository = new.repository()?;
    let readers = repository.readers_of(changed);
    let keeps_base = |folder: &Path| repository.index_of(folder).is_some_and(|it| readers.binary_search(&it).is_err());
    Ok(new.builder.fork(snapshots.old.clone(), |file| !snapshots.changed.affects(file), keeps_base))
}
