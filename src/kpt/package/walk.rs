//! Finds a package's subpackages and files as kpt does: hidden folders count and `.gitignore` does
//! not, and a `.krmignore` counts only beside a Kptfile, for that package's own files.

use std::path::{Path, PathBuf};

use super::krmignore::Krmignore;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::{KPTFILE, is_kustomization_file};
use crate::system::{DirEntry, FileSystem, FileType, cannot_read};

/// One package that the walk has found.
pub(in crate::kpt) struct WalkedPackage {
    /// The package's folder, from the root package.
    pub folder: PathBuf,
    /// The package's own manifests, from `folder` and in order of their names.
    pub files: Vec<PathBuf>,
    /// How many of the packages just before this one in the list lie within it.
    pub descendants: usize,
    /// How many packages lie above this one.
    pub depth: usize,
}

/// The folders and files of a package and its subpackages. All paths but the first two start at the root package.
pub struct PackageLayout {
    /// The root package's folder, as the user wrote it.
    pub root: PathBuf,
    /// The canonical path of `root`.
    pub real_root: PathBuf,
    /// Each package, after those within it.
    pub(in crate::kpt) packages: Vec<WalkedPackage>,
    /// The symbolic links that may lead to manifests, and are not ignored.
    pub links: Vec<PathBuf>,
    /// The kustomizations that kpt does not read: those that a `.krmignore` names, and those named just `Kustomization`.
    pub kustomizations: Vec<PathBuf>,
}

impl PackageLayout {
    /// Walks the package at `root`, which must have a Kptfile.
    pub fn read(fs: &dyn FileSystem, root: &Path) -> Result<Self> {
        let real_root = fs.canonicalize(root).map_err(|error| cannot_read(&root.display().to_string(), &error))?;
        if !fs.is_file(&root.join(KPTFILE)) {
            let hint = "name the folder of a kpt package; `inlay apply` and `inlay eval` need no Kptfile";
            return Err(Diagnostic::new(Code::InvalidKptfile, format!("{} has no Kptfile", root.display())).hint(hint));
        }
        let layout =
            Self { root: root.into(), real_root, packages: Vec::new(), links: Vec::new(), kustomizations: Vec::new() };
        let mut walk = Walk { fs, layout };
        walk.package(PathBuf::new(), 0)?;
        Ok(walk.layout)
    }

    /// Whether a render reads the file with this canonical path.
    pub fn has_file(&self, real: &Path) -> bool {
        let Ok(path) = real.strip_prefix(&self.real_root) else { return false };
        self.packages.iter().any(|package| {
            path.strip_prefix(&package.folder).is_ok_and(|path| package.files.iter().any(|file| file == path))
        })
    }
}

struct Walk<'f> {
    fs: &'f dyn FileSystem,
    layout: PackageLayout,
}

impl Walk<'_> {
    fn package(&mut self, folder: PathBuf, depth: usize) -> Result<()> {
        let ignored = Krmignore::read(self.fs, &self.layout.root.join(&folder).join(".krmignore"))?;
        let before = self.layout.packages.len();
        let mut package = WalkedPackage { folder, files: Vec::new(), descendants: 0, depth };
        self.folder(&mut package, Path::new(""), Some(&ignored))?;
        package.descendants = self.layout.packages.len() - before;
        self.layout.packages.push(package);
        Ok(())
    }

    /// Walks one folder of a package. An ignored folder has no `rules`, and is searched only for subpackages.
    fn folder(&mut self, package: &mut WalkedPackage, within: &Path, rules: Option<&Krmignore>) -> Result<()> {
        let folder = self.layout.root.join(&package.folder).join(within);
        let failed = |error| cannot_read(&folder.display().to_string(), &error);
        let entries = self.fs.read_dir(&folder).map_err(failed)?;
        for DirEntry { name, file_type: kind } in entries.into_iter().filter(|entry| entry.name != ".git") {
            let path = within.join(&name);
            let location = folder.join(&name);
            let is_in_walked_folder = rules.is_some();
            let rules = rules.filter(|rules| !rules.ignores(&path, kind == FileType::Directory));
            if kind == FileType::Symlink && rules.is_some() && may_lead_to_manifests(self.fs, &location) {
                self.layout.links.push(package.folder.join(&path));
            }
            let is_read = rules.is_some() && is_manifest(&path);
            if is_in_walked_folder && !is_read && is_kustomization_file(&path) && self.fs.is_file(&location) {
                self.layout.kustomizations.push(package.folder.join(&path));
            }
            if kind == FileType::Directory && self.fs.is_file(&location.join(KPTFILE)) {
                self.package(package.folder.join(path), package.depth + 1)?;
            } else if kind == FileType::Directory {
                self.folder(package, &path, rules)?;
            } else if (path == Path::new(KPTFILE) || is_read) && (kind == FileType::File || self.fs.is_file(&location))
            {
                package.files.push(path);
            }
        }
        Ok(())
    }
}

/// Whether a link may stand for manifests. A broken link with no extension may have led to a folder, and a hidden
/// broken one is an editor's lock.
fn may_lead_to_manifests(fs: &dyn FileSystem, link: &Path) -> bool {
    if fs.exists(link) {
        return fs.is_dir(link) || is_manifest(link) || link.ends_with(KPTFILE);
    }
    let is_hidden = link.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && (is_manifest(link) || link.extension().is_none())
}

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension == *known))
}
