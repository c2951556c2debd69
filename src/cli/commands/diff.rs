//! `inlay diff`.

use std::process::ExitCode;

use clap::Args;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;

#[derive(Args)]
pub struct DiffArgs {}

pub fn run(_: &DiffArgs, _: &mut Editor) -> Result<ExitCode> {
    Err(Diagnostic::new(Code::InvalidArgument, "this command is not written yet"))
}
