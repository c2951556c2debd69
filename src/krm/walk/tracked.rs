//! Asks git which files it tracks although an ignore rule names them.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Paths that start with the folder, or else why there is no answer.
pub(super) fn tracked_despite_rules(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let mut git = Command::new("git");
    // A repository's own config could name a program here.
    git.args(["-c", "core.fsmonitor=", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
    // A hook has these set, for its own repository and its own working directory.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    let output = git.current_dir(folder).output().map_err(|error| format!("git cannot be run: {error}"))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(format!("git failed with {:?}", stderr.lines().next().unwrap_or("")));
    }
    let names = output.stdout.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    Ok(names.map(|name| folder.join(path_of(name))).collect())
}

#[cfg(unix)]
fn path_of(bytes: &[u8]) -> &std::ffi::OsStr {
    std::os::unix::ffi::OsStrExt::from_bytes(bytes)
}

#[cfg(not(unix))]
fn path_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
