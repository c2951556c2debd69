//! Warns of the changes that no listed target accounts for.

use std::collections::BTreeSet;
use std::path::Path;

use super::TargetDiff;
use super::version::Version;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::kustomization::FILE_NAMES;
use crate::system::{Snapshots, hidden_folders};

/// Returns the faults that keep an object in a changed file from being a target, unless a failed target has them.
pub fn unlisted_faults(new: &Version, snapshots: &Snapshots, diffs: &[TargetDiff]) -> Vec<Diagnostic> {
    let sources = new.deployments.builder.sources();
    let is_unlisted = |finding: &&Diagnostic| {
        let file = sources.locate(finding.origin()).and_then(|location| location.file.real.clone());
        file.is_some_and(|file| snapshots.changed.affects(&file))
            && diffs.iter().filter_map(|diff| diff.problem.as_ref()).all(|it| it.origin() != finding.origin())
    };
    sources.locate_all(new.findings.iter().filter(is_unlisted).cloned().collect())
}

/// Returns a warning for each hidden folder that was not searched, and has a changed file in a kustomization's folder.
pub fn unsearched_folders(new: &Version, snapshots: &Snapshots) -> Vec<Diagnostic> {
    let is_unknown_kustomization = |folder: &Path| {
        new.repository.index_of(folder).is_none()
            && FILE_NAMES.iter().any(|name| snapshots.new.is_file(&folder.join(name)))
    };
    let unsearched = |file| {
        let hidden = hidden_folders(&new.repository.root, Path::parent(file)?).next()?;
        let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(hidden));
        folders.any(is_unknown_kustomization).then_some(hidden)
    };
    let folders: BTreeSet<&Path> = snapshots.changed.iter().filter_map(unsearched).collect();
    let warn = |folder| {
        let name = new.deployments.builder.name_of(folder);
        Diagnostic::new(Code::UnknownTarget, format!("the changes in {name} are not shown, as that folder is hidden"))
            .hint(format!("name it to have it searched, as in `inlay diff -- . {name}`"))
    };
    folders.into_iter().map(warn).collect()
}
