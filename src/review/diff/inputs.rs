//! Judges the changed files by themselves, before anything is built from them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::entries::file_of;
use crate::diagnostic::Result;
use crate::krm::is_kustomization_file;
use crate::kustomize::{Builder, Repository};
use crate::review::Deployments;
use crate::review::gitops::contains;
use crate::system::{FileType, Snapshots, is_manifest, normalize};
use crate::yaml::Value;

/// A change to a file that has one of these names or texts can add or remove targets.
const IGNORE_FILES: [&str; 2] = [".gitignore", ".krmignore"];
const GITOPS_GROUPS: [&str; 2] = ["toolkit.fluxcd.io", "argoproj.io"];

/// How much must be read again to find the old version's targets.
#[derive(Clone, Copy, PartialEq)]
pub enum Rescan {
    /// It has the new version's kustomizations, and so its targets.
    Nothing,
    /// It has kustomizations in the same folders, and no targets of Flux or Argo CD.
    Kustomizations,
    Everything,
}

pub fn needed_rescan(new: &Deployments, snapshots: &Snapshots) -> Result<Rescan> {
    let keeps_layout = |path: &Path| {
        let types = [&snapshots.old, &snapshots.new].map(|files| files.entry_type(path).ok());
        let had_object =
            || snapshots.old.read(path).is_ok_and(|text| GITOPS_GROUPS.iter().any(|it| contains(&text, it)));
        types.iter().all(|it| it.map_or(!is_kustomization_file(path), |it| it == FileType::File))
            && !IGNORE_FILES.iter().any(|name| path.ends_with(name))
            && !(path.file_name().is_some_and(is_manifest) && had_object())
    };
    let has_objects =
        new.targets()?.iter().any(|it| it.controller().is_some()) || !new.discovery_findings()?.is_empty();
    let mut kustomizations = new.repository()?.kustomizations.iter().filter_map(file_of);
    Ok(if has_objects || !snapshots.changed.iter().all(keeps_layout) {
        Rescan::Everything
    } else if kustomizations.any(|file| snapshots.changed.affects(file)) {
        Rescan::Kustomizations
    } else {
        Rescan::Nothing
    })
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
