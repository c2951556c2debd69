//! Two states of a repository's files. Only the files that differ are read from the older commit.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Commit, DirEntry, Disk, FileSystem, FileType, GitRepository, Revision};
use crate::system::Result;

/// The canonical paths that may differ between two states. A folder among them stands for all that it holds.
#[derive(Default)]
pub struct ChangedPaths {
    paths: BTreeSet<PathBuf>,
    /// The folders that hold one of `paths`, at any depth.
    folders: FxHashSet<PathBuf>,
}

impl ChangedPaths {
    pub fn new(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let paths: BTreeSet<PathBuf> = paths.into_iter().collect();
        let folders = paths.iter().flat_map(|path| path.ancestors().skip(1)).map(Path::to_path_buf).collect();
        Self { paths, folders }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(PathBuf::as_path)
    }

    /// Whether `path` may differ, or anything that it holds.
    pub fn affects(&self, path: &Path) -> bool {
        let mut own = path.ancestors().take_while(|ancestor| !self.folders.contains(*ancestor));
        self.folders.contains(path) || own.any(|ancestor| self.paths.contains(ancestor))
    }
}

/// The files before and after a change.
pub struct Snapshots {
    pub old: Arc<dyn FileSystem>,
    pub new: Arc<dyn FileSystem>,
    pub changed: Arc<ChangedPaths>,
}

impl Snapshots {
    /// Compares a commit with a later one, or else with the work tree. A file that git ignores is no part of a change,
    /// so a commit that is compared with the work tree has it too.
    pub fn open(repository: &GitRepository, old: &Commit, new: Option<&Commit>) -> Result<Self> {
        let (new, paths): (Arc<dyn FileSystem>, _) = match new {
            Some(new) => (Arc::new(Revision::of(repository, new)?), repository.paths_changed_between(old, new)?),
            None => (Arc::new(Disk), repository.paths_changed_since(old)?),
        };
        let changed = Arc::new(ChangedPaths::new(paths));
        let old = OldSnapshot {
            revision: Revision::of(repository, old)?,
            repository: repository.clone(),
            commit: old.clone(),
            new: new.clone(),
            changed: changed.clone(),
            real_folders: Mutex::default(),
            has_crlf: OnceLock::new(),
        };
        Ok(Self { old: Arc::new(old), new, changed })
    }
}

/// A commit whose unchanged files are read from the new state, which is usually the disk.
struct OldSnapshot {
    revision: Revision,
    repository: GitRepository,
    commit: Commit,
    new: Arc<dyn FileSystem>,
    changed: Arc<ChangedPaths>,
    /// The canonical path of each folder that has been asked for, since every call needs that of its parent.
    real_folders: Mutex<FxHashMap<PathBuf, PathBuf>>,
    /// Whether any changed file of the work tree has CRLF line ends.
    has_crlf: OnceLock<bool>,
}

impl OldSnapshot {
    /// Resolves the links in all but the last name of a path, and returns it with the file system that holds it.
    fn locate(&self, path: &Path) -> io::Result<(PathBuf, &dyn FileSystem)> {
        let path = self.absolute(path)?;
        let path = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => self.real_folder(parent)?.join(name),
            (Some(_), None) => self.canonicalize(&path)?,
            (None, _) => path,
        };
        let holder: &dyn FileSystem = if self.changed.affects(&path) { &self.revision } else { &*self.new };
        Ok((path, holder))
    }

    /// Does the same as [`Self::locate`], and also follows a link at the end.
    fn follow(&self, path: &Path) -> io::Result<(PathBuf, &dyn FileSystem)> {
        let (path, holder) = self.locate(path)?;
        if holder.is_symlink(&path) { self.locate(&self.canonicalize(&path)?) } else { Ok((path, holder)) }
    }

    fn real_folder(&self, folder: &Path) -> io::Result<PathBuf> {
        let known = || self.real_folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(real) = known().get(folder) {
            return Ok(real.clone());
        }
        let (real, _) = self.follow(folder)?;
        known().insert(folder.into(), real.clone());
        Ok(real)
    }

    /// Whether a stored file seems to lack what a checkout has done to the work tree's: CRLF line ends, or decryption.
    fn needs_filters(&self, path: &Path, stored: &[u8]) -> bool {
        if !self.new.is_disk() {
            return false;
        }
        let has_byte = |path: &Path, byte| self.new.read(path).ok().map(|present| present.contains(&byte));
        // A file that is gone may have been moved, so the other changed files speak for it.
        let any_crlf = || self.changed.iter().any(|path| has_byte(path, b'\r') == Some(true));
        let has_crlf = || has_byte(path, b'\r').unwrap_or_else(|| *self.has_crlf.get_or_init(any_crlf));
        (!stored.contains(&b'\r') && has_crlf()) || (stored.contains(&0) && has_byte(path, 0) != Some(true))
    }
}

impl FileSystem for OldSnapshot {
    fn read_at_most(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let (path, holder) = self.follow(path)?;
        let bytes = holder.read_at_most(&path, limit)?;
        let is_filtered = self.changed.affects(&path) && self.needs_filters(&path, &bytes);
        Ok(is_filtered.then(|| self.repository.checked_out(&self.commit, &path)).flatten().unwrap_or(bytes))
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        let folder = self.real_folder(&self.absolute(path)?)?;
        if !self.changed.affects(&folder) {
            return self.new.read_dir(&folder);
        }
        let is_changed = |entry: &DirEntry| self.changed.affects(&folder.join(&entry.name));
        let mut entries = self.revision.read_dir(&folder)?;
        entries.retain(is_changed);
        entries.extend(self.new.read_dir(&folder).unwrap_or_default().into_iter().filter(|entry| !is_changed(entry)));
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.locate(path).and_then(|(path, holder)| holder.read_link(&path))
    }

    fn entry_type(&self, path: &Path) -> io::Result<FileType> {
        self.locate(path).and_then(|(path, holder)| holder.entry_type(&path))
    }

    fn file_type(&self, path: &Path) -> io::Result<FileType> {
        self.follow(path).and_then(|(path, holder)| holder.entry_type(&path))
    }

    fn current_dir(&self) -> io::Result<PathBuf> {
        self.revision.current_dir()
    }

    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        self.revision.absolute(path)
    }
}
