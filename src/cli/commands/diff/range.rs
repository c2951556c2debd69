//! Reads the revisions and the paths on the command line, as `git diff` does.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::system::{Commit, Disk, FileSystem, GitRepository, Snapshots, normalize};

const HEAD: &str = "HEAD";

/// Returns the two versions that the arguments name, and the absolute paths that narrow the comparison.
pub fn resolve(git: &GitRepository, arguments: &[String], paths: &[PathBuf]) -> Result<(Snapshots, Vec<PathBuf>)> {
    // As in git, a path needs no `--` before it if it exists and is no revision.
    let first_path = arguments.iter().position(|text| paths.is_empty() && Disk.exists(Path::new(text)));
    let (revisions, bare_paths) = arguments.split_at(first_path.unwrap_or(arguments.len()));
    if let Some(text) = bare_paths.first().filter(|text| git.commit(text).is_ok()) {
        return Err(Diagnostic::new(Code::InvalidArgument, format!("{text} is both a revision and a path"))
            .hint(format!("write `{text}~0` for the revision, or `-- {text}` for the path")));
    }
    let (old, new) = commits(git, revisions)?;
    let snapshots = Snapshots::open(git, &old, new.as_ref())?;
    let paths = bare_paths.iter().map(Path::new).chain(paths.iter().map(PathBuf::as_path));
    let paths = paths.map(|path| absolute(git, &snapshots, path)).collect::<Result<_>>()?;
    Ok((snapshots, paths))
}

/// Returns the old commit, and the new one unless that is the work tree.
fn commits(git: &GitRepository, revisions: &[String]) -> Result<(Commit, Option<Commit>)> {
    Ok(match revisions {
        [] => (git.commit(HEAD)?, None),
        [one] => match (one.split_once("..."), one.split_once("..")) {
            (Some((old, new)), _) => (git.merge_base(or_head(old), or_head(new))?, Some(git.commit(or_head(new))?)),
            (None, Some((old, new))) => (git.commit(or_head(old))?, Some(git.commit(or_head(new))?)),
            (None, None) => (git.commit(one)?, None),
        },
        [old, new] => (git.commit(old)?, Some(git.commit(new)?)),
        _ => {
            let message = format!("diff takes at most two revisions, and not {}", revisions.len());
            return Err(Diagnostic::new(Code::InvalidArgument, message).hint("put `--` before the paths"));
        }
    })
}

/// An end of a range that is left out means `HEAD`.
fn or_head(end: &str) -> &str {
    if end.is_empty() { HEAD } else { end }
}

fn absolute(git: &GitRepository, snapshots: &Snapshots, path: &Path) -> Result<PathBuf> {
    let invalid = |reason: &str| Diagnostic::new(Code::InvalidArgument, format!("{} {reason}", path.display()));
    let real = [&snapshots.new, &snapshots.old].into_iter().find_map(|files| files.canonicalize(path).ok());
    match real.map(|real| normalize(&real)) {
        Some(real) if real.starts_with(&git.root) => Ok(real),
        Some(_) => Err(invalid("is outside the repository").hint("run the command in the repository that holds it")),
        None => Err(invalid("is in neither version").hint("name a folder that holds targets; `inlay list` shows them")),
    }
}
