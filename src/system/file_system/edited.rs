//! A file system with some files replaced in memory, so that an edit can be built before it is saved.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{DirEntry, FileSystem, FileType};

/// The files of another [`FileSystem`], some with new contents. No file is added or removed.
pub struct EditedFiles {
    inner: Arc<dyn FileSystem>,
    /// The new contents, by canonical path.
    contents: BTreeMap<PathBuf, Vec<u8>>,
}

impl EditedFiles {
    pub fn new(inner: Arc<dyn FileSystem>, contents: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        Self { inner, contents: contents.into_iter().collect() }
    }
}

impl FileSystem for EditedFiles {
    /// Only a canonical path gives the new contents. A build reads by no other.
    fn read_at_most(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.contents.get(path) {
            Some(bytes) if bytes.len() > limit => Err(io::ErrorKind::FileTooLarge.into()),
            Some(bytes) => Ok(bytes.clone()),
            None => self.inner.read_at_most(path, limit),
        }
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        self.inner.read_dir(path)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.inner.read_link(path)
    }

    fn entry_type(&self, path: &Path) -> io::Result<FileType> {
        self.inner.entry_type(path)
    }

    fn current_dir(&self) -> io::Result<PathBuf> {
        self.inner.current_dir()
    }

    fn file_type(&self, path: &Path) -> io::Result<FileType> {
        self.inner.file_type(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.inner.canonicalize(path)
    }
}
