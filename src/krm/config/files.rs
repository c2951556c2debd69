//! What a `path:` in a config names: an item's file, or else a file on disk within the root.

use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::{FileRef, Resources, Role};
use crate::system::{FileSystem, cannot_read, env_var, normalize};
use crate::yaml::NodeId;

/// kpt wraps a file that is a top-level list in a mapping with this key.
const WRAPPED_LIST: &str = "bareSeqNodeWrappingKey";

/// Where a config's relative paths start.
#[derive(Clone, Debug, Default)]
pub struct ConfigFolder {
    /// Empty for the working directory.
    disk: PathBuf,
    /// The folder of the first config, from which the root is found.
    first: PathBuf,
    /// The same among the items' files, and the package that those are in.
    among_items: PathBuf,
    resources: SmolStr,
}

impl ConfigFolder {
    pub fn of_file(path: &Path) -> Self {
        let disk = path.parent().unwrap_or(Path::new("")).to_path_buf();
        Self { first: disk.clone(), disk, ..Self::default() }
    }

    pub(in crate::krm) fn of_item(file: &FileRef) -> Self {
        let among_items = Path::new(file.path.as_str()).parent().unwrap_or(Path::new("")).to_path_buf();
        Self { among_items, resources: file.package.clone(), ..Self::default() }
    }

    /// For a config that is an item, and whose package is on disk too.
    pub fn in_package(resources: &Path, file: &FileRef) -> Self {
        let folder = Self::of_item(file);
        Self { disk: resources.join(&folder.among_items), first: resources.into(), ..folder }
    }

    /// Where a selector's `file` starts. The files of a package's items are named from its root.
    pub fn glob_base(&self) -> &Path {
        if self.resources.is_empty() { &self.disk } else { Path::new("") }
    }

    /// The folder of a config that this one names.
    pub fn beside(&self, path: &str) -> Self {
        let inner = Path::new(path).parent().unwrap_or(Path::new(""));
        Self { disk: self.disk.join(inner), among_items: self.among_items.join(inner), ..self.clone() }
    }

    fn root(&self, fs: &dyn FileSystem) -> Result<PathBuf> {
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

    /// The file or folder that `path` names on disk.
    pub fn on_disk(&self, fs: &dyn FileSystem, path: &str) -> Result<ResolvedPath> {
        if path.contains("://") {
            return Err(Diagnostic::new(
                Code::PathOutsideRoot,
                format!("{path:?} is a URL, and nothing here uses the network"),
            )
            .hint("download it, and name the file"));
        }
        let (root, joined) = (self.root(fs)?, self.disk.join(path));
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

#[derive(Clone, Debug)]
pub enum ResolvedPath {
    Items(Vec<NodeId>),
    Disk { name: String, real: PathBuf },
}

impl Resources {
    /// Checks that `path` names something, without reading it.
    pub fn locate(&self, folder: &ConfigFolder, path: &str) -> Result<ResolvedPath> {
        for wanted in [normalize(&folder.among_items.join(path)), normalize(Path::new(path))] {
            let named = self.in_file(&wanted.to_string_lossy()).into_iter().map(|id| self.resource(id));
            let in_package = |file: &FileRef| folder.resources.is_empty() || file.package == folder.resources;
            let roots: Vec<NodeId> =
                named.filter(|item| item.file.as_deref().is_some_and(in_package)).map(|item| item.root).collect();
            if !roots.is_empty() {
                return Ok(ResolvedPath::Items(roots));
            }
        }
        folder.on_disk(self.file_system(), path)
    }

    pub fn documents(&mut self, location: &ResolvedPath) -> Result<Vec<NodeId>> {
        match location {
            ResolvedPath::Items(roots) => Ok(roots.clone()),
            ResolvedPath::Disk { name, real } => {
                let source = self.open(name, real)?;
                Ok(self.tree.documents(source).collect())
            }
        }
    }

    /// The documents of a file that is part of a config. Setters reach them like any others.
    pub fn support_file(&mut self, folder: &ConfigFolder, path: &str, role: Role) -> Result<Vec<NodeId>> {
        let roots = self.documents(&self.locate(folder, path)?)?;
        roots.iter().for_each(|&root| self.add_support(root, role));
        self.sources.named_documents.extend(&roots);
        Ok(roots.into_iter().map(|root| self.tree.get(root, WRAPPED_LIST).unwrap_or(root)).collect())
    }
}
