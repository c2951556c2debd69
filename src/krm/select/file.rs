//! A selector's `file`: a glob that is relative to the config's folder or the package's root.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use smol_str::SmolStr;

use super::typos::strip_anchors;
use crate::krm::FileRef;
use crate::system::{Disk, FileSystem, normalize};

#[derive(Debug)]
pub(super) struct FileGlob {
    pub text: Box<str>,
    /// Whether the glob was written between `^` and `$`, to say that it is no typo.
    pub is_anchored: bool,
    /// The folder that the glob starts in.
    folder: PathBuf,
    matcher: GlobSet,
    /// The names that the glob spells out. Each file that it matches has them all in its path.
    pub literal_names: Vec<SmolStr>,
    /// The working directory, where the resources' paths start.
    working_dir: PathBuf,
}

impl FileGlob {
    pub fn new(text: &str, folder: &Path) -> Result<Self, String> {
        let is_anchored = strip_anchors(text).is_some();
        let text = strip_anchors(text).unwrap_or(text);
        // The glob and the paths start at the same folder, so any file system can use the process's.
        let working_dir = Disk.current_dir().unwrap_or_default();
        let start = if text.starts_with("**") {
            "/".into()
        } else {
            globset::escape(&working_dir.join(folder).to_string_lossy())
        };
        let glob = GlobBuilder::new(&normalize(&Path::new(&start).join(text)).to_string_lossy())
            .literal_separator(true)
            .build();
        // A single glob's matcher panics where its regex is too deep or too large.
        let matcher = glob
            .and_then(|glob| GlobSet::new([glob]))
            .map_err(|error| format!("is not a glob: {}; write it as in apps/*/web.yaml or live/**", error.kind()))?;
        // Braces and classes may hold a `/`, so nothing after them is certain.
        let certain = text.find(['{', '[', '\\']).map_or(text.into(), |end| format!("{}*", &text[..end]));
        let base = if text.starts_with("**") { Path::new("") } else { folder };
        let literal_names =
            names_in(&base.join(certain)).into_iter().filter(|name| !name.contains(['*', '?'])).collect();
        Ok(Self { text: text.into(), is_anchored, folder: folder.into(), matcher, literal_names, working_dir })
    }

    /// Compiles another glob that starts in the same folder.
    pub fn with_text(&self, text: &str) -> Result<Self, String> {
        Self::new(text, &self.folder)
    }

    /// Returns the path that the glob names if it has no wildcards.
    pub fn as_path(&self) -> PathBuf {
        self.folder.join(&*self.text)
    }

    /// Returns the names of the file and of all folders above it.
    pub fn names_of(&self, file: &FileRef) -> Vec<SmolStr> {
        names_in(&self.working_dir.join(&*file.path))
    }

    /// Returns whether the glob matches the file, or a folder that holds it.
    pub fn matches(&self, file: &FileRef) -> bool {
        normalize(&self.working_dir.join(&*file.path)).ancestors().any(|path| self.matcher.is_match(path))
    }

    /// Returns whether the glob spells out this one file, with no wildcards.
    pub fn names(&self, file: &FileRef) -> bool {
        !self.text.contains(['*', '?', '[', '{'])
            && self.matcher.is_match(normalize(&self.working_dir.join(&*file.path)))
    }
}

fn names_in(path: &Path) -> Vec<SmolStr> {
    let path = normalize(path);
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    names.map(|name| name.as_os_str().to_string_lossy().into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_that_is_nested_too_deep_is_refused() {
        let glob = "{a,".repeat(300) + &"}".repeat(300);
        assert!(FileGlob::new(&glob, Path::new("")).unwrap_err().starts_with("is not a glob"));
    }
}
