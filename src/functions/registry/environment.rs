//! The environment variables that every binary honours.

use std::ffi::OsStr;
use std::num::IntErrorKind;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::report;
use crate::system::env_var;

/// Applies `INLAY_LOG`, `INLAY_STRICT` and `INLAY_WORK_LIMIT`.
pub fn read_environment(editor: &mut Editor) -> Result<()> {
    if is_on("INLAY_LOG") {
        report::start_tracing();
    }
    editor.enable_strict(is_strict_by_environment());
    if let Some(text) = env_var("INLAY_WORK_LIMIT").filter(|text| !text.is_empty()) {
        editor.workspace().set_work_limit(parse_work_limit(&text)?);
    }
    Ok(())
}

pub fn is_strict_by_environment() -> bool {
    is_on("INLAY_STRICT")
}

fn is_on(name: &str) -> bool {
    env_var(name).is_some_and(|value| !["", "0", "false", "off"].iter().any(|off| value == *off))
}

fn parse_work_limit(text: &OsStr) -> Result<usize> {
    match text.to_string_lossy().parse::<usize>() {
        Ok(steps) => Ok(steps),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Ok(usize::MAX),
        Err(_) => {
            let message = format!("INLAY_WORK_LIMIT is {text:?}, which is not a number of steps");
            Err(Diagnostic::new(Code::InvalidArgument, message).hint("write only digits"))
        }
    }
}
