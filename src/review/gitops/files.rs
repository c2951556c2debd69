//! A repository as a controller sees it: nothing outside its root, and nothing that its source omits.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::SourceIgnore;
use crate::system::{DirEntry, FileSystem, FileType};

/// Returns a number that no other view has, so that builds in different views share no base.
pub fn new_view_id() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub struct SourceFiles {
    id: usize,
    inner: Arc<dyn FileSystem>,
    root: PathBuf,
    ignore: Option<SourceIgnore>,
}

impl SourceFiles {
    pub fn new(inner: Arc<dyn FileSystem>, root: &Path, ignore: Option<SourceIgnore>) -> Self {
        Self { id: new_view_id(), inner, root: root.into(), ignore }
    }

    fn ensure_visible(&self, path: &Path, file_type: FileType) -> io::Result<()> {
        let omits =
            |ignore: &SourceIgnore| ignore.omits(&*self.inner, &self.root, path, file_type == FileType::Directory);
        if self.root.starts_with(path) {
            Ok(())
        } else if !path.starts_with(&self.root) {
            Err(io::Error::other("it is outside the repository, where the controller cannot read"))
        } else if self.ignore.as_ref().is_some_and(omits) {
            Err(io::Error::other("Flux omits it from the source, by default or for a .sourceignore or `spec.ignore`"))
        } else {
            Ok(())
        }
    }
}

impl FileSystem for SourceFiles {
    fn read_at_most(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.ensure_visible(path, FileType::File)?;
        self.inner.read_at_most(path, limit)
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        let mut entries = self.inner.read_dir(path)?;
        entries.retain(|entry| self.ensure_visible(&path.join(&entry.name), entry.file_type).is_ok());
        Ok(entries)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.inner.read_link(path)
    }

    fn entry_type(&self, path: &Path) -> io::Result<FileType> {
        let file_type = self.inner.entry_type(path)?;
        self.ensure_visible(path, file_type).map(|()| file_type)
    }

    fn current_dir(&self) -> io::Result<PathBuf> {
        self.inner.current_dir()
    }

    fn is_disk(&self) -> bool {
        self.inner.is_disk()
    }

    fn view_id(&self) -> usize {
        self.id
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.inner.canonicalize(path)
    }
}
