//! Asks the user's `git` about a repository: its commits, and the paths that differ between them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::git_objects::GitObjects;
use super::{Disk, FileSystem};
use crate::system::process::{ToolError, git, run_tool};
use crate::system::{Error, ErrorKind, Result, normalize};

/// How long one `git` command may take.
const GIT_TIME: Duration = Duration::from_secs(300);

/// A git repository with a work tree.
#[derive(Clone)]
pub struct GitRepository {
    /// The canonical path of the work tree.
    pub root: PathBuf,
    pub(super) working_directory: PathBuf,
    pub(super) objects: Arc<GitObjects>,
    pub(super) may_fetch: bool,
}

/// The hash of a commit, in hex.
#[derive(Clone, PartialEq)]
pub struct Commit(pub(super) String);

impl GitRepository {
    /// Opens the repository that holds `path`, which need not exist in the work tree.
    ///
    /// With `may_fetch`, a partial clone fetches the objects that it lacks.
    pub fn open(path: &Path, may_fetch: bool) -> Result<Self> {
        let working_directory = Disk.current_dir().map_err(unreadable)?;
        let absolute = normalize(&working_directory.join(path));
        let start = absolute.ancestors().find(|folder| Disk.is_dir(folder)).unwrap_or(&working_directory);
        // This process starts first, so that it is ready by the time the other has found the root.
        let objects = GitObjects::open(start, may_fetch).map_err(|error| not_started(&error))?;
        let root = run(start, &["rev-parse", "--show-toplevel"], |reason| {
            Error::new(ErrorKind::Revision, format!("git finds no work tree at {}: {reason}", path.display()))
                .hint("revisions are read from git, so run this in a clone, or `git init` and commit first")
        })?;
        let root = Disk.canonicalize(Path::new(&line(&root))).map_err(unreadable)?;
        Ok(Self { root, working_directory, objects: Arc::new(objects), may_fetch })
    }

    /// Returns the commit that a branch, a tag or any other revision names.
    pub fn commit(&self, revision: &str) -> Result<Commit> {
        let hash = self.objects.hash(revision).and_then(|object| self.objects.hash(&format!("{object}^{{commit}}")));
        hash.map(Commit).ok_or_else(|| {
            let unknown = Error::new(ErrorKind::Revision, format!("the repository has no commit {revision:?}"));
            if revision == "HEAD" {
                Error::new(ErrorKind::Revision, "this branch has no commit yet")
                    .hint("commit the files first, or name another revision")
            } else if self.is_shallow() {
                unknown.hint(format!("name a branch, a tag or a commit; this clone is shallow, so {DEEPEN}"))
            } else {
                unknown.hint("name a branch, a tag or a commit; one that is only on the server needs `git fetch` first")
            }
        })
    }

    /// Returns the newest commit that both revisions descend from.
    pub fn merge_base(&self, left: &str, right: &str) -> Result<Commit> {
        let (Commit(a), Commit(b)) = (self.commit(left)?, self.commit(right)?);
        let base = run(&self.root, &["merge-base", &a, &b], |_| {
            if self.is_shallow() {
                let message = format!("this clone is shallow, and lacks the merge base of {left:?} and {right:?}");
                return Error::new(ErrorKind::Revision, message).hint(DEEPEN);
            }
            Error::new(ErrorKind::Revision, format!("{left:?} and {right:?} have no merge base"))
                .hint("write `..` in place of `...` to compare the two as they are")
        })?;
        Ok(Commit(line(&base)))
    }

    /// Fails if git has lacked a file or a folder of a revision, which may have been taken for absent or broken.
    pub fn check_reads(&self) -> Result<()> {
        if !self.objects.has_failed_read() {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Read, "git lacks some files of the revisions")
            .hint("in a partial clone, pass --fetch, or let `git diff` fetch them first"))
    }

    fn is_shallow(&self) -> bool {
        let answer = run_tool(&mut git(&self.root, ["rev-parse", "--is-shallow-repository"]), GIT_TIME);
        answer.is_ok_and(|output| line(&output.stdout) == "true")
    }

    /// Returns the absolute paths that differ between two commits.
    pub fn paths_changed_between(&self, old: &Commit, new: &Commit) -> Result<Vec<PathBuf>> {
        self.diff_trees(old, new, "ADMT")
    }

    /// Lists the paths whose changes have one of these letters of `--diff-filter`.
    fn diff_trees(&self, old: &Commit, new: &Commit, kinds: &str) -> Result<Vec<PathBuf>> {
        if old == new {
            return Ok(Vec::new());
        }
        let filter = format!("--diff-filter={kinds}");
        let arguments = ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", &filter, &old.0, &new.0];
        self.list_paths(&arguments, 0)
    }

    /// Returns the absolute paths that may differ between a commit and the work tree. Untracked files are among them,
    /// and ignored ones are not.
    pub fn paths_changed_since(&self, old: &Commit) -> Result<Vec<PathBuf>> {
        let status = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=none"];
        // Each record of the status starts with two letters and a space.
        let mut paths = self.list_paths(&status, 3)?;
        match self.commit("HEAD") {
            Ok(head) => {
                paths.extend(self.diff_trees(old, &head, "D")?);
                // A file of `HEAD` that is absent, and not in the status, lies outside a sparse checkout.
                let kept = self.diff_trees(old, &head, "AMT")?;
                paths.extend(kept.into_iter().filter(|path| Disk.entry_type(path).is_ok()));
            }
            Err(_) => paths.extend(self.list_paths(&["ls-tree", "-r", "-z", "--name-only", &old.0], 0)?),
        }
        Ok(paths)
    }

    fn list_paths(&self, arguments: &[&str], prefix_length: usize) -> Result<Vec<PathBuf>> {
        let listing = run(&self.root, arguments, |reason| {
            Error::new(ErrorKind::Read, format!("git cannot list the changed files: {reason}"))
        })?;
        let names = listing.split(|&byte| byte == 0).filter_map(|record| record.get(prefix_length..));
        let path = |name| normalize(&self.root.join(&*String::from_utf8_lossy(name)));
        Ok(names.filter(|name| !name.is_empty()).map(path).collect())
    }

    /// Returns a file of a commit as a checkout would write it: with this clone's line ends, and through its filters.
    pub(super) fn checked_out(&self, commit: &Commit, path: &Path) -> Option<Vec<u8>> {
        let object = format!("{}:{}", commit.0, path.strip_prefix(&self.root).ok()?.to_str()?);
        let mut command = git(&self.root, ["cat-file", "--filters", &object]);
        run_tool(command.env("GIT_LFS_SKIP_SMUDGE", "1"), GIT_TIME).ok().map(|output| output.stdout)
    }
}

const DEEPEN: &str = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`";

/// Returns what a `git` command prints. `failure` makes the error from git's reason.
fn run(folder: &Path, arguments: &[&str], failure: impl FnOnce(String) -> Error) -> Result<Vec<u8>> {
    // Without this variable, `git status` would rewrite the index.
    match run_tool(git(folder, arguments).env("GIT_OPTIONAL_LOCKS", "0"), GIT_TIME) {
        Ok(output) => Ok(output.stdout),
        Err(ToolError::NotStarted(error)) => Err(not_started(&error)),
        Err(error) => Err(failure(error.to_string())),
    }
}

fn line(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end_matches(['\r', '\n']).into()
}

fn not_started(error: &io::Error) -> Error {
    Error::new(ErrorKind::Revision, format!("cannot run git: {error}")).hint("install git, which reads the revision")
}

pub(super) fn unreadable(error: io::Error) -> Error {
    Error::new(ErrorKind::Read, format!("cannot read the revision: {error}"))
}
