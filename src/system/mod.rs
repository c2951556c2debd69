//! The contact with the operating system: files, folder walks, the environment, stdio, signals and processes.
//!
//! This layer knows nothing of YAML or Kubernetes, apart from the names of manifests.

mod error;
mod file_system;
mod input;
pub mod parallel;
mod path;
pub mod process;
pub mod progress;
pub mod signals;
mod stdio;
mod temporary;
pub mod transaction;
mod walk;

pub use error::{Error, ErrorKind, Result};
#[cfg(any(test, fuzzing))]
pub use file_system::MemoryFileSystem;
pub use file_system::{Commit, DirEntry, Disk, EditedFiles, FileSystem, FileType, GitRepository, Revision, Snapshots};
pub use input::{MAX_INPUT, STDIN, cannot_read, read_stdin};
pub use path::{normalize, relative_to};
pub use stdio::{escape_controls, is_disruptive, print, print_stderr, print_text, stdout_takes_colour};
pub use temporary::TemporaryFolder;
pub use transaction::{CommittedChanges, FileChange, Moves};
pub use walk::{
    Excludes, IgnoreRule, IgnoredFile, Manifest, SkipReason, Skipped, Walked, hidden_folders, is_git_ignored,
    is_manifest, manifests_in, remote_urls, walk,
};

/// Returns an environment variable, which may be empty. No other function reads the environment.
#[allow(clippy::disallowed_methods)]
pub fn env_var(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name)
}
