//! Temporary folders, for the files that another program must read.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Disk, Error, ErrorKind, FileSystem, Result};

/// A folder that only this user can enter, since it may hold a Secret's values. Dropping it removes it.
pub struct TemporaryFolder {
    /// The canonical path.
    path: PathBuf,
    _guard: tempfile::TempDir,
}

impl TemporaryFolder {
    pub fn new() -> Result<Self> {
        Self::within(&std::env::temp_dir())
    }

    /// Creates the folder in `parent`, and creates `parent` too if that is missing.
    pub fn within(parent: &Path) -> Result<Self> {
        let create = || {
            fs::create_dir_all(parent)?;
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let guard = builder.prefix("inlay-").tempdir_in(parent)?;
            Ok(Self { path: Disk.canonicalize(guard.path())?, _guard: guard })
        };
        create().map_err(|error| cannot_write(parent, &error))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a file in the folder, with the folders that it needs, and returns its path.
    pub fn write(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.path))
            .and_then(|()| fs::write(&path, bytes))
            .map_err(|error| cannot_write(&path, &error))?;
        Ok(path)
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorKind::Write, format!("cannot write to {}: {error}", path.display()))
        .hint("set TMPDIR to a folder that can be written to")
}
