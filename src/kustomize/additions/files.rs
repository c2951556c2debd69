//! The file system through which a config's `path` is read within a build.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::kustomize::context::{Context, lock};
use crate::kustomize::load::{Folder, Setters};
use crate::system::{DirEntry, Disk, FileSystem, FileType, cannot_read};

/// Reads the build's files under its load restrictor and with its setters applied.
pub struct ConfigFiles {
    inner: Arc<dyn FileSystem>,
    setters: Option<Arc<Setters>>,
    /// The folder of the kustomization that holds or lists the config.
    pub folder: Folder,
    /// The path of that folder, as a config's paths are joined to it.
    pub start: PathBuf,
    is_restricted: bool,
    /// The files that were read, and any path that was refused.
    read: Mutex<Vec<PathBuf>>,
}

impl ConfigFiles {
    pub fn new(context: &Context, folder: &Folder) -> Self {
        Self {
            inner: if folder.checkout.is_some() { Arc::new(Disk) } else { context.options.file_system.clone() },
            setters: context.setters.get().cloned(),
            folder: folder.clone(),
            start: if folder.is_in_work_tree(context) { folder.name().into() } else { folder.real.clone() },
            is_restricted: folder.is_restricted(context),
            read: Mutex::default(),
        }
    }

    /// Returns the canonical form of a path, or fails and records it if the load restrictor forbids it.
    fn allowed(&self, path: &Path) -> io::Result<PathBuf> {
        let real = self.inner.canonicalize(path)?;
        if self.is_restricted && !real.starts_with(&self.folder.real) {
            lock(&self.read).push(real);
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(real)
    }

    /// Returns the canonical paths that were read or refused. Reading them through the folder gives any error in full.
    pub fn take_read_paths(&self) -> Vec<PathBuf> {
        std::mem::take(&mut lock(&self.read))
    }
}

impl FileSystem for ConfigFiles {
    /// Only a folder walk calls this, for ignore rules, which are no input of the build.
    fn read_at_most(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.inner.read_at_most(path, limit)
    }

    fn read_text(&self, name: &str, path: &Path) -> crate::system::Result<String> {
        let real = self.allowed(path).map_err(|error| cannot_read(name, &error))?;
        lock(&self.read).push(real);
        let text = self.inner.read_text(name, path)?;
        // The check of the files that were read meets a setter's error again, and reports it.
        let set = self.setters.as_ref().and_then(|setters| setters.apply(name, text.as_bytes()).ok()?);
        Ok(set.unwrap_or(text))
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        self.inner.read_dir(&self.allowed(path)?)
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
}
