//! Judges the changed files by themselves, before anything is built from them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::entries::file_of;
use crate::diagnostic::Result;
use crate::krm::{Use, is_kustomization_file};
use crate::kustomize::{Builder, KustomizationFile, Repository};
use crate::review::Deployments;
use crate::review::gitops::contains;
use crate::system::{FileSystem, FileType, Snapshots, is_manifest, normalize};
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

/// Returns paths whose readers include each target that the change may reach.
pub fn reached_paths(new: &Deployments, snapshots: &Snapshots) -> Result<Vec<PathBuf>> {
    let repository = new.repository()?;
    // A link may lead through a changed link, or into a changed submodule, although no kustomization names either.
    let is_no_file = |path: &Path| {
        [&snapshots.old, &snapshots.new].iter().any(|files| files.entry_type(path).is_ok_and(|it| it != FileType::File))
    };
    let everything = snapshots.changed.iter().any(is_no_file).then(|| repository.root.clone());
    let changed: Vec<PathBuf> = snapshots.changed.iter().map(PathBuf::from).chain(everything).collect();
    Ok(with_plugin_users(changed, &new.builder, repository))
}

/// Adds each kustomization with a plugin whose config names one of the paths outside the kustomization's folder.
fn with_plugin_users(mut paths: Vec<PathBuf>, builder: &Builder, repository: &Repository) -> Vec<PathBuf> {
    let uses_path = |file: &&KustomizationFile| {
        plugin_configs(file, repository).filter_map(|config| builder.read(config).ok()).any(|config| {
            let text = String::from_utf8_lossy(&config.bytes);
            let words = text.split(|c: char| c.is_whitespace() || "\"',=[]{}".contains(c));
            let mut named = words.filter(|word| word.contains("../")).map(|word| normalize(&file.folder.join(word)));
            named.any(|named| paths.iter().any(|path| path.starts_with(&named)))
        })
    };
    let users: Vec<&Path> = repository.kustomizations.iter().filter(uses_path).filter_map(file_of).collect();
    paths.extend(users.into_iter().map(PathBuf::from));
    paths
}

/// Iterates over the files that configure a kustomization's plugins, also where it names a folder of them.
fn plugin_configs<'r>(file: &'r KustomizationFile, repository: &'r Repository) -> impl Iterator<Item = &'r Path> {
    let has_plugins = !(file.model.generators.is_empty() && file.model.transformers.is_empty());
    let configs = file.paths.iter().filter(move |path| has_plugins && path.role == Use::Config);
    let folders = configs.clone().filter_map(|path| repository.index_of(&path.found.as_ref()?.0));
    let listed = repository.with_included(folders).into_iter().flat_map(|it| &repository.kustomizations[it].paths);
    let found = configs.chain(listed).filter_map(|path| path.found.as_ref());
    found.filter(|(_, file_type)| *file_type == FileType::File).map(|(real, _)| real.as_path())
}

/// Returns the changed submodules whose commit in this version git does not have.
pub fn missing_submodules(snapshots: &Snapshots, files: &dyn FileSystem) -> Vec<PathBuf> {
    let is_missing = |path: &&Path| {
        files.entry_type(path).is_ok_and(|it| it == FileType::Directory) && files.read_dir(path).is_err()
    };
    snapshots.changed.iter().filter(is_missing).map(PathBuf::from).collect()
}

/// Returns the changed files, less those in which only comments or formatting have changed.
pub fn with_changed_data(snapshots: &Snapshots, builders: [&Builder; 2], repository: &Repository) -> Vec<PathBuf> {
    // A generator takes a file's text, comments and all.
    let verbatim = repository.kustomizations.iter().flat_map(|file| {
        file.model
            .data_generators
            .iter()
            .flat_map(|it| it.input_paths())
            .map(|path| normalize(&file.folder.join(&*path)))
    });
    let verbatim: FxHashSet<PathBuf> = verbatim.collect();
    let has_same_data = |path: &Path| {
        let is_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
        let data = |builder: &Builder| -> Option<Vec<Value>> {
            Some(builder.documents(&*builder.read(path).ok()?).ok()?.into())
        };
        is_yaml && !verbatim.contains(path) && matches!(builders.map(data), [Some(old), Some(new)] if old == new)
    };
    let changed = snapshots.changed.iter().filter(|path| !has_same_data(path)).map(PathBuf::from).collect();
    with_plugin_users(changed, builders[1], repository)
}
