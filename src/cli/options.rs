//! What every command that edits takes, and the reports that those options ask for.

use std::process::ExitCode;

use clap::{Args, ValueEnum};

use crate::cli::input::paths::Paths;
use crate::diagnostic::Result;
use crate::edit::{Destination, Editor};
use crate::report;
use crate::system::print;

#[derive(Args)]
pub(in crate::cli) struct Options {
    #[command(flatten)]
    pub output_args: OutputArgs,
    #[command(flatten)]
    pub paths: Paths,
}

#[derive(Args)]
pub(in crate::cli) struct OutputArgs {
    /// Makes every warning an error
    #[arg(long)]
    pub strict: bool,
    /// Prints the resources, and writes no file
    #[arg(long, conflicts_with_all = ["diff", "check"])]
    pub stdout: bool,
    /// Prints a unified diff, and writes no file
    #[arg(long)]
    pub diff: bool,
    /// Exits with status 1 if anything would change, and writes no file
    #[arg(long)]
    pub check: bool,
    /// Tells each change on stderr: file and line, field, old and new value, and cause
    #[arg(long)]
    pub explain: bool,
    /// Prints the changes and the diagnostics for a program to read
    #[arg(short, long, value_name = "FORMAT", conflicts_with_all = ["stdout", "diff"])]
    pub output: Option<Report>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(in crate::cli) enum Report {
    Json,
}

impl OutputArgs {
    /// Runs a command under these options. After a failure it prints the JSON report, which a
    /// command that succeeds prints itself, while it can still put the files back.
    pub fn run(&self, editor: &mut Editor, command: impl FnOnce(&mut Editor) -> Result<ExitCode>) -> Result<ExitCode> {
        editor.enable_strict(self.strict);
        if self.stdout {
            editor.workspace().set_destination(Destination::Stdout);
        }
        editor.keep_values(self.explain || self.output.is_some());
        let status = command(editor).unwrap_or_else(|error| {
            editor.fail(error);
            ExitCode::FAILURE
        });
        if editor.has_failed() {
            // The run has failed already, perhaps because stdout cannot be written.
            let _ = self.print_report(editor);
        }
        Ok(status)
    }

    pub fn print_report(&self, editor: &Editor) -> Result<()> {
        if self.output.is_none() {
            return Ok(());
        }
        print(|sink| {
            report::write_json(editor, sink);
            Ok(())
        })
    }
}

pub(in crate::cli) fn setter(text: &str) -> std::result::Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    pair.map(|(name, value)| (name.into(), value.into())).ok_or("expected NAME=VALUE")
}
