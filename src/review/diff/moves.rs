//! Tells the targets that are really added or removed from those that only seem so.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outcome::Outcome;
use super::targets::{Candidate, Candidates};
use super::version::Version;
use super::{Status, TargetDiff};
use crate::diagnostic::{Code, Diagnostic, Identity, Severity};
use crate::review::Target;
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
                    None => Some(fault_in_object(ancestor, present, absent)?),
                };
                let unknown = || Diagnostic::new(Code::TargetSkipped, "the target that deploys it does not build");
                Some(Some(match fault.filter(|_| ancestor.name == target.name) {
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

/// Whether a kustomization that includes the target's folder in `intact` cannot be read in `broken`.
fn has_unreadable_includer(target: &Target, intact: &Version, broken: &Version) -> bool {
    let (intact, broken) = (intact.repository, broken.repository);
    let includers = intact.index_of(&target.folder).into_iter().flat_map(|it| &intact.kustomizations[it].included_by);
    let mut includers = includers.filter_map(|&includer| broken.index_of(&intact.kustomizations[includer].folder));
    includers.any(|includer| broken.kustomizations[includer].model.keys.is_empty())
}

/// Notes the targets that come or go only because another drops them or takes them in, and drops the risk of deletion
/// from a removed target whose resources are still deployed.
pub fn settle_moves(diffs: &mut [TargetDiff], versions: &[Version; 2], snapshots: &Snapshots) {
    let is_in_both = |name: &str, own: &Version, other: &Version| {
        let target = own.targets[name];
        match own.file_of_object(target) {
            Some(file) => target.parent.is_none() && !snapshots.changed.affects(&file),
            None => target.controller().is_none() && other.repository.index_of(&target.folder).is_some(),
        }
    };
    let mut added: FxHashSet<Identity> = FxHashSet::default();
    for diff in diffs.iter_mut().filter(|diff| diff.status == Status::Added) {
        if is_in_both(&diff.name, &versions[1], &versions[0]) {
            diff.note = Some("it is a target only because no other includes or deploys it any more");
        } else {
            added.extend(diff.resources.iter().map(|resource| resource.identity.clone()));
        }
    }
    for diff in diffs.iter_mut().filter(|diff| diff.status == Status::Removed) {
        let is_taken_in = is_in_both(&diff.name, &versions[0], &versions[1]);
        if is_taken_in {
            diff.note = Some("it is still there, but another target now includes or deploys it");
        }
        for resource in diff.resources.iter_mut().filter(|it| is_taken_in || added.contains(&it.identity)) {
            resource.risks.clear();
        }
    }
}
