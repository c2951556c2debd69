//! Finds a package's subpackages and files as kpt does: hidden folders count and `.gitignore` does
//! not, and a `.krmignore` counts only beside a Kptfile, for that package's own files.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

use super::kptfile::KPTFILE;
use crate::krm::{Result, cannot_read};

pub(super) struct Found {
    /// From the root package.
    pub folder: PathBuf,
    /// From `folder`, in order of their names.
    pub files: Vec<PathBuf>,
    /// How many of the packages just before this one are within it.
    pub descendants: usize,
    pub depth: usize,
}

/// Each package after those within it.
pub(super) fn packages(root: &Path) -> Result<Vec<Found>> {
    let mut walk = Walk { root, found: Vec::new() };
    walk.package(PathBuf::new(), 0).map(|()| walk.found)
}

struct Walk<'r> {
    root: &'r Path,
    found: Vec<Found>,
}

impl Walk<'_> {
    fn package(&mut self, folder: PathBuf, depth: usize) -> Result<()> {
        let rules = self.root.join(&folder).join(".krmignore");
        let ignored = match rules.is_file().then(|| Gitignore::new(&rules)) {
            Some((_, Some(error))) => return Err(cannot_read(&rules.display().to_string(), &error)),
            Some((ignored, None)) => ignored,
            None => Gitignore::empty(),
        };
        let before = self.found.len();
        let mut package = Found { folder, files: Vec::new(), descendants: 0, depth };
        self.folder(&mut package, Path::new(""), Some(&ignored))?;
        package.descendants = self.found.len() - before;
        self.found.push(package);
        Ok(())
    }

    /// A folder that is ignored has no `rules`, and is searched only for subpackages.
    fn folder(&mut self, package: &mut Found, within: &Path, rules: Option<&Gitignore>) -> Result<()> {
        let folder = self.root.join(&package.folder).join(within);
        let failed = |error| cannot_read(&folder.display().to_string(), &error);
        let mut entries = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>).map_err(failed)?;
        entries.sort_by_cached_key(DirEntry::file_name);
        for entry in entries.into_iter().filter(|entry| entry.file_name() != ".git") {
            let (path, kind) = (within.join(entry.file_name()), entry.file_type().map_err(failed)?);
            let rules = rules.filter(|rules| !rules.matched(&path, kind.is_dir()).is_ignore());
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

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension == *known))
}
