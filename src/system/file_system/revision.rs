//! The files of a git revision, at the paths that they would have in the work tree.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::git_objects::{GitObjects, TreeEntry};
use super::git_repository::unreadable;
use super::{Commit, DirEntry, Disk, FileSystem, FileType, GitRepository};
use crate::system::Result;

/// The most bytes in the target of a symbolic link, as on Linux.
const MAX_LINK_SIZE: usize = 4096;

/// A [`FileSystem`] that holds one commit, and reads nothing from the work tree.
///
/// Folders and links outside the repository are those of the disk, since a path may lead in through them. No file
/// there can be read.
pub struct Revision {
    /// The canonical path of the work tree.
    root: PathBuf,
    working_directory: PathBuf,
    may_fetch: bool,
    /// The folders that have been read, by their canonical paths.
    trees: Mutex<FxHashMap<PathBuf, Arc<Tree>>>,
}

/// One folder of the revision.
struct Tree {
    /// The repository that holds the entries, which may be a submodule.
    objects: Arc<GitObjects>,
    entries: BTreeMap<OsString, TreeEntry>,
}

/// What a path names, once the links before its last name are resolved.
enum Node {
    /// The repository's root, its `.git`, or a path outside it.
    OnDisk(PathBuf),
    Stored(Arc<GitObjects>, TreeEntry),
}

impl Revision {
    /// Opens `revision` in the repository that holds `path`, which need not exist in the work tree.
    ///
    /// With `may_fetch`, a partial clone fetches the objects that it lacks.
    pub fn open(path: &Path, revision: &str, may_fetch: bool) -> Result<Self> {
        let repository = GitRepository::open(path, may_fetch)?;
        Self::of(&repository, &repository.commit(revision)?)
    }

    pub fn of(repository: &GitRepository, commit: &Commit) -> Result<Self> {
        let GitRepository { root, working_directory, objects, may_fetch } = repository.clone();
        let top = Tree { entries: objects.tree(&commit.0).map_err(unreadable)?, objects };
        let trees = Mutex::new([(root.clone(), Arc::new(top))].into_iter().collect());
        Ok(Self { root, working_directory, may_fetch, trees })
    }

    fn known_tree(&self, folder: &Path) -> Option<Arc<Tree>> {
        self.trees.lock().unwrap_or_else(PoisonError::into_inner).get(folder).cloned()
    }

    /// Returns the folder at a canonical path.
    fn tree(&self, folder: &Path) -> io::Result<Arc<Tree>> {
        if let Some(known) = self.known_tree(folder) {
            return Ok(known);
        }
        let (objects, entry) = self.stored(folder)?;
        let read = |objects: Arc<GitObjects>| Ok(Arc::new(Tree { entries: objects.tree(&entry.hash)?, objects }));
        let tree = match entry.file_type {
            FileType::Directory if entry.is_submodule => {
                GitObjects::open(folder, self.may_fetch).map(Arc::new).and_then(read).map_err(|_| {
                    io::Error::other("it is in a submodule that lacks this commit; run `git submodule update --init`")
                })
            }
            FileType::Directory => read(objects),
            _ => Err(io::ErrorKind::NotADirectory.into()),
        }?;
        self.trees.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.into(), tree.clone());
        Ok(tree)
    }

    fn node(&self, path: &Path) -> io::Result<Node> {
        let path = self.absolute(path)?;
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return if path.parent().is_none() {
                Ok(Node::OnDisk(path))
            } else {
                self.node(&self.canonicalize(&path)?)
            };
        };
        // A search for the top of the work tree must end here, and not in a repository around this one.
        if name == ".git" && parent == self.root {
            return Ok(Node::OnDisk(path));
        }
        let tree = match self.known_tree(parent) {
            Some(known) => known,
            None if self.root.starts_with(parent) => return Ok(Node::OnDisk(path)),
            None if !parent.starts_with(&self.root) && Disk.canonicalize(parent)? == parent => {
                return Ok(Node::OnDisk(path));
            }
            None => match self.canonicalize(parent)? {
                real if real.starts_with(&self.root) => self.tree(&real)?,
                real => return Ok(Node::OnDisk(real.join(name))),
            },
        };
        let entry = tree
            .entries
            .get(name)
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it is not in the revision"))?;
        Ok(Node::Stored(tree.objects.clone(), entry.clone()))
    }

    fn stored(&self, path: &Path) -> io::Result<(Arc<GitObjects>, TreeEntry)> {
        match self.node(path)? {
            Node::Stored(objects, entry) => Ok((objects, entry)),
            Node::OnDisk(_) => Err(io::Error::other("it is outside the repository, and so in no revision")),
        }
    }
}

impl FileSystem for Revision {
    fn read_at_most(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.stored(&self.canonicalize(path)?)? {
            (objects, TreeEntry { file_type: FileType::File, hash, .. }) => objects.read(&hash, limit),
            _ => Err(io::ErrorKind::IsADirectory.into()),
        }
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        let tree = self.tree(&self.canonicalize(path)?)?;
        Ok(tree
            .entries
            .iter()
            .map(|(name, entry)| DirEntry { name: name.clone(), file_type: entry.file_type })
            .collect())
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        match self.node(path)? {
            Node::OnDisk(path) => Disk.read_link(&path),
            Node::Stored(objects, TreeEntry { file_type: FileType::Symlink, hash, .. }) => {
                Ok(String::from_utf8_lossy(&objects.read(&hash, MAX_LINK_SIZE)?).into_owned().into())
            }
            Node::Stored(..) => Err(io::ErrorKind::InvalidInput.into()),
        }
    }

    fn entry_type(&self, path: &Path) -> io::Result<FileType> {
        match self.node(path)? {
            Node::OnDisk(path) => Disk.entry_type(&path),
            Node::Stored(_, entry) => Ok(entry.file_type),
        }
    }

    fn current_dir(&self) -> io::Result<PathBuf> {
        Ok(self.working_directory.clone())
    }

    /// The revision may lack the working directory, so a leading `..` is resolved without a look at it.
    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        let mut absolute = self.working_directory.clone();
        let mut components = path.components().peekable();
        while let Some(step) = components.next_if(|it| matches!(it, Component::CurDir | Component::ParentDir)) {
            if step == Component::ParentDir {
                absolute.pop();
            }
        }
        absolute.extend(components);
        Ok(absolute)
    }
}
