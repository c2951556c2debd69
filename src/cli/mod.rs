//! The `inlay` command.
//!
//! Each file in [`commands`] holds one command's arguments and runs it. [`input`] loads the files or the
//! stream that the arguments name, and [`output`] writes, prints or compares the result.

mod args;
mod commands;
mod input;
mod output;
mod overlay;
mod repository;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;

use crate::edit::Editor;
use crate::functions::registry;
use crate::report;
use crate::system::print_stderr;
use commands::Cli;

/// Runs the command that the process's arguments name. With no arguments and a pipe on stdin, the
/// process is a KRM function instead.
pub fn main() -> ExitCode {
    // A function's run should not pay for building the argument parser.
    if std::env::args_os().len() <= 1 && !std::io::stdin().is_terminal() {
        return registry::serve(&registry::specs());
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            print_stderr(error.to_string().lines());
            return ExitCode::from(registry::USAGE_ERROR);
        }
    };
    let mut editor = Editor::default();
    let status = registry::read_environment(&mut editor).and_then(|()| cli.run(&mut editor)).unwrap_or_else(|error| {
        editor.fail(error);
        ExitCode::FAILURE
    });
    report::print_diagnostics(&mut editor);
    let status = if editor.has_failed() { ExitCode::FAILURE } else { status };
    // Exiting frees the memory far sooner than dropping the editor would.
    std::mem::forget(editor);
    status
}
