//! Finds the YAML and JSON files in a folder.

mod excludes;
mod git;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::system::{DirEntry, Error, ErrorKind, FileSystem, FileType, Result, cannot_read, normalize};
use git::WorkTree;

pub use excludes::Excludes;
pub use git::{is_git_ignored, remote_urls};

/// A YAML or JSON file that a walk has found.
pub struct Manifest {
    /// The path, which starts with the walked folder as it was given.
    pub path: PathBuf,
    /// The canonical path.
    pub real: PathBuf,
    /// Whether `path` itself is a symbolic link.
    pub is_link: bool,
}

/// A path that may hold resources and was not read, although the user did not ask for that.
pub struct Skipped {
    /// The path, which starts with the walked folder as it was given.
    pub path: PathBuf,
    /// The absolute path of the entry itself, even if it is a link.
    pub location: PathBuf,
    pub reason: SkipReason,
}

/// Why a walk has skipped a path.
#[derive(Clone, Copy, PartialEq)]
pub enum SkipReason {
    OutsideLink,
    FolderLink,
    BrokenLink,
    ChartTemplate,
    /// A `.gitignore` names the file, and there is no repository to say whether it is tracked.
    MayBeTracked,
}

impl SkipReason {
    pub fn describe(self) -> &'static str {
        match self {
            Self::OutsideLink => "a link that leaves the folder",
            Self::FolderLink => "a link to a folder",
            Self::BrokenLink => "a link to nothing",
            Self::ChartTemplate => "a template of a Helm chart",
            Self::MayBeTracked => "named by a .gitignore, with no git repository to say whether it is tracked",
        }
    }
}

/// A manifest in a walked folder that an ignore rule names.
pub struct IgnoredFile {
    /// The path, which starts with the walked folder as it was given.
    pub path: PathBuf,
    /// The absolute path of the entry itself, even if it is a link.
    pub location: PathBuf,
    pub rule: IgnoreRule,
}

/// The kind of rule that keeps a file from being read.
#[derive(Clone, Copy, PartialEq)]
pub enum IgnoreRule {
    Exclude,
    Krmignore,
    Git,
}

/// The result of a [`walk`].
#[derive(Default)]
pub struct Walked {
    /// The files to read, in order of their paths.
    pub manifests: Vec<Manifest>,
    pub skipped: Vec<Skipped>,
    pub ignored: Vec<IgnoredFile>,
    /// The absolute paths of the hidden and the ignored folders, which the walk has not entered.
    pub unvisited: Vec<PathBuf>,
    /// An error for each folder that cannot be read.
    pub errors: Vec<Error>,
}

/// Returns the paths that [`walk`] finds, for a caller that must have them all. A skipped path is an error.
pub fn manifests_in(fs: &dyn FileSystem, folder: &Path) -> Result<Vec<PathBuf>> {
    let Walked { manifests, skipped, errors, .. } = walk(fs, folder, &Excludes::default())?;
    if let Some(error) = errors.into_iter().next() {
        return Err(error);
    }
    if let Some(Skipped { path, reason, .. }) = skipped.first() {
        let message = format!("{} would be left out, as it is {}", path.display(), reason.describe());
        return Err(Error::new(ErrorKind::Read, message)
            .hint("name it in a .krmignore file; to have it read too, also give it an entry of its own"));
    }
    Ok(manifests.into_iter().map(|file| file.path).collect())
}

/// Finds the manifests in and below a folder. It skips what git ignores, what `.krmignore` or `excludes` names, and
/// hidden folders. It follows a link only to a file within `folder`.
pub fn walk(fs: &dyn FileSystem, folder: &Path, excludes: &Excludes) -> Result<Walked> {
    let real = fs.canonicalize(folder).map_err(|error| cannot_read(&folder.display().to_string(), &error))?;
    let mut walker =
        Walker { fs, root: folder, real_root: &real, excludes, krmignores: Vec::new(), walked: Walked::default() };
    let top = real.ancestors().find(|folder| git::is_top(fs, folder));
    let mut work_tree = WorkTree::open(fs, top.unwrap_or(&real));
    // Outside a work tree, only the ignore files within the folder count.
    if let Some(top) = top {
        for parent in real.ancestors().skip(1).collect::<Vec<_>>().into_iter().rev() {
            walker.read_krmignore(parent, parent)?;
            if parent.starts_with(top) {
                work_tree.enter(parent);
            }
        }
    }
    walker.folder(folder, &real, &mut work_tree, Inherited::default())?;
    Ok(walker.walked)
}

