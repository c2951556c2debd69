//! The operating system's own file system.

#![allow(clippy::disallowed_methods)]

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{DirEntry, FileSystem, FileType};
use crate::system::input::read_to_limit;

/// Most manifests fit in this many bytes, and are read with no system call for their size.
const FIRST_READ: usize = 16 << 10;

/// The [`FileSystem`] of the machine that the process runs on.
pub struct Disk;

impl FileSystem for Disk {
    fn read_at_most(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let mut file = File::open(path)?;
        let mut buffer = [0; FIRST_READ];
        let mut length = 0;
        while length < FIRST_READ && length <= limit {
            match file.read(&mut buffer[length..]) {
                Ok(0) => return Ok(buffer[..length].to_vec()),
                Ok(more) => length += more,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        if size > limit as u64 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        read_to_limit(buffer[..length].chain(file), size as usize, limit)
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            entries.push(DirEntry { name: entry.file_name(), file_type: entry.file_type()?.into() });
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(path)
    }

    fn entry_type(&self, path: &Path) -> io::Result<FileType> {
        Ok(fs::symlink_metadata(path)?.file_type().into())
    }

    fn current_dir(&self) -> io::Result<PathBuf> {
        std::env::current_dir()
    }

    fn is_disk(&self) -> bool {
        true
    }

    fn file_type(&self, path: &Path) -> io::Result<FileType> {
        Ok(fs::metadata(path)?.file_type().into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }
}

impl From<fs::FileType> for FileType {
    fn from(file_type: fs::FileType) -> Self {
        if file_type.is_file() {
            Self::File
        } else if file_type.is_dir() {
            Self::Directory
        } else if file_type.is_symlink() {
            Self::Symlink
        } else {
            Self::Other
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_whole_up_to_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        for size in [1, 100, FIRST_READ - 1, FIRST_READ, FIRST_READ + 1, 5 * FIRST_READ] {
            let bytes: Vec<u8> = (0..size).map(|n| (n % 251) as u8).collect();
            fs::write(&path, &bytes).unwrap();
            assert_eq!(Disk.read_at_most(&path, size).unwrap(), bytes);
            assert_eq!(Disk.read_at_most(&path, size - 1).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
        }
    }
}
