//! Keeps two runs from committing to the same files at once, with advisory locks on folders.
//!
//! A run locks the deepest folder that holds all its files exclusively, and each folder above that shared.
//! Two runs that share a file then conflict, whatever paths they were given. No lock file is made, and
//! the number of open files does not grow with the number of folders.

use std::fs::{File, TryLockError};
use std::io::{self, Result};
use std::path::Path;
use std::time::{Duration, Instant};

use super::ensure;
use crate::system::signals;

/// How long to wait for a lock. One that is held for longer is not another run's, and may belong to a `flock` that
/// waits for this run.
pub(super) const TIMEOUT: Duration = Duration::from_secs(30);
const RETRY_AFTER: Duration = Duration::from_millis(2);

/// The locks on the folders of a transaction. Dropping it releases them.
pub(super) struct Lock {
    _folders: Vec<File>,
}

impl Lock {
    /// Locks the folders above `files`, which are canonical paths.
    pub fn acquire(files: &[&Path], timeout: Duration) -> Result<Self> {
        let mut common = files.first().and_then(|file| file.parent()).unwrap_or(Path::new(""));
        for file in files {
            common = common.ancestors().find(|folder| file.starts_with(folder)).unwrap_or(common);
        }
        let deadline = Instant::now() + timeout;
        let mut folders = Vec::new();
        // Every run locks from the top down, so no two can wait for each other.
        for path in common.ancestors().collect::<Vec<_>>().into_iter().rev() {
            // A folder that cannot be opened or locked is passed over, since its files may still be writable.
            let Ok(folder) = File::open(path) else { continue };
            let try_lock = if path == common { File::try_lock } else { File::try_lock_shared };
            while let Err(TryLockError::WouldBlock) = try_lock(&folder) {
                ensure(!signals::is_pending(), "interrupted")?;
                if Instant::now() >= deadline {
                    return Err(io::Error::other(format!(
                        "another process keeps the folder {} locked; if inlay runs under `flock`, have that lock a file",
                        path.display()
                    )));
                }
                std::thread::sleep(RETRY_AFTER);
            }
            folders.push(folder);
        }
        Ok(Self { _folders: folders })
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn runs_that_may_share_a_file_exclude_each_other() {
        let root = tempfile::tempdir().unwrap();
        for folder in ["a/deep", "b"] {
            std::fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        let lock = |names: &str, timeout| {
            let paths: Vec<_> = names.split(' ').map(|name| root.path().join(name)).collect();
            Lock::acquire(&paths.iter().map(|path| path.as_path()).collect::<Vec<_>>(), timeout)
        };
        for (first, second, conflicts) in [
            ("a/x", "a/x", true),
            ("a/deep/x", "b/x a/deep/x", true),
            ("a/deep/x a/y", "a/deep/x", true),
            ("a/deep/x a/y", "b/x", false),
        ] {
            let held = lock(first, TIMEOUT).unwrap();
            assert_eq!(lock(second, Duration::ZERO).is_err(), conflicts, "{first} and {second}");
            drop(held);
            lock(second, TIMEOUT).unwrap();
        }
    }
}
