//! Finds a package's subpackages and files as kpt does: hidden folders count and `.gitignore` does
//! not, and a `.krmignore` counts only beside a Kptfile, for that package's own files.

use std::path::{Path, PathBuf};

use super::krmignore::Krmignore;
use crate::diagnostic::Result;
use crate::kpt::kptfile::KPTFILE;
use crate::system::{DirEntry, FileSystem, FileType, cannot_read};

pub(in crate::kpt) struct Found {
    /// From the root package.
    pub folder: PathBuf,
    /// From `folder`, in order of their names.
    pub files: Vec<PathBuf>,
    /// How many of the packages just before this one are within it.
    pub descendants: usize,
    pub depth: usize,
}

/// Each package after those within it.
pub(in crate::kpt) fn packages(fs: &dyn FileSystem, root: &Path) -> Result<Vec<Found>> {
    let mut walk = Walk { fs, root, found: Vec::new(), extras: Extras::default() };
    walk.package(PathBuf::new(), 0).map(|()| walk.found)
}

/// The entries that kpt does not tell apart or does not read, but that matter to what is printed or
/// deleted. Paths start at the root package, and none is ignored.
#[derive(Default)]
pub struct Extras {
    /// The symbolic links that may lead to manifests.
    pub links: Vec<PathBuf>,
    /// The files that are named just `Kustomization`.
    pub kustomizations: Vec<PathBuf>,
}

pub fn extras(fs: &dyn FileSystem, root: &Path) -> Result<Extras> {
    let mut walk = Walk { fs, root, found: Vec::new(), extras: Extras::default() };
    walk.package(PathBuf::new(), 0).map(|()| walk.extras)
}

struct Walk<'r> {
    fs: &'r dyn FileSystem,
    root: &'r Path,
    found: Vec<Found>,
    extras: Extras,
}

impl Walk<'_> {
    fn package(&mut self, folder: PathBuf, depth: usize) -> Result<()> {
        let ignored = Krmignore::read(self.fs, &self.root.join(&folder).join(".krmignore"))?;
        let before = self.found.len();
        let mut package = Found { folder, files: Vec::new(), descendants: 0, depth };
        self.folder(&mut package, Path::new(""), Some(&ignored))?;
        package.descendants = self.found.len() - before;
        self.found.push(package);
        Ok(())
    }

    /// A folder that is ignored has no `rules`, and is searched only for subpackages.
    fn folder(&mut self, package: &mut Found, within: &Path, rules: Option<&Krmignore>) -> Result<()> {
        let folder = self.root.join(&package.folder).join(within);
        let failed = |error| cannot_read(&folder.display().to_string(), &error);
        let entries = self.fs.read_dir(&folder).map_err(failed)?;
        for DirEntry { name, file_type: kind } in entries.into_iter().filter(|entry| entry.name != ".git") {
            let (path, location) = (within.join(&name), folder.join(&name));
            let rules = rules.filter(|rules| !rules.ignores(&path, kind == FileType::Directory));
            if kind == FileType::Symlink && rules.is_some() && may_lead_to_manifests(self.fs, &location) {
                self.extras.links.push(package.folder.join(&path));
            }
            if rules.is_some() && path.ends_with("Kustomization") && self.fs.is_file(&location) {
                self.extras.kustomizations.push(package.folder.join(&path));
            }
            if kind == FileType::Directory && self.fs.is_file(&location.join(KPTFILE)) {
                self.package(package.folder.join(path), package.depth + 1)?;
            } else if kind == FileType::Directory {
                self.folder(package, &path, rules)?;
            } else if (path == Path::new(KPTFILE) || (rules.is_some() && is_manifest(&path)))
                && (kind == FileType::File || self.fs.is_file(&location))
            {
                package.files.push(path);
            }
        }
        Ok(())
    }
}

/// A broken link with no extension may have been a folder's. A hidden one is an editor's lock.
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
