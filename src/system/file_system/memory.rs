//! A file system in memory, for tests.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::{DirEntry, FileSystem, FileType};
use crate::system::normalize;

/// The working directory of every [`MemoryFileSystem`].
const CURRENT_DIR: &str = "/work";

enum Node {
    File(Vec<u8>),
    Directory,
    Symlink(PathBuf),
}

/// A [`FileSystem`] that holds only what a test puts into it. Its working directory is `/work`.
pub struct MemoryFileSystem {
    nodes: BTreeMap<PathBuf, Node>,
}

impl MemoryFileSystem {
    /// Creates a file system from paths and their contents, with the folders that they need.
    pub fn new(files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>) -> Self {
        let mut file_system = Self { nodes: BTreeMap::new() };
        file_system.insert(Path::new(""), Node::Directory);
        for (path, contents) in files {
            file_system.insert(path.as_ref(), Node::File(contents.as_ref().into()));
        }
        file_system
    }

    /// Adds a symbolic link at `path`. A relative `target` starts at the link's folder.
    pub fn with_link(mut self, path: impl AsRef<Path>, target: impl Into<PathBuf>) -> Self {
        self.insert(path.as_ref(), Node::Symlink(target.into()));
        self
    }

    fn insert(&mut self, path: &Path, node: Node) {
        let path = normalize(&Path::new(CURRENT_DIR).join(path));
        for folder in path.ancestors().skip(1) {
            self.nodes.insert(folder.into(), Node::Directory);
        }
        self.nodes.insert(path, node);
    }

    /// Returns the node at `path`, following links in all but the last name.
    fn node(&self, path: &Path) -> io::Result<&Node> {
        let path = self.absolute(path)?;
        if let Some(node) = self.nodes.get(&path) {
            return Ok(node);
        }
        let real = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => self.canonicalize(folder)?.join(name),
            _ => self.canonicalize(&path)?,
        };
        self.nodes.get(&real).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl Node {
    fn file_type(&self) -> FileType {
        match self {
            Self::File(_) => FileType::File,
            Self::Directory => FileType::Directory,
            Self::Symlink(_) => FileType::Symlink,
        }
    }
}

impl FileSystem for MemoryFileSystem {
    fn read_at_most(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.node(&self.canonicalize(path)?)? {
            Node::File(bytes) if bytes.len() > limit => Err(io::ErrorKind::FileTooLarge.into()),
            Node::File(bytes) => Ok(bytes.clone()),
            _ => Err(io::ErrorKind::IsADirectory.into()),
        }
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        let folder = self.canonicalize(path)?;
        if !self.is_dir(&folder) {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let children = self.nodes.iter().filter(|(path, _)| path.parent() == Some(&folder));
        let entry = |(path, node): (&PathBuf, &Node)| {
            Some(DirEntry { name: path.file_name()?.into(), file_type: node.file_type() })
        };
        Ok(children.filter_map(entry).collect())
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        match self.node(path)? {
            Node::Symlink(target) => Ok(target.clone()),
            _ => Err(io::ErrorKind::InvalidInput.into()),
        }
    }

    fn entry_type(&self, path: &Path) -> io::Result<FileType> {
        self.node(path).map(Node::file_type)
    }

    fn current_dir(&self) -> io::Result<PathBuf> {
        Ok(CURRENT_DIR.into())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::system::Disk;

    #[test]
    fn it_agrees_with_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let files = [("a/b/x.yaml", "x"), ("a/y.yaml", "y"), ("z", "")].map(|(path, text)| (root.join(path), text));
        let mut memory = MemoryFileSystem::new(files.clone());
        for (path, text) in files {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        for (link, target) in [("deep", "a/b"), ("a/up", "../z"), ("broken", "none"), ("loop", "loop")] {
            std::os::unix::fs::symlink(target, root.join(link)).unwrap();
            memory = memory.with_link(root.join(link), target);
        }
        for name in "a a/./y.yaml a/up a/.. deep deep/x.yaml deep/../y.yaml broken loop none none/x z/x .".split(' ') {
            let observe = |fs: &dyn FileSystem| {
                let path = &root.join(name);
                let types = (fs.entry_type(path).ok(), fs.file_type(path).ok());
                (types, fs.canonicalize(path).ok(), fs.read(path).ok(), fs.read_dir(path).ok(), fs.read_link(path).ok())
            };
            assert_eq!(observe(&memory), observe(&Disk), "{name}");
        }
    }
}
