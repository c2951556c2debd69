//! `inlay completions`: prints a completion script for a shell.

use std::process::ExitCode;

use clap::{Args, CommandFactory};

use super::{Cli, print_result};
use crate::diagnostic::Result;

#[derive(Args)]
#[command(after_help = "Example:\n  source <(inlay completions bash)")]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

pub fn run(args: &CompletionsArgs) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "inlay", &mut script);
    print_result(&String::from_utf8_lossy(&script))
}
