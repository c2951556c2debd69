//! A selector's `file`: a glob, from the config's folder or the package's root.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use crate::krm::FileRef;
use crate::krm::files::tidy;

#[derive(Debug)]
pub(super) struct FileGlob {
    pub text: Box<str>,
    matcher: GlobSet,
    /// The working directory, where the resources' paths start.
    here: PathBuf,
}

impl FileGlob {
    pub fn new(text: &str, folder: &Path) -> Result<Self, String> {
        let here = std::env::current_dir().unwrap_or_default();
        let start =
            if text.starts_with("**") { "/".into() } else { globset::escape(&here.join(folder).to_string_lossy()) };
        let glob =
            GlobBuilder::new(&tidy(&Path::new(&start).join(text)).to_string_lossy()).literal_separator(true).build();
        // A single glob's matcher panics where its regex is too deep or too large.
        let matcher = glob
            .and_then(|glob| GlobSet::new([glob]))
            .map_err(|error| format!("is not a glob: {}; write it as in apps/*/web.yaml or live/**", error.kind()))?;
        Ok(Self { text: text.into(), matcher, here })
    }

    /// A glob that matches a folder matches all in it.
    pub fn matches(&self, file: &FileRef) -> bool {
        tidy(&self.here.join(&*file.path)).ancestors().any(|path| self.matcher.is_match(path))
    }

    /// Whether it spells out this one file.
    pub fn names(&self, file: &FileRef) -> bool {
        !self.text.contains(['*', '?', '[', '{']) && self.matcher.is_match(tidy(&self.here.join(&*file.path)))
    }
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
