//! Expands the paths on a command line into the files that they stand for.

use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::is_kustomization_file;
use crate::system::{self, Excludes, FileSystem, FileType, IgnoredFile, Manifest, SkipReason, Skipped};

/// The files and folders of a command, and the patterns that exclude some.
#[derive(Args)]
pub struct PathArgs {
    /// Skips the files and folders that match, as a line of a .gitignore would
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Files and folders. With none, YAML comes from stdin
    #[arg(value_name = "PATH")]
    pub given: Vec<PathBuf>,
}

/// A file that is to be read.
pub struct FoundFile {
    /// The path as the user would write it.
    pub name: String,
    /// The canonical path.
    pub real: PathBuf,
    /// Whether the user named the file itself, rather than a folder that holds it.
    pub is_named: bool,
    /// Whether the file is a pipe such as `<(...)`, which can be read only once and never written.
    pub is_pipe: bool,
    /// Whether a `.gitignore` names the file, with no repository to say if it is tracked.
    pub is_gitignored: bool,
}

/// A symbolic link through which a file was reached.
pub struct Link {
    /// The link's own path, as the user would write it.
    pub path: PathBuf,
    /// The canonical path of the file.
    pub target: PathBuf,
}

/// The files that the paths stand for, each once and in order, with the errors and the skipped paths.
#[derive(Default)]
pub struct FoundPaths {
    pub files: Vec<FoundFile>,
    /// The canonical paths of the folders on the command line.
    pub folders: Vec<PathBuf>,
    pub errors: Vec<Diagnostic>,
    pub links: Vec<Link>,
    pub skipped: Vec<Skipped>,
    /// The kustomizations in the folders that an ignore rule names.
    pub ignored_kustomizations: Vec<IgnoredFile>,
    /// The index in `files` of each canonical path.
    positions: FxHashMap<OsString, usize>,
}

impl PathArgs {
    /// Whether the manifests come from stdin.
    pub fn is_stdin(&self) -> bool {
        self.given.is_empty() || self.given == [Path::new("-")]
    }

    /// Walks the folders and resolves the named files.
    pub(super) fn find(&self, fs: &dyn FileSystem) -> Result<FoundPaths> {
        let excludes = Excludes::new(fs, &self.exclude)?;
        let mut found = FoundPaths::default();
        for path in self.given.iter().filter(|path| !excludes.covers(fs, path)) {
            let outcome =
                if fs.is_dir(path) { found.add_folder(fs, path, &excludes) } else { found.add_named(fs, path) };
            found.errors.extend(outcome.err());
        }
        found.forget_skipped_that_are_read(fs);
        if found.files.is_empty() && found.errors.is_empty() {
            return Err(Diagnostic::new(Code::InvalidArgument, "--exclude leaves none of the paths"));
        }
        Ok(found)
    }
}

impl FoundPaths {
    fn add_folder(&mut self, fs: &dyn FileSystem, folder: &Path, excludes: &Excludes) -> Result<()> {
        let walked = system::walk(fs, folder, excludes)?;
        if walked.manifests.is_empty() && walked.errors.is_empty() {
            let hint = match walked.skipped.first() {
                Some(Skipped { path, reason, .. }) => {
                    format!("{} is {}; name it as a path to have it read", display_name(path), reason.describe())
                }
                None => "a walk skips what git ignores, and what .krmignore or --exclude names".into(),
            };
            return Err(Diagnostic::new(Code::EmptyInput, format!("{} holds no YAML or JSON files", folder.display()))
                .hint(hint));
        }
        self.skipped.extend(walked.skipped);
        self.ignored_kustomizations.extend(walked.ignored.into_iter().filter(|file| is_kustomization_file(&file.path)));
        self.folders.extend(fs.canonicalize(folder));
        self.errors.extend(walked.errors.into_iter().map(Diagnostic::from));
        self.positions.reserve(walked.manifests.len());
        self.files.reserve(walked.manifests.len());
        for manifest in walked.manifests {
            self.add(manifest, false, false);
        }
        Ok(())
    }

    fn add_named(&mut self, fs: &dyn FileSystem, path: &Path) -> Result<()> {
        let failure = |error| system::cannot_read(&display_name(path), &error);
        let is_pipe = fs.file_type(path).map_err(failure)? != FileType::File;
        // A pipe has no canonical path.
        let real = if is_pipe { fs.absolute(path) } else { fs.canonicalize(path) }.map_err(failure)?;
        self.add(Manifest { path: path.into(), real, is_link: fs.is_symlink(path) }, true, is_pipe);
        Ok(())
    }

    fn add(&mut self, Manifest { path, real, is_link }: Manifest, is_named: bool, is_pipe: bool) {
        if is_link {
            self.links.push(Link { path: path.clone(), target: real.clone() });
        }
        let position = *self.positions.entry(real.clone().into()).or_insert(self.files.len());
        match self.files.get_mut(position) {
            Some(known) => known.is_named |= is_named,
            None => {
                self.files.push(FoundFile { name: display_name(&path), real, is_named, is_pipe, is_gitignored: false })
            }
        }
    }

    /// Adds the files that were skipped only because nothing says whether git tracks them.
    pub fn add_gitignored(&mut self, fs: &dyn FileSystem) {
        for Skipped { path, location, reason } in &self.skipped {
            let is_candidate =
                *reason == SkipReason::MayBeTracked && matches!(fs.entry_type(location), Ok(FileType::File));
            if is_candidate && let Entry::Vacant(position) = self.positions.entry(location.into()) {
                position.insert(self.files.len());
                let real = location.clone();
                self.files.push(FoundFile {
                    name: display_name(path),
                    real,
                    is_named: false,
                    is_pipe: false,
                    is_gitignored: true,
                });
            }
        }
    }

    /// Whether the file with this canonical path is to be read.
    pub fn contains(&self, real: &Path) -> bool {
        self.positions.contains_key(real.as_os_str())
    }

    /// Returns the folders that hold, or lie below, each kustomization which may name the files but is not among them.
    pub fn folders_of_unread_kustomizations(&self) -> impl Iterator<Item = &Path> {
        let named = self.files.iter().filter(|file| file.is_named && !file.is_pipe).map(|file| &file.real);
        let ignored = self.ignored_kustomizations.iter().map(|file| &file.location);
        let skipped = self.skipped.iter().map(|skipped| &skipped.location).filter(|path| is_kustomization_file(path));
        named.chain(ignored).chain(skipped).chain(&self.folders).filter_map(|path| path.parent())
    }

    /// Drops the paths that one walk has skipped but another path on the command line has brought in.
    fn forget_skipped_that_are_read(&mut self, fs: &dyn FileSystem) {
        let is_read = |real: PathBuf| {
            self.positions.contains_key(real.as_os_str())
                || (fs.is_dir(&real) && self.folders.iter().any(|folder| is_walked_from(folder, &real)))
        };
        self.skipped.retain(|skipped| !fs.canonicalize(&skipped.location).is_ok_and(is_read));
    }
}

/// Whether a walk of `folder` comes to the folder `inner`, which it does not through a hidden folder.
fn is_walked_from(folder: &Path, inner: &Path) -> bool {
    inner.strip_prefix(folder).is_ok_and(|within| within.iter().all(|name| !name.as_encoded_bytes().starts_with(b".")))
}

/// Returns a path as messages show it, without a leading `./`.
pub fn display_name(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().into()
}
