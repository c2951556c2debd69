//! The files that Flux leaves out of a git source.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};
use rustc_hash::FxHashMap;

use crate::system::FileSystem;

const FILE_NAME: &str = ".sourceignore";
const ALWAYS: &str = ".git/\n.gitignore\n.gitmodules\n.gitattributes";
/// The pictures, archives and configs of other tools that a source omits unless it has `spec.ignore`.
const DEFAULTS: &str = "*.jpg\n*.jpeg\n*.gif\n*.png\n*.wmv\n*.flv\n*.tar.gz\n*.zip\n.github/\n.circleci/\n.travis.yml\n\
    .gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n\
    .goreleaser.yml\n.sops.yaml\n.flux.yaml";

pub struct SourceIgnore {
    /// The patterns that any `.sourceignore` overrules.
    defaults: Arc<[Pattern]>,
    /// The patterns of `spec.ignore`, which overrule all others.
    overrides: Arc<[Pattern]>,
    by_folder: Mutex<FxHashMap<PathBuf, Arc<[Pattern]>>>,
}

impl SourceIgnore {
    pub fn new(spec_ignore: Option<&str>) -> Self {
        let defaults = [ALWAYS, if spec_ignore.is_some() { "" } else { DEFAULTS }].join("\n");
        Self {
            defaults: parse(defaults.as_bytes()),
            overrides: parse(spec_ignore.unwrap_or_default().as_bytes()),
            by_folder: Mutex::default(),
        }
    }

    pub fn is_ignore_file(path: &Path) -> bool {
        path.ends_with(FILE_NAME)
    }

    /// Whether the source omits a path below `root`.
    ///
    /// The last pattern that names the path or a folder above it decides. So, unlike in git, `!` can take a file back
    /// from an ignored folder, and such a folder stays if any `!` might do so.
    pub fn omits(&self, files: &dyn FileSystem, root: &Path, path: &Path, is_folder: bool) -> bool {
        let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
        let lists = std::iter::once((root, self.overrides.clone()))
            .chain(folders.map(|folder| (folder, self.patterns_in(files, folder))))
            .chain([(root, self.defaults.clone())]);
        for (folder, patterns) in lists {
            let relative = path.strip_prefix(folder).unwrap_or(path);
            for pattern in patterns.iter().rev() {
                if (is_folder && pattern.is_negative()) || matches(pattern, relative, is_folder) {
                    return !pattern.is_negative();
                }
            }
        }
        false
    }

    fn patterns_in(&self, files: &dyn FileSystem, folder: &Path) -> Arc<[Pattern]> {
        let read = || parse(&files.read_if_present(&folder.join(FILE_NAME)).ok().flatten().unwrap_or_default());
        self.by_folder.lock().unwrap_or_else(PoisonError::into_inner).entry(folder.into()).or_insert_with(read).clone()
    }
}

fn matches(pattern: &Pattern, relative: &Path, is_folder: bool) -> bool {
    let paths = relative.ancestors().map(|path| path.as_os_str().as_encoded_bytes()).filter(|path| !path.is_empty());
    paths.enumerate().any(|(levels_up, path)| {
        let name_start = memchr::memrchr(b'/', path).map(|slash| slash + 1);
        let (is_folder, mode) = (Some(is_folder || levels_up > 0), wildmatch::Mode::NO_MATCH_SLASH_LITERAL);
        pattern.matches_repo_relative_path(path.into(), name_start, is_folder, Case::Sensitive, mode)
    })
}

fn parse(text: &[u8]) -> Arc<[Pattern]> {
    gix_ignore::parse(text, false).map(|(pattern, ..)| pattern).collect()
}
