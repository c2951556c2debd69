//! `inlay edit`.

use std::process::ExitCode;

use clap::Args;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;

#[derive(Args)]
pub struct EditArgs {}

pub fn run(_: &EditArgs, _: &mut Editor) -> Result<ExitCode> {
    Err(Diagnostic::new(Code::InvalidArgument, "this command is not written yet"))
}
