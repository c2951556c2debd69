//! Decides which files git ignores. It reads the repository's files itself, so no `git` need be installed.

mod config;
mod index;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};

use crate::system::{FileSystem, Result, cannot_read};
use config::Config;
use index::Index;

/// The folders in which a repository keeps its own files.
struct Repository {
    /// This folder holds `HEAD` and the index.
    git_dir: PathBuf,
    /// Linked work trees share this folder, which holds the config and `info/exclude`.
    common_dir: PathBuf,
}

impl Repository {
    /// Finds the repository of the work tree at `top`. Returns none if `.git` leads to none, as in a copy that left
    /// its contents out.
    fn at(fs: &dyn FileSystem, top: &Path) -> Option<Self> {
        let line_of = |file: &Path| String::from_utf8(fs.read_if_present(file).ok()??).ok();
        let git_dir = match line_of(&top.join(".git")) {
            Some(line) => top.join(line.strip_prefix("gitdir: ")?.trim_end()),
            None => top.join(".git"),
        };
        let common_dir = git_dir.join(line_of(&git_dir.join("commondir")).unwrap_or_default().trim_end());
        fs.is_file(&git_dir.join("HEAD")).then_some(Self { git_dir, common_dir })
    }
}

/// The patterns of one ignore file.
struct PatternList {
    /// The length of the file's folder, with its slash, in a path from the top of the work tree.
    prefix_length: usize,
    patterns: Vec<Pattern>,
}

/// A git work tree, or a folder outside one whose `.gitignore` files apply.
pub(super) struct WorkTree<'f> {
    fs: &'f dyn FileSystem,
    top: PathBuf,
    repository: Option<Repository>,
    config: Config,
    /// The ignore files that apply in the current folder, weakest first.
    lists: Vec<PatternList>,
    index: OnceCell<Result<Index>>,
}

/// Whether the folder is the top of a work tree.
pub(super) fn is_top(fs: &dyn FileSystem, folder: &Path) -> bool {
    fs.exists(&folder.join(".git"))
}

/// Returns the URL of each remote of the work tree at `top`.
pub fn remote_urls(fs: &dyn FileSystem, top: &Path) -> Vec<String> {
    Repository::at(fs, top).map(|repository| Config::read(fs, &repository).remote_urls).unwrap_or_default()
}

/// Whether git keeps the file at a canonical path out of its repository.
pub fn is_git_ignored(fs: &dyn FileSystem, real: &Path) -> Result<bool> {
    let Some(top) = real.ancestors().find(|folder| is_top(fs, folder)) else { return Ok(false) };
    let mut work_tree = WorkTree::open(fs, top);
    let mut path = top.to_path_buf();
    for name in real.strip_prefix(top).unwrap_or(real) {
        work_tree.enter(&path);
        path.push(name);
        if work_tree.matches(&path, path != real) {
            return Ok(work_tree.tracks(real)? == Some(false));
        }
    }
    Ok(false)
}

impl<'f> WorkTree<'f> {
    /// Opens the work tree at `top`. That path is canonical, as are the paths that the other methods take.
    pub fn open(fs: &'f dyn FileSystem, top: &Path) -> Self {
        let repository = Repository::at(fs, top);
        let config = repository.as_ref().map(|repository| Config::read(fs, repository)).unwrap_or_default();
        let mut lists = Vec::new();
        if let Some(repository) = &repository {
            let files = [
                config.excludes_file.as_ref().map(|file| top.join(file)),
                Some(repository.common_dir.join("info/exclude")),
            ];
            for file in files.into_iter().flatten() {
                // git goes on without an ignore file that it cannot read.
                let text = fs.read_if_present(&file).ok().flatten().unwrap_or_default();
                lists.push(PatternList { prefix_length: 0, patterns: parse(&text) });
            }
        }
        Self { fs, top: top.into(), repository, config, lists, index: OnceCell::new() }
    }

    /// Applies a folder's `.gitignore` until the matching [`Self::leave`].
    pub fn enter(&mut self, folder: &Path) {
        let file = folder.join(".gitignore");
        // git does not follow a `.gitignore` that is a link.
        let text =
            self.fs.read_if_present(&file).ok().flatten().filter(|_| !self.fs.is_symlink(&file)).unwrap_or_default();
        let prefix_length = if folder == self.top { 0 } else { self.relative(folder).len() + 1 };
        self.lists.push(PatternList { prefix_length, patterns: parse(&text) });
    }

    pub fn leave(&mut self) {
        self.lists.pop();
    }

    /// Whether the ignore rules name an entry of the current folder. They do not apply to a tracked file.
    pub fn matches(&self, path: &Path, is_folder: bool) -> bool {
        if self.lists.iter().all(|list| list.patterns.is_empty()) {
            return false;
        }
        let (path, case) = (self.relative(path), if self.config.ignores_case { Case::Fold } else { Case::Sensitive });
        for list in self.lists.iter().rev() {
            let path = path.get(list.prefix_length..).unwrap_or_default();
            let name_start = memchr::memrchr(b'/', path).map(|slash| slash + 1);
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            for pattern in list.patterns.iter().rev() {
                if pattern.matches_repo_relative_path(path.into(), name_start, Some(is_folder), case, mode) {
                    return !pattern.is_negative();
                }
            }
        }
        false
    }

    /// Whether git tracks the path or anything below it. With no repository, that is unknown.
    pub fn tracks(&self, path: &Path) -> Result<Option<bool>> {
        let Some(Repository { git_dir, .. }) = &self.repository else { return Ok(None) };
        let read = || {
            Index::read(self.fs, git_dir, &self.config).map_err(|error| {
                cannot_read(&format!("git's index in {}", git_dir.display()), &error)
                    .hint("it says which ignored files are tracked; repair it, or name the files as paths")
            })
        };
        let index = self.index.get_or_init(read).as_ref().map_err(Clone::clone)?;
        Ok(Some(index.tracks(self.relative(path))))
    }

    /// Spells a path as git does: from the top, with slashes.
    fn relative(&self, path: &Path) -> Vec<u8> {
        let names = path.strip_prefix(&self.top).unwrap_or(path).iter().map(|name| name.as_encoded_bytes());
        names.collect::<Vec<_>>().join(&b'/')
    }
}

fn parse(text: &[u8]) -> Vec<Pattern> {
    gix_ignore::parse(text, false).map(|(pattern, ..)| pattern).collect()
}