struct Walker<'w> {
    fs: &'w dyn FileSystem,
    root: &'w Path,
    real_root: &'w Path,
    excludes: &'w Excludes,
    /// The `.krmignore` files that apply in the current folder, outermost first, each with its own folder.
    krmignores: Vec<(PathBuf, Gitignore)>,
    walked: Walked,
}

/// The state that an entry inherits from the folders above it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    /// Whether git ignores the entry unless it is tracked.
    is_ignored: bool,
    /// The reason, if any, why files here are listed as skipped and not read.
    skip: Option<SkipReason>,
}

impl<'w> Walker<'w> {
    fn folder(&mut self, path: &Path, real: &Path, work_tree: &mut WorkTree<'w>, inherited: Inherited) -> Result<()> {
        let entries = match self.fs.read_dir(real) {
            Ok(entries) => entries,
            Err(_) if inherited.skip.is_some() => return Ok(()),
            Err(error) => {
                let error = cannot_read(&path.display().to_string(), &error.kind());
                self.walked.errors.push(error.hint("skip it with --exclude or a .krmignore"));
                return Ok(());
            }
        };
        let has = |wanted: &str| entries.iter().any(|entry| entry.name == wanted);
        // A submodule, or any other repository, has its own rules and its own index.
        let mut inner = (real != self.real_root && has(".git")).then(|| WorkTree::open(self.fs, real));
        let inherited = Inherited { is_ignored: inherited.is_ignored && inner.is_none(), ..inherited };
        let work_tree = inner.as_mut().unwrap_or(work_tree);
        let has_gitignore = has(".gitignore");
        let is_chart = has("Chart.yaml");
        let outer_krmignores = self.krmignores.len();
        if has_gitignore {
            work_tree.enter(real);
        }
        if has(".krmignore") {
            self.read_krmignore(path, real)?;
        }
        for &DirEntry { ref name, file_type: kind } in &entries {
            let may_be_folder = !is_hidden(name) && (kind == FileType::Directory || kind == FileType::Symlink);
            if may_be_folder || (kind != FileType::Directory && is_manifest(name)) {
                let chart = (is_chart && name == "templates").then_some(SkipReason::ChartTemplate);
                let inherited = Inherited { skip: inherited.skip.or(chart), ..inherited };
                self.entry(path.join(name), real.join(name), kind, work_tree, inherited)?;
            } else if kind == FileType::Directory && name != ".git" {
                self.walked.unvisited.push(real.join(name));
            }
        }
        self.krmignores.truncate(outer_krmignores);
        if has_gitignore {
            work_tree.leave();
        }
        Ok(())
    }

    fn entry(
        &mut self,
        path: PathBuf,
        location: PathBuf,
        kind: FileType,
        work_tree: &mut WorkTree<'w>,
        mut inherited: Inherited,
    ) -> Result<()> {
        // A pattern for folders may name a link to one, except in git's rules.
        let is_folder = kind == FileType::Directory || (kind == FileType::Symlink && self.fs.is_dir(&location));
        let krmignore = self.krmignore_match(&location, is_folder);
        let is_excluded = self.excludes.skips(&path, is_folder, self.root);
        if is_excluded || krmignore.is_ignore() {
            let rule = if is_excluded { IgnoreRule::Exclude } else { IgnoreRule::Krmignore };
            self.ignore(IgnoredFile { path, location, rule }, is_folder);
            return Ok(());
        }
        // A `!` line in a `.krmignore` takes back what git ignores.
        inherited.is_ignored = !krmignore.is_whitelist()
            && (inherited.is_ignored || work_tree.matches(&location, kind == FileType::Directory));
        if inherited.is_ignored {
            match work_tree.tracks(&location)? {
                Some(true) => {}
                Some(false) => {
                    self.ignore(IgnoredFile { path, location, rule: IgnoreRule::Git }, is_folder);
                    return Ok(());
                }
                None => inherited.skip = inherited.skip.or(Some(SkipReason::MayBeTracked)),
            }
        }
        if kind == FileType::Directory {
            return self.folder(&path, &location, work_tree, inherited);
        }
        if kind == FileType::Symlink {
            self.link(path, location, inherited.skip);
        } else if let Some(reason) = inherited.skip {
            self.walked.skipped.push(Skipped { path, location, reason });
        } else if kind == FileType::File {
            self.walked.manifests.push(Manifest { path, real: location, is_link: false });
        }
        Ok(())
    }

