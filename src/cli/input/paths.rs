//! From the paths on a command line to the files that they stand for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::system::{self, Excludes, FileSystem, FileType, Manifest, Skipped};

#[derive(Args)]
pub(in crate::cli) struct Paths {
    /// Skips the files and folders that match, as a line of a .gitignore would
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Files and folders. With none, YAML comes from stdin
    #[arg(value_name = "PATH")]
    pub given: Vec<PathBuf>,
}

pub(in crate::cli) struct File {
    /// As the user would write it.
    pub name: String,
    pub real: PathBuf,
    /// The user named it, rather than a folder that holds it.
    pub is_named: bool,
    /// It can be read only once and never written, as `<(...)` is.
    pub is_pipe: bool,
}

/// A symbolic link through which a file was reached.
pub(in crate::cli) struct Link {
    /// As the user would write it.
    pub path: PathBuf,
    /// The real path of the file.
    pub target: PathBuf,
}

/// Each file once, in order, and all that there is to say of the paths.
#[derive(Default)]
pub(in crate::cli) struct Found {
    pub files: Vec<File>,
    /// The real paths of the folders.
    pub folders: Vec<PathBuf>,
    pub errors: Vec<Diagnostic>,
    pub links: Vec<Link>,
    pub skipped: Vec<Skipped>,
    positions: FxHashMap<OsString, usize>,
}

impl Paths {
    pub fn is_stdin(&self) -> bool {
        self.given.is_empty() || self.given == [Path::new("-")]
    }

    pub fn find(&self, fs: &dyn FileSystem) -> Result<Found> {
        let (excludes, mut found) = (Excludes::new(fs, &self.exclude)?, Found::default());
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

impl Found {
    fn add_folder(&mut self, fs: &dyn FileSystem, folder: &Path, excludes: &Excludes) -> Result<()> {
        let walked = system::walk(fs, folder, excludes)?;
        if walked.manifests.is_empty() && walked.errors.is_empty() {
            let hint = match walked.skipped.first() {
                Some(Skipped { path, reason, .. }) => {
                    format!("{} is {}; name it as a path to have it read", name_of(path), reason.describe())
                }
                None => "a walk skips what git ignores, and what .krmignore or --exclude names".into(),
            };
            return Err(Diagnostic::new(Code::EmptyInput, format!("{} holds no YAML or JSON files", folder.display()))
                .hint(hint));
        }
        self.skipped.extend(walked.skipped);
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
        let failure = |error| system::cannot_read(&name_of(path), &error);
        let is_pipe = fs.file_type(path).map_err(failure)? != FileType::File;
        // The link that stands for a pipe leads to no path.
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
            None => self.files.push(File { name: name_of(&path), real, is_named, is_pipe }),
        }
    }

    /// Another of the paths may bring in what one walk has skipped.
    fn forget_skipped_that_are_read(&mut self, fs: &dyn FileSystem) {
        let is_read = |real: PathBuf| {
            self.positions.contains_key(real.as_os_str())
                || (fs.is_dir(&real) && self.folders.iter().any(|folder| is_walked_from(folder, &real)))
        };
        self.skipped.retain(|skipped| !fs.canonicalize(&skipped.location).is_ok_and(is_read));
    }
}

fn is_walked_from(folder: &Path, inner: &Path) -> bool {
    inner.strip_prefix(folder).is_ok_and(|within| within.iter().all(|name| !name.as_encoded_bytes().starts_with(b".")))
}

pub(in crate::cli) fn name_of(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().into()
}
