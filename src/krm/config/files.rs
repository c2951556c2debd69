//! Resolves a `path:` in a config, to the items from that file or else to a file on disk within the root.

use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::{FileRef, Resources, Role};
use crate::system::{FileSystem, cannot_read, env_var, normalize};
use crate::yaml::NodeId;

/// kpt wraps a file that is a top-level list in a mapping with this key.
const WRAPPED_LIST: &str = "bareSeqNodeWrappingKey";

/// The folder that a config's paths are relative to, both on disk and among the files of the items.
#[derive(Clone, Debug, Default)]
pub struct ConfigFolder {
    /// The folder on disk, which is empty for the working directory.
    disk: PathBuf,
    /// The folder of the outermost config, from which the root is found.
    first: PathBuf,
    /// The folder as the items' paths spell it.
    among_items: PathBuf,
    /// The kpt package that the config is in, or nothing outside a render.
    package: SmolStr,
    /// Whether a path may lead anywhere, because the caller checks the files that are read.
    is_unrestricted: bool,
}

impl ConfigFolder {
    /// Returns the folder of a config that was read from disk.
    pub fn of_file(path: &Path) -> Self {
        let disk = path.parent().unwrap_or(Path::new("")).to_path_buf();
        Self { first: disk.clone(), disk, ..Self::default() }
    }

    /// Returns a folder from which a path may lead anywhere. The caller must check the files that are read.
    pub fn unrestricted(folder: &Path) -> Self {
        Self { disk: folder.into(), first: folder.into(), is_unrestricted: true, ..Self::default() }
    }

    /// Returns the folder of a config that an orchestrator has sent.
    pub(in crate::krm) fn of_item(file: &FileRef) -> Self {
        let among_items = Path::new(file.path.as_str()).parent().unwrap_or(Path::new("")).to_path_buf();
        Self { among_items, package: file.package.clone(), ..Self::default() }
    }

    /// Returns the folder of a config that is an item of a package, which lies on disk at `package`.
    pub fn in_package(package: &Path, file: &FileRef) -> Self {
        let folder = Self::of_item(file);
        Self { disk: package.join(&folder.among_items), first: package.into(), ..folder }
    }

    /// Returns the folder that a selector's `file` is relative to. In a package, that is the package's root.
    pub fn glob_base(&self) -> &Path {
        if self.package.is_empty() { &self.disk } else { Path::new("") }
    }

    /// Returns the folder of another config, which this one names by `path`.
    pub fn beside(&self, path: &str) -> Self {
        let inner = Path::new(path).parent().unwrap_or(Path::new(""));
        Self { disk: self.disk.join(inner), among_items: self.among_items.join(inner), ..self.clone() }
    }

    /// Returns the folder that no path may leave: `INLAY_ROOT`, or else the git work tree, or else the first config's
    /// folder.
    fn root(&self, fs: &dyn FileSystem) -> Result<PathBuf> {
        if self.is_unrestricted {
            // Every path starts with the empty one.
            return Ok(PathBuf::new());
        }
        if let Some(root) = env_var("INLAY_ROOT").filter(|root| !root.is_empty()) {
            return fs
                .canonicalize(Path::new(&root))
                .map_err(|error| cannot_read("the folder in INLAY_ROOT", &error).into());
        }
        let first = fs
            .canonicalize(&Path::new(".").join(&self.first))
            .map_err(|error| cannot_read("the config's folder", &error))?;
        Ok(first.ancestors().find(|folder| fs.exists(&folder.join(".git"))).unwrap_or(&first).to_path_buf())
    }

    /// Resolves `path` to a file or a folder on disk. It fails if the path is a URL, is missing or leaves the root.
    pub fn on_disk(&self, fs: &dyn FileSystem, path: &str) -> Result<ResolvedPath> {
        if path.contains("://") {
            return Err(Diagnostic::new(
                Code::PathOutsideRoot,
                format!("{path:?} is a URL, and nothing here uses the network"),
            )
            .hint("download it, and name the file"));
        }
        let root = self.root(fs)?;
        let joined = self.disk.join(path);
        let real = fs.canonicalize(&joined);
        let reached = real
            .as_ref()
            .cloned()
            .or_else(|_| fs.canonicalize(&Path::new(".").join(&self.disk)).map(|base| normalize(&base.join(path))));
        if reached.is_ok_and(|reached| !reached.starts_with(&root)) {
            let message = format!("the path {path:?} leaves the root, {}", root.display());
            return Err(Diagnostic::new(Code::PathOutsideRoot, message)
                .hint("move the file into the root, or set INLAY_ROOT to a folder that holds it"));
        }
        let name = normalize(&joined).display().to_string();
        let real = real.map_err(|error| {
            cannot_read(&name, &error).hint("a path starts at the config's folder, or under kpt and kustomize at the working directory; a container sees only what is mounted")
        })?;
        if !fs.is_file(&real) && !fs.is_dir(&real) {
            return Err(cannot_read(&name, &"it is not a regular file").into());
        }
        Ok(ResolvedPath::Disk { name, real })
    }
}

/// What a path in a config refers to.
#[derive(Clone, Debug)]
pub enum ResolvedPath {
    /// The roots of the items that were read from that file.
    Items(Vec<NodeId>),
    /// A file or a folder, with its name for messages and its canonical path.
    Disk { name: String, real: PathBuf },
}

impl Resources {
    /// Resolves a path from a config without reading it. Items come before the disk.
    pub fn locate(&self, folder: &ConfigFolder, path: &str) -> Result<ResolvedPath> {
        for wanted in [normalize(&folder.among_items.join(path)), normalize(Path::new(path))] {
            let named = self.in_file(&wanted.to_string_lossy()).into_iter().map(|id| self.resource(id));
            let in_package = |file: &FileRef| folder.package.is_empty() || file.package == folder.package;
            let roots: Vec<NodeId> =
                named.filter(|item| item.file.as_deref().is_some_and(in_package)).map(|item| item.root).collect();
            if !roots.is_empty() {
                return Ok(ResolvedPath::Items(roots));
            }
        }
        folder.on_disk(self.file_system(), path)
    }

    /// Returns the documents at a resolved path, and loads its file if necessary.
    pub fn documents(&mut self, path: &ResolvedPath) -> Result<Vec<NodeId>> {
        match path {
            ResolvedPath::Items(roots) => Ok(roots.clone()),
            ResolvedPath::Disk { name, real } => {
                let source = self.open(name, real)?;
                Ok(self.tree.documents(source).collect())
            }
        }
    }

    /// Loads a file that a config names, such as a patch, and returns its documents. Setters reach them too.
    pub fn support_file(&mut self, folder: &ConfigFolder, path: &str, role: Role) -> Result<Vec<NodeId>> {
        let roots = self.documents(&self.locate(folder, path)?)?;
        for &root in &roots {
            self.add_support(root, role);
        }
        self.sources.named_documents.extend(&roots);
        Ok(roots.into_iter().map(|root| self.tree.get(root, WRAPPED_LIST).unwrap_or(root)).collect())
    }
}