    fn ignore(&mut self, entry: IgnoredFile, is_folder: bool) {
        if is_folder {
            self.walked.unvisited.push(entry.location);
        } else if entry.location.file_name().is_some_and(is_manifest) {
            self.walked.ignored.push(entry);
        }
    }

    /// Records a symbolic link as a manifest or as skipped, unless it cannot stand for any.
    fn link(&mut self, path: PathBuf, location: PathBuf, skip: Option<SkipReason>) {
        let name = location.file_name().unwrap_or_default();
        let reason = match self.fs.canonicalize(&location) {
            Ok(target) if self.fs.is_dir(&target) => match target.strip_prefix(self.real_root) {
                Ok(within) if within.iter().any(is_hidden) => SkipReason::FolderLink,
                // The walk comes to this folder by its own name.
                Ok(_) => return,
                Err(_) => SkipReason::OutsideLink,
            },
            Ok(target) if !is_manifest(name) || !self.fs.is_file(&target) => return,
            Ok(target) if !target.starts_with(self.real_root) => SkipReason::OutsideLink,
            Ok(real) => match skip {
                Some(reason) => reason,
                None => return self.walked.manifests.push(Manifest { path, real, is_link: true }),
            },
            // An editor's lock, such as `.#a.yaml`, is a hidden link to nothing.
            Err(_) if is_hidden(name) => return,
            // A name with no extension may have been a folder's.
            Err(_) if is_manifest(name) || location.extension().is_none() => SkipReason::BrokenLink,
            Err(_) => return,
        };
        self.walked.skipped.push(Skipped { path, location, reason: skip.unwrap_or(reason) });
    }

    fn read_krmignore(&mut self, path: &Path, real: &Path) -> Result<()> {
        let failure =
            |why: &dyn std::fmt::Display| cannot_read(&normalize(&path.join(".krmignore")).display().to_string(), why);
        let Some(bytes) = self.fs.read_if_present(&real.join(".krmignore")).map_err(|error| failure(&error))? else {
            return Ok(());
        };
        let mut builder = GitignoreBuilder::new(".");
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            builder.add_line(None, line).map_err(|error| failure(&error))?;
        }
        self.krmignores.push((real.into(), builder.build().map_err(|error| failure(&error))?));
        Ok(())
    }

    /// Returns the verdict of the innermost `.krmignore` that has a line for the path.
    fn krmignore_match(&self, location: &Path, is_folder: bool) -> Match<()> {
        for (folder, rules) in self.krmignores.iter().rev() {
            let found = rules.matched(location.strip_prefix(folder).unwrap_or(location), is_folder);
            if !found.is_none() {
                return found.map(drop);
            }
        }
        Match::None
    }
}

/// Iterates over the folders on the way from `path` up to `root` that a walk of `root` passes over for their names.
pub fn hidden_folders<'p>(root: &Path, path: &'p Path) -> impl Iterator<Item = &'p Path> {
    let below = path.ancestors().take_while(move |folder| folder.starts_with(root) && *folder != root);
    below.filter(|folder| folder.file_name().is_some_and(is_hidden))
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

pub fn is_manifest(name: &OsStr) -> bool {
    let is_yaml = |extension: &OsStr| ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    Path::new(name).extension().is_some_and(is_yaml) || name == "Kptfile" || name == "Kustomization"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::MemoryFileSystem;

    #[test]
    fn a_walk_honours_ignore_files_and_names_the_links_that_it_skips() {
        let files = [
            (".git/HEAD", ""),
            (".gitignore", "built/"),
            ("d/.krmignore", "old.yaml"),
            ("d/.hidden/a.yaml", ""),
            ("d/a.yaml", ""),
            ("d/built/a.yaml", ""),
            ("d/notes.txt", ""),
            ("d/old.yaml", ""),
            ("d/sub/b.json", ""),
            ("outside.yaml", ""),
        ];
        let fs = MemoryFileSystem::new(files).with_link("d/link.yaml", "../outside.yaml");
        let walked = walk(&fs, Path::new("d"), &Excludes::default()).unwrap();
        let paths: Vec<_> = walked.manifests.iter().map(|manifest| &manifest.path).collect();
        assert_eq!(paths, [Path::new("d/a.yaml"), Path::new("d/sub/b.json")]);
        let skipped: Vec<_> =
            walked.skipped.iter().map(|skipped| (&*skipped.path, skipped.reason.describe())).collect();
        assert_eq!(skipped, [(Path::new("d/link.yaml"), "a link that leaves the folder")]);
    }
}
