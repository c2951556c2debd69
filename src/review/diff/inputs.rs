//! Judges the changed files by themselves, before anything is built from them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::entries::file_of;
use crate::diagnostic::Result;
use crate::krm::is_kustomization_file;
use crate::kustomize::{Builder, Repository};
use crate::review::Deployments;
use crate::review::gitops::contains;
use crate::system::{FileSystem, FileType, Snapshots, normalize};
use crate::yaml::Value;

/// A change to a file that has one of these names or texts can add or remove targets.
const IGNORE_FILES: [&str; 2] = [".gitignore", ".krmignore"];
const GITOPS_GROUPS: [&str; 2] = ["toolkit.fluxcd.io", "argoproj.io"];

/// Whether the old version may differ from the new in its targets, or in the paths that its kustomizations name.
pub fn may_change_targets(new: &Deployments, snapshots: &Snapshots) -> Result<bool> {
    let is_inert = |path: &Path| {
        let is_no_link_or_folder =
            |files: &dyn FileSystem| files.entry_type(path).ok().is_none_or(|it| it == FileType::File);
        !is_kustomization_file(path)
            && !IGNORE_FILES.iter().any(|name| path.ends_with(name))
            && is_no_link_or_folder(&*snapshots.old)
            && is_no_link_or_folder(&*snapshots.new)
            && !snapshots.old.read(path).is_ok_and(|text| GITOPS_GROUPS.iter().any(|group| contains(&text, group)))
    };
    let mut kustomizations = new.repository()?.kustomizations.iter().filter_map(file_of);
    Ok(new.targets()?.iter().any(|target| target.controller().is_some())
        || !new.discovery_findings()?.is_empty()
        || kustomizations.any(|file| snapshots.changed.affects(file))
        || !snapshots.changed.iter().all(is_inert))
}

/// Returns the changed files, less those in which only comments or formatting have changed.
pub fn with_changed_data(changed: &[PathBuf], builders: [&Builder; 2], repository: &Repository) -> Vec<PathBuf> {
    // A generator takes a file's text, comments and all.
    let verbatim = repository.kustomizations.iter().flat_map(|file| {
        file.model
            .data_generators
            .iter()
            .flat_map(|it| it.input_paths())
            .map(|path| normalize(&file.folder.join(&*path)))
    });
    let verbatim: FxHashSet<PathBuf> = verbatim.collect();
    let has_same_data = |path: &PathBuf| {
        let is_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
        let data = |builder: &Builder| -> Option<Vec<Value>> {
            Some(builder.documents(&*builder.read(path).ok()?).ok()?.into())
        };
        is_yaml && !verbatim.contains(path) && matches!(builders.map(data), [Some(old), Some(new)] if old == new)
    };
    changed.iter().filter(|path| !has_same_data(path)).cloned().collect()
}
