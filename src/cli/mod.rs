//! The `inlay` command.
//!
//! Each file in [`commands`] holds one command's arguments and runs it. [`input`] loads the files or the
//! stream that the arguments name, and [`output`] writes, prints or compares the result.

mod args;
mod commands;
mod help;
mod input;
mod kustomize_link;
mod output;
mod overlay;
mod repository;
mod switch;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use crate::edit::Editor;
use crate::functions::registry;
use crate::report;
use crate::system::{print_stderr, print_text};
use commands::Cli;
use kustomize_link::Request;

/// Runs the command that the process's arguments name. With no arguments and a pipe on stdin, the
/// process is a KRM function instead.
pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    // A function's run should not pay for building the argument parser.
    if arguments.len() <= 1 && !kustomize_link::is_link(&arguments) && !std::io::stdin().is_terminal() {
        return registry::serve(&registry::specs());
    }
    let parsed = match kustomize_link::translate(arguments) {
        Ok(Request::Inlay(arguments)) => help::with_groups(Cli::command())
            .try_get_matches_from(arguments)
            .and_then(|matches| Cli::from_arg_matches(&matches)),
        Ok(Request::Print(text)) => return print_text(&text).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
        Err(error) => Err(error),
    };
    let cli = match parsed {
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
