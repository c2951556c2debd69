//! The globs of `--exclude`, which are spelt as lines of a `.gitignore`.

use std::path::{Component, Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::system::{Error, ErrorKind, FileSystem, Result};

/// The compiled globs of `--exclude`. The default excludes nothing.
#[derive(Clone, Default)]
pub struct Excludes {
    globs: Option<Gitignore>,
    working_directory: PathBuf,
}

impl Excludes {
    pub fn new(fs: &dyn FileSystem, globs: &[String]) -> Result<Self> {
        if globs.is_empty() {
            return Ok(Self::default());
        }
        let failure = |error| Error::new(ErrorKind::InvalidGlob, format!("--exclude takes a glob: {error}"));
        let mut builder = GitignoreBuilder::new(".");
        for glob in globs {
            let line = match glob.strip_prefix("./") {
                Some(anchored) => format!("/{anchored}"),
                None if glob.starts_with('#') => format!("\\{glob}"),
                None => glob.clone(),
            };
            builder.add_line(None, &line).map_err(failure)?;
        }
        let working_directory = fs.current_dir().unwrap_or_default();
        Ok(Self { globs: Some(builder.build().map_err(failure)?), working_directory })
    }

    /// Whether a glob names a path that the user gave, or a folder on the way to it.
    pub fn covers(&self, fs: &dyn FileSystem, path: &Path) -> bool {
        let given = path.strip_prefix(&self.working_directory).unwrap_or(path);
        let mut ancestors = given.ancestors().take_while(|ancestor| ancestor.file_name().is_some());
        self.globs.is_some() && ancestors.any(|ancestor| self.skips(ancestor, fs.is_dir(ancestor), Path::new("")))
    }

    /// Whether a glob names an entry of a walk. A glob with a slash may start at the walked `folder`, at the working
    /// directory, or at the root.
    pub(super) fn skips(&self, path: &Path, is_folder: bool, folder: &Path) -> bool {
        let Some(globs) = &self.globs else { return false };
        let absolute = self.working_directory.join(path);
        let spellings = [path.strip_prefix(folder), absolute.strip_prefix(&self.working_directory), Ok(&absolute)];
        spellings.into_iter().flatten().any(|spelling| {
            let names = spelling.components().filter(|part| !matches!(part, Component::RootDir | Component::CurDir));
            globs.matched(names.collect::<PathBuf>(), is_folder).is_ignore()
        })
    }
}
