//! `inlay check`.

use std::process::ExitCode;

use clap::Args;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;

#[derive(Args)]
pub struct CheckArgs {}

pub fn run(_: &CheckArgs, _: &mut Editor) -> Result<ExitCode> {
    Err(Diagnostic::new(Code::InvalidArgument, "this command is not written yet"))
}
