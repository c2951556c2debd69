//! Runs one of the user's own tools, such as `git` or `helm`, for its output.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fmt, io};

use super::{Orphans, ProcessLimits, Termination};
use crate::system::{MAX_INPUT, signals};

/// The variables by which a git hook points `git` at the hook's own repository.
const REPOSITORY_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"];

/// Why a tool gave no output.
pub enum ToolError {
    NotStarted(io::Error),
    TimedOut(Duration),
    /// The tool ran and failed, with this on its stderr.
    Failed(String),
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotStarted(error) => write!(f, "{error}"),
            Self::TimedOut(time) => write!(f, "it timed out after {time:?}"),
            Self::Failed(stderr) => f.write_str(&stderr.split_whitespace().collect::<Vec<_>>().join(" ")),
        }
    }
}

/// What a tool printed before it exited with status 0.
pub struct ToolOutput {
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Runs a tool with an empty stdin, for at most `time`.
pub fn run_tool(command: &mut Command, time: Duration) -> Result<ToolOutput, ToolError> {
    // A credential cache or a shared ssh connection is meant to outlive the tool.
    let limits = ProcessLimits { time, output: MAX_INPUT, stops_on_signal: true, orphans: Orphans::Keep };
    let output = signals::deferring(|| super::run(command, String::new(), &limits, &|| ()));
    let output = output.map_err(ToolError::NotStarted)?;
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    match output.termination {
        Termination::Exited(status) if status.success() => Ok(ToolOutput { stdout: output.stdout, stderr }),
        Termination::Exited(status) if stderr.trim().is_empty() => Err(ToolError::Failed(status.to_string())),
        Termination::Exited(_) => Err(ToolError::Failed(stderr)),
        Termination::TimedOut => Err(ToolError::TimedOut(time)),
        Termination::TooMuchOutput => Err(ToolError::Failed(format!("it printed over {} MiB", MAX_INPUT >> 20))),
        Termination::Interrupted => Err(ToolError::Failed("it was interrupted".into())),
    }
}

/// Returns a `git` command for the repository that holds `folder`. It never asks for a password.
pub fn git(folder: &Path, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let mut command = Command::new("git");
    command.args(arguments).current_dir(folder).env("GIT_TERMINAL_PROMPT", "0");
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command
}
