//! Builds a Flux Kustomization or an Argo CD Application for `inlay build`.

use std::path::Path;

use crate::cli::repository::RepositoryArgs;
use crate::diagnostic::{Code, Result, Severity};
use crate::kustomize::{Builder, Built, Options};
use crate::system::{Disk, FileSystem};

/// `folder` is the part of the target's name before the colon.
pub fn build(args: &RepositoryArgs, options: Options, name: &str, folder: &Path) -> Result<(Builder, Built)> {
    // A revision has no `.git` to show where its root is.
    let absolute = Disk.canonicalize(folder).or_else(|_| Disk.current_dir()).unwrap_or_default();
    let work_tree = absolute.ancestors().find(|folder| Disk.exists(&folder.join(".git")));
    let start = work_tree.unwrap_or(if Disk.exists(folder) { folder } else { Path::new(".") });
    let deployments = args.deployments(options, start)?.naming(vec![absolute]);
    let mut built = deployments.build(&deployments.find(name)?);
    // What a review can pass over leaves this output incomplete.
    for finding in built.findings.iter_mut().filter(|it| matches!(it.code, Code::UnknownVariable | Code::TargetSkipped))
    {
        finding.severity = Severity::Warning;
    }
    Ok((deployments.builder, built))
}
