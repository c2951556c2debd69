//! Checks out a remote repository into a temporary folder, or into the cache if its ref is a commit hash.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{GitUrl, redact, redact_in};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::system::process::{ToolError, git, run_tool};
use crate::system::{Disk, FileSystem, TemporaryFolder, env_var, relative_to};

/// The files of a remote repository at one ref, on the disk.
pub struct Checkout {
    /// The canonical path of the repository's root.
    pub root: PathBuf,
    /// Whether the repository is on this machine.
    pub is_local: bool,
    /// The repository without its credentials.
    name: String,
    reference: String,
    /// The folder that holds `root`, unless that is in the cache.
    _temporary: Option<TemporaryFolder>,
}

impl Checkout {
    fn new(url: &GitUrl, root: PathBuf, temporary: Option<TemporaryFolder>) -> Self {
        let name = redact(&url.repository);
        Self { root, is_local: url.is_local(), name, reference: url.reference.clone(), _temporary: temporary }
    }

    pub fn cached(url: &GitUrl) -> Option<Self> {
        Some(Self::new(url, Disk.canonicalize(&cache_path(url)?).ok()?, None))
    }

    pub(super) fn fetch(url: &GitUrl) -> Result<Self> {
        if url.reference.starts_with(['-', '+']) || url.reference.contains([':', '*', '\0']) {
            return Err(Diagnostic::new(Code::InvalidConfig, format!("the ref of {} is not a name", url.name))
                .hint("give a branch, a tag or a commit hash"));
        }
        // A cache that cannot be written to only costs the next run a fetch.
        let cache = cache_path(url).and_then(|path| Some((TemporaryFolder::within(path.parent()?).ok()?, path)));
        let (temporary, destination) = match cache {
            Some((temporary, path)) => (temporary, Some(path)),
            None => (TemporaryFolder::new()?, None),
        };
        let root = temporary.path().to_owned();
        clone_into(&root, url)?;
        // The repository's config holds the URL's credentials, which no kustomization may read and no cache may keep.
        fs::remove_dir_all(root.join(".git")).map_err(|error| {
            Diagnostic::new(Code::WriteFailed, format!("cannot clean up the clone of {}: {error}", url.name))
        })?;
        if let Some(destination) = destination {
            // The rename shows other runs all of the entry or none. It fails if one of them has made the entry first.
            let _ = fs::rename(&root, destination);
        }
        Ok(Self::cached(url).unwrap_or_else(|| Self::new(url, root, Some(temporary))))
    }

    /// Spells a path in the checkout as a URL.
    pub fn name_of(&self, path: &Path) -> String {
        let query = if self.reference.is_empty() { "" } else { "?ref=" };
        format!("{}//{}{query}{}", self.name, relative_to(path, &self.root).display(), self.reference)
    }
}

/// Returns the place of a pinned URL in the cache. The credentials are no part of it, so that they may change.
fn cache_path(url: &GitUrl) -> Option<PathBuf> {
    if !url.is_pinned() {
        return None;
    }
    let folder = |name| env_var(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")))?;
    let digest = Sha256::digest(format!("{} {}", redact(&url.repository), url.has_submodules));
    let repository: String = digest[..16].iter().map(|byte| format!("{byte:02x}")).collect();
    Some(cache.join("inlay").join("git").join(format!("{repository}-{}", url.reference.to_ascii_lowercase())))
}

fn clone_into(folder: &Path, url: &GitUrl) -> Result<()> {
    let run =
        |arguments: &[&str]| run_tool(&mut git(folder, arguments), url.timeout).map_err(|error| failure(url, &error));
    let is_sha256 = url.is_pinned() && url.reference.len() == 64;
    run(if is_sha256 { &["init", "--quiet", "--object-format=sha256"] } else { &["init", "--quiet"] })?;
    // A submodule's relative URL starts at that of `origin`.
    run(&["remote", "add", "--", "origin", &url.repository])?;
    let reference = if url.reference.is_empty() { "HEAD" } else { &url.reference };
    run(&["fetch", "--quiet", "--depth=1", "--", &url.repository, reference])?;
    run(&["checkout", "--quiet", "FETCH_HEAD", "--"])?;
    if url.has_submodules && Disk.exists(&folder.join(".gitmodules")) {
        run(&["submodule", "--quiet", "update", "--init", "--recursive"])?;
    }
    Ok(())
}

fn failure(url: &GitUrl, error: &ToolError) -> Diagnostic {
    let (what, hint) = match error {
        ToolError::NotStarted(_) => ("cannot run git to fetch", "install git"),
        ToolError::TimedOut(_) => ("git cannot fetch", "add `timeout=120` to the URL's query to allow more seconds"),
        ToolError::Failed(_) => {
            ("git cannot fetch", "check the URL and its ref, and that git can log in there without a prompt")
        }
    };
    let reason = redact_in(&error.to_string(), &url.repository);
    Diagnostic::new(Code::FetchFailed, format!("{what} {}: {reason}", url.name)).hint(hint)
}
