//! Finds the targets that fail or cannot be judged, although they seem to be added, removed or mended.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outcome::Outcome;
use super::targets::{Candidate, Candidates};
use super::version::{PATH_FIELDS, Version};
use super::{Side, inputs};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::review::Target;
use crate::review::gitops::{FileSet, value_at};
use crate::system::Snapshots;

/// Corrects what a failure does to the list of targets.
///
/// A target whose object is broken has failed, and one whose parent does not build is unknown. Neither is gone.
/// Meanwhile the folder that it deploys is no target of its own, and nor is the base of an unreadable kustomization.
pub fn settle_failures(candidates: &mut Candidates, versions: &[Version; 2]) {
    for (own, other) in [(0, 1), (1, 0)] {
        let (present, absent) = (&versions[own], &versions[other]);
        let mut parents_that_build: FxHashMap<&str, bool> = FxHashMap::default();
        let mut orphaned_folders: FxHashSet<&PathBuf> = FxHashSet::default();
        for target in present.targets.values().filter(|target| !absent.targets.contains_key(&*target.name)) {
            let outcome = present.lineage(target).find_map(|ancestor| {
                let fault = match absent.targets.get(&*ancestor.name) {
                    Some(parent) => {
                        let builds = || absent.deployments.build(parent).resources.is_ok();
                        if *parents_that_build.entry(&parent.name).or_insert_with(builds) {
                            return Some(None);
                        }
                        None
                    }
                    None => {
                        let lost = || (own == Side::Old as usize).then(|| lost_source(ancestor, present, absent))?;
                        Some(fault_in_object(ancestor, present, absent).or_else(lost)?)
                    }
                };
                let unknown = || Diagnostic::new(Code::TargetSkipped, "the target that deploys it does not build");
                Some(Some(match fault.filter(|_| ancestor.name == target.name) {
                    Some(fault) if fault.code == Code::TargetSkipped => Outcome::Skipped(fault),
                    Some(fault) => Outcome::Failed(fault),
                    None => Outcome::Skipped(unknown()),
                }))
            });
            let Some(outcome) = outcome.flatten() else { continue };
            let deployed = target.inputs.kustomizations.iter();
            orphaned_folders.extend(deployed.map(|&index| &present.repository.kustomizations[index].folder));
            if let Some(candidate) = candidates.get_mut(&*target.name) {
                candidate.outcomes[other] = outcome;
            }
        }
        candidates.retain(|_, Candidate { targets, .. }| {
            let lone_folder = targets[other].filter(|it| targets[own].is_none() && it.controller().is_none());
            lone_folder.is_none_or(|it| {
                !orphaned_folders.contains(&it.folder) && !has_unreadable_includer(it, present, absent)
            })
        });
    }
}

/// Returns why a target's object gives no target in `broken`: its file does not parse, or its path is missing.
fn fault_in_object(target: &Target, intact: &Version, broken: &Version) -> Option<Diagnostic> {
    let (builder, file) = (&broken.deployments.builder, intact.file_of_object(target)?);
    let is_about_it = |finding: &&Diagnostic| {
        let location = builder.sources().locate(finding.origin()).filter(|it| it.file.real.as_ref() == Some(&file));
        location.is_some_and(|location| {
            let Ok(documents) = builder.documents(&location.file) else { return true };
            let object = documents.iter().rfind(|document| document.origin <= finding.origin());
            object.and_then(|it| it.get("metadata")?.get_text("name")) == target.name.rsplit(['/', ':']).next()
        })
    };
    let finding = broken.findings.iter().find(is_about_it)?.clone().with_severity(Severity::Error);
    builder.sources().locate_all(vec![finding]).pop()
}

/// Returns why an object that is still there gives a target no longer.
///
/// One version alone may not show that an object means this repository, but the old one has had its path.
fn lost_source(target: &Target, old: &Version, new: &Version) -> Option<Diagnostic> {
    let file = old.file_of_object(target)?;
    let (before, after) = (old.object(target, &file)?, new.object(target, &file)?);
    // The object may give a target of another name now, as when its cluster starts in another folder.
    if new.targets.values().any(|it| it.origin() == after.origin && !old.targets.contains_key(&*it.name)) {
        return None;
    }
    let differs = |keys: &&str| value_at(&before, keys) != value_at(&after, keys);
    let builder = &new.deployments.builder;
    let lacks_path = PATH_FIELDS.iter().any(differs) || !builder.options().file_system.is_dir(&target.folder);
    let fault = if lacks_path && !["spec.sourceRef", "spec.source.repoURL"].iter().any(differs) {
        let path = PATH_FIELDS.iter().find_map(|keys| value_at(&after, keys)).unwrap_or(&after);
        Diagnostic::new(Code::MissingFile, "this repository has no folder at the object's path")
            .hint("correct the path, or remove the object")
            .at_origin(path.origin)
    } else {
        Diagnostic::new(Code::TargetSkipped, "its source is no longer in this repository").at_origin(after.origin)
    };
    builder.sources().locate_all(vec![fault]).pop()
}

/// Whether a kustomization that includes the target's folder in `intact` cannot be read in `broken`.
fn has_unreadable_includer(target: &Target, intact: &Version, broken: &Version) -> bool {
    let (intact, broken) = (intact.repository, broken.repository);
    let includers = intact.index_of(&target.folder).into_iter().flat_map(|it| &intact.kustomizations[it].included_by);
    let mut includers = includers.filter_map(|&includer| broken.index_of(&intact.kustomizations[includer].folder));
    includers.any(|includer| broken.kustomizations[includer].model.keys.is_empty())
}

/// Skips each target that has failed only because git lacks a submodule's commit, since it may well build.
pub fn skip_missing_submodules(candidates: &mut Candidates, versions: &[Version; 2], snapshots: &Snapshots) {
    for (side, files) in [&snapshots.old, &snapshots.new].into_iter().enumerate() {
        let version = &versions[side];
        for submodule in inputs::missing_submodules(snapshots, &**files) {
            let name = version.deployments.builder.name_of(&submodule);
            let reason =
                Diagnostic::new(Code::TargetSkipped, format!("the submodule {name} lacks one version's commit"))
                    .hint("run `git submodule update --init`, and fetch the submodule's history");
            let submodule = FileSet::new(version.repository, &[submodule]);
            for Candidate { targets, outcomes } in candidates.values_mut() {
                let reads_it = targets[side].is_some_and(|target| target.inputs.may_read(&submodule));
                if reads_it && matches!(outcomes[side], Outcome::Failed(_)) {
                    outcomes[side] = Outcome::Skipped(reason.clone());
                }
            }
        }
    }
}
