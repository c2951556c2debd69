//! From the paths on a command line to the files that they stand for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;
use rustc_hash::FxHashMap;

use crate::krm::{self, Diagnostic, Excludes, Manifest, Result};

#[derive(Args)]
pub(super) struct Paths {
    /// Skips the files and folders that match, as a line of a .gitignore would
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Files and folders. With none, YAML comes from stdin
    #[arg(value_name = "PATH")]
    pub given: Vec<PathBuf>,
}

pub(super) struct File {
    /// As the user would write it.
    pub name: String,
    pub real: PathBuf,
    /// The user named it, rather than a folder that holds it.
    pub is_named: bool,
}

/// Each file once, in order, and all that there is to say of the paths.
#[derive(Default)]
pub(super) struct Found {
    pub files: Vec<File>,
    /// The real paths of the folders.
    pub folders: Vec<PathBuf>,
    pub errors: Vec<Diagnostic>,
    pub notes: Vec<Diagnostic>,
    positions: FxHashMap<OsString, usize>,
}

impl Paths {
    pub fn is_stdin(&self) -> bool {
        self.given.is_empty() || self.given == [Path::new("-")]
    }

    pub fn find(&self) -> Result<Found> {
        let (excludes, mut found) = (Excludes::new(&self.exclude)?, Found::default());
        for path in self.given.iter().filter(|path| !excludes.covers(path)) {
            let outcome = if path.is_dir() { found.add_folder(path, &excludes) } else { found.add_named(path) };
            found.errors.extend(outcome.err());
        }
        if found.files.is_empty() && found.errors.is_empty() {
            return Err(Diagnostic::new("--exclude leaves none of the paths"));
        }
        Ok(found)
    }
}

impl Found {
    fn add_folder(&mut self, folder: &Path, excludes: &Excludes) -> Result<()> {
        let walked = krm::walk(folder, excludes)?;
        self.notes.extend(walked.doubt);
        if walked.manifests.is_empty() && walked.errors.is_empty() {
            return Err(Diagnostic::new(format!("{} holds no YAML or JSON files", folder.display()))
                .hint("a walk skips what git ignores, and what .krmignore or --exclude names"));
        }
        self.folders.extend(folder.canonicalize());
        self.errors.extend(walked.errors);
        self.positions.reserve(walked.manifests.len());
        self.files.reserve(walked.manifests.len());
        walked.manifests.into_iter().for_each(|manifest| self.add(manifest, false));
        Ok(())
    }

    fn add_named(&mut self, path: &Path) -> Result<()> {
        let real = path.canonicalize().map_err(|error| krm::cannot_read(&name_of(path), &error))?;
        if !real.is_file() {
            let error = krm::cannot_read(&name_of(path), &"it is not a regular file");
            return Err(error.hint("pipe it to stdin, and give no path"));
        }
        self.add(Manifest { path: path.into(), real }, true);
        Ok(())
    }

    fn add(&mut self, Manifest { path, real }: Manifest, is_named: bool) {
        let position = *self.positions.entry(real.clone().into()).or_insert(self.files.len());
        match self.files.get_mut(position) {
            Some(known) => known.is_named |= is_named,
            None => self.files.push(File { name: name_of(&path), real, is_named }),
        }
    }
}

fn name_of(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().into()
}
