//! Tells the targets that are really added or removed from those that only seem so.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::file_of;
use super::version::{Version, object_name};
use super::{Status, TargetDiff};
use crate::diagnostic::Identity;
use crate::review::{Target, folder_in_name};

/// Notes the targets that come or go only because another drops them or takes them in, and drops the risk of deletion
/// from a removed target whose resources are still deployed.
pub fn settle_moves(diffs: &mut [TargetDiff], [old, new]: &[Version; 2]) {
    let mut added: FxHashMap<Identity, Vec<&Target>> = FxHashMap::default();
    for diff in diffs.iter_mut().filter(|diff| diff.status == Status::Added) {
        let target = new.targets[&*diff.name];
        if let Some(cover) = cover_of(target, new, old) {
            diff.stays_in_place = true;
            diff.note = Some(match cover {
                Cover::Target => "it is a target only because no other includes or deploys it any more",
                Cover::IgnoreRule => "it is a target only because it is no longer ignored",
            });
            continue;
        }
        for resource in &diff.resources {
            added.entry(resource.identity.clone()).or_default().push(target);
        }
    }
    let clusters = [old, new].map(|version| version.targets.values().filter_map(|it| cluster_of(it)).collect());
    for diff in diffs.iter_mut().filter(|diff| diff.status == Status::Removed) {
        let target = old.targets[&*diff.name];
        if let Some(cover) = cover_of(target, old, new) {
            diff.stays_in_place = true;
            diff.note = Some(match cover {
                Cover::Target => "it is still there, but another target now includes or deploys it",
                Cover::IgnoreRule => "it is still there, but it is now ignored",
            });
        }
        for resource in diff.resources.iter_mut().filter(|resource| !resource.risks.is_empty()) {
            let mut others = added.get(&resource.identity).into_iter().flatten();
            if diff.stays_in_place || others.any(|other| may_take_over(target, other, &clusters)) {
                resource.risks.clear();
            }
        }
    }
}

/// What keeps a kustomization or an object from being a target under its own name.
enum Cover {
    Target,
    IgnoreRule,
}

/// Returns why a target of the version `own` is none in `other`, if its kustomization or its object is there too.
fn cover_of(target: &Target, own: &Version, other: &Version) -> Option<Cover> {
    if target.controller().is_some() {
        let file = own.file_of_object(target).filter(|_| target.parent.is_none())?;
        let is_deployed = |it: &&Target| {
            it.parent.is_some()
                && object_name(it) == object_name(target)
                && other.file_of_object(it).as_ref() == Some(&file)
        };
        return other.targets.values().any(is_deployed).then_some(Cover::Target);
    }
    if other.repository.index_of(&target.folder).is_some() {
        return Some(Cover::Target);
    }
    let file = file_of(&own.repository.kustomizations[own.repository.index_of(&target.folder)?])?;
    let is_there = other.deployments.builder.options().file_system.is_file(&target.folder.join(file.file_name()?));
    is_there.then_some(Cover::IgnoreRule)
}

/// Whether an added target may keep the resources of a removed one in place.
///
/// A controller prunes what an object has deployed once that object gets another name, or leaves for another cluster.
fn may_take_over(removed: &Target, added: &Target, [old, new]: &[FxHashSet<&Path>; 2]) -> bool {
    let Some((from, to)) = cluster_of(removed).zip(cluster_of(added)) else { return true };
    object_name(removed) == object_name(added) && !(new.contains(from) && old.contains(to))
}

fn cluster_of(target: &Target) -> Option<&Path> {
    target.controller().and(folder_in_name(&target.name))
}
