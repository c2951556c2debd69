//! All contact with the operating system: files, folder walks, stdio, signals and processes.
//!
//! This layer knows nothing of YAML or Kubernetes.

mod error;
mod input;
mod orphan_reaper;
pub mod parallel;
mod path;
pub mod process;
pub mod progress;
pub mod signals;
mod stdio;
pub mod transaction;
mod walk;

pub use error::{Error, ErrorKind, Result};
pub use input::{MAX_INPUT, STDIN, cannot_read, read_file, read_if_present, read_if_small, read_stdin};
pub use orphan_reaper::OrphanReaper;
pub use path::normalize;
pub use process::{End, Limits, Outcome};
pub use stdio::{print, print_stderr, print_text};
pub use transaction::{Change, Moves, Saved};
pub use walk::{Excludes, Manifest, SkipReason, Skipped, manifests_in, walk};
