//! Finds a package's subpackages and files as kpt does: hidden folders count and `.gitignore` does
//! not, and a `.krmignore` counts only beside a Kptfile, for that package's own files.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use super::krmignore::Krmignore;
use crate::diagnostic::Result;
use crate::kpt::kptfile::KPTFILE;
use crate::system::cannot_read;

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
pub(in crate::kpt) fn packages(root: &Path) -> Result<Vec<Found>> {
    let mut walk = Walk { root, found: Vec::new(), extras: Extras::default() };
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

pub fn extras(root: &Path) -> Result<Extras> {
    let mut walk = Walk { root, found: Vec::new(), extras: Extras::default() };
    walk.package(PathBuf::new(), 0).map(|()| walk.extras)
}

struct Walk<'r> {
    root: &'r Path,
    found: Vec<Found>,
    extras: Extras,
}

impl Walk<'_> {
    fn package(&mut self, folder: PathBuf, depth: usize) -> Result<()> {
        let ignored = Krmignore::read(&self.root.join(&folder).join(".krmignore"))?;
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
        let mut entries = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>).map_err(failed)?;
        entries.sort_by_cached_key(DirEntry::file_name);
        for entry in entries.into_iter().filter(|entry| entry.file_name() != ".git") {
            let (path, kind) = (within.join(entry.file_name()), entry.file_type().map_err(failed)?);
            let rules = rules.filter(|rules| !rules.ignores(&path, kind.is_dir()));
            if kind.is_symlink() && rules.is_some() && may_lead_to_manifests(&entry.path()) {
                self.extras.links.push(package.folder.join(&path));
            }
            if rules.is_some() && path.ends_with("Kustomization") && entry.path().is_file() {
                self.extras.kustomizations.push(package.folder.join(&path));
            }
            if kind.is_dir() && entry.path().join(KPTFILE).is_file() {
                self.package(package.folder.join(path), package.depth + 1)?;
            } else if kind.is_dir() {
                self.folder(package, &path, rules)?;
            } else if (path == Path::new(KPTFILE) || (rules.is_some() && is_manifest(&path)))
                && (kind.is_file() || entry.path().is_file())
            {
                package.files.push(path);
            }
        }
        Ok(())
    }
}

/// A broken link with no extension may have been a folder's. A hidden one is an editor's lock.
fn may_lead_to_manifests(link: &Path) -> bool {
    if link.exists() {
        return link.is_dir() || is_manifest(link) || link.ends_with(KPTFILE);
    }
    let is_hidden = link.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && (is_manifest(link) || link.extension().is_none())
}

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension == *known))
}
