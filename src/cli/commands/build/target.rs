//! Builds a Flux Kustomization or an Argo CD Application for `inlay build`.

use std::path::Path;

use crate::cli::repository::RepositoryArgs;
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::kustomize::{Builder, Built, Options};
use crate::system::{Disk, FileSystem};

/// `folder` is the part of the target's name before the colon.
pub fn build(args: &RepositoryArgs, options: Options, name: &str, folder: &Path) -> Result<(Builder, Built)> {
    if !options.editing.setters.is_empty() || !options.editing.configs.is_empty() {
        return Err(Diagnostic::new(
            Code::InvalidArgument,
            "--set and -c are for a folder, as no controller runs them",
        )
        .hint("give Flux's variables with --var, or pipe the output into `inlay apply`"));
    }
    // A revision has no `.git` to show where its root is.
    let absolute = Disk.canonicalize(folder).or_else(|_| Disk.current_dir()).unwrap_or_default();
    let work_tree = absolute.ancestors().find(|folder| Disk.exists(&folder.join(".git")));
    let start = work_tree.unwrap_or(if Disk.exists(folder) { folder } else { Path::new(".") });
    let deployments = args.deployments(options, start)?;
    let mut built = match deployments.find(name) {
        Ok(target) => deployments.build(&target),
        // The target may be in a file that does not parse.
        Err(error) => {
            let unreadable = deployments.discovery_findings()?.iter().find(|it| it.severity == Severity::Error);
            let place = unreadable.and_then(|it| deployments.builder.sources().file_and_line(it.origin()));
            return Err(place.map_or(error.clone(), |place| error.prefixed(&format!("{place} cannot be read, and "))));
        }
    };
    // What a review can pass over leaves this output incomplete.
    for finding in built.findings.iter_mut().filter(|it| matches!(it.code, Code::UnknownVariable | Code::TargetSkipped))
    {
        finding.severity = Severity::Warning;
    }
    Ok((deployments.builder, built))
}
