//! Checks the paths in a Kptfile and in a function's output, which must not lead out of the package.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::system::{FileSystem, FileType};

/// Resolves `.` and `..` in a relative path by its text. Returns none if the path leaves the folder where it starts.
pub(super) fn normalize_within(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for component in Path::new(path).components() {
        match component {
            Component::Normal(part) => parts.push(part.to_str()?),
            Component::CurDir => {}
            Component::ParentDir => drop(parts.pop()?),
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    (!parts.is_empty()).then(|| parts.join("/"))
}

/// Returns the canonical path of the file that `path` names from the canonical `folder`. The file need not exist.
pub(super) fn resolve(fs: &dyn FileSystem, folder: &Path, path: &str) -> Result<PathBuf> {
    let refuse = |reason: &str| {
        Diagnostic::new(
            Code::InvalidFunctionOutput,
            format!("the function's output has the path {path:?}, which {reason}"),
        )
    };
    let mut real = folder.to_path_buf();
    for part in normalize_within(path).ok_or_else(|| refuse("leaves the package"))?.split('/') {
        real.push(part);
        match fs.entry_type(&real) {
            Ok(FileType::Symlink) => {
                let target = fs.canonicalize(&real).ok().filter(|target| target.starts_with(folder));
                real = target.ok_or_else(|| refuse("leaves the package through a link"))?;
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(refuse(&format!("is of no use: {error}"))),
            _ => {}
        }
    }
    let is_in_git =
        real.strip_prefix(folder).is_ok_and(|rest| rest.iter().any(|part| part.eq_ignore_ascii_case(".git")));
    if is_in_git { Err(refuse("is among git's own files")) } else { Ok(real) }
}
