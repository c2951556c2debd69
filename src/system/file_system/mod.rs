//! The [`FileSystem`] trait, through which all reading of files and folders goes.
//!
//! `clippy.toml` forbids the standard library's own calls everywhere but in [`Disk`] and the write transaction.

mod disk;
mod edited;
mod git_objects;
mod git_repository;
#[cfg(any(test, fuzzing))]
mod memory;
mod revision;
mod snapshots;

use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::input::{MAX_INPUT, decode, read_error};

pub use disk::Disk;
pub use edited::EditedFiles;
pub use git_repository::{Commit, GitRepository};
#[cfg(any(test, fuzzing))]
pub use memory::MemoryFileSystem;
pub use revision::Revision;
pub use snapshots::Snapshots;

/// The number of symbolic links that one path may go through, as on Linux.
const MAX_LINKS: usize = 40;

/// What a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    File,
    Directory,
    Symlink,
    /// A pipe, a socket or a device.
    Other,
}

/// One name in a folder. A symbolic link is not followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirEntry {
    pub name: OsString,
    pub file_type: FileType,
}

/// A read-only tree of files. A relative path starts at [`Self::current_dir`].
pub trait FileSystem: Send + Sync {
    /// Returns a file's bytes, or fails with [`io::ErrorKind::FileTooLarge`] if it has more than `limit`.
    fn read_at_most(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;

    /// Returns a folder's entries, sorted by name.
    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>>;

    /// Returns the target of a symbolic link, as the link spells it.
    fn read_link(&self, path: &Path) -> io::Result<PathBuf>;

    /// Returns the type of the entry at `path`, which for a symbolic link is [`FileType::Symlink`].
    fn entry_type(&self, path: &Path) -> io::Result<FileType>;

    /// Returns the absolute path of the working directory.
    fn current_dir(&self) -> io::Result<PathBuf>;

    /// Whether another program would find the same files at the same paths.
    fn is_disk(&self) -> bool {
        false
    }

    /// Tells apart the views that hide or move some files of another file system. Anything else gives 0.
    fn view_id(&self) -> usize {
        0
    }

    /// Returns the type of what `path` leads to, following symbolic links.
    fn file_type(&self, path: &Path) -> io::Result<FileType> {
        self.entry_type(&self.canonicalize(path)?)
    }

    /// Returns the absolute path of an existing file or folder, with no `.`, `..` or symbolic link in it.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        if path.as_os_str().is_empty() {
            return Err(io::ErrorKind::NotFound.into());
        }
        let mut unresolved = self.absolute(path)?;
        'restart: for _ in 0..=MAX_LINKS {
            let mut real = PathBuf::new();
            let mut components = unresolved.components();
            while let Some(component) = components.next() {
                if component == Component::ParentDir {
                    real.pop();
                    continue;
                }
                real.push(component);
                if self.entry_type(&real)? == FileType::Symlink {
                    let target = self.read_link(&real)?;
                    real.pop();
                    unresolved = real.join(target).join(components.as_path());
                    continue 'restart;
                }
            }
            return Ok(real);
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    /// Joins a relative path to the working directory. The path need not exist.
    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        if path.is_absolute() { Ok(path.into()) } else { Ok(self.current_dir()?.join(path).components().collect()) }
    }

    /// Returns a file's bytes, up to the size limit for any input.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_at_most(path, MAX_INPUT)
    }

    /// Returns a file's UTF-8 text. An error calls the file `name`.
    fn read_text(&self, name: &str, path: &Path) -> super::Result<String> {
        decode(name, self.read(path).map_err(|error| read_error(name, &error))?)
    }

    /// Returns the bytes of an optional file, such as a `.gitignore`. Anything but a regular file counts as absent.
    fn read_if_present(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        self.is_file(path).then(|| self.read(path)).transpose()
    }

    /// Whether `path` leads to anything. A broken link does not.
    fn exists(&self, path: &Path) -> bool {
        self.file_type(path).is_ok()
    }

    /// Whether `path` leads to a regular file.
    fn is_file(&self, path: &Path) -> bool {
        matches!(self.file_type(path), Ok(FileType::File))
    }

    /// Whether `path` leads to a folder.
    fn is_dir(&self, path: &Path) -> bool {
        matches!(self.file_type(path), Ok(FileType::Directory))
    }

    /// Whether `path` itself is a symbolic link.
    fn is_symlink(&self, path: &Path) -> bool {
        matches!(self.entry_type(path), Ok(FileType::Symlink))
    }
}
