//! Delivers a command's edits: to the files in place, to stdout, as a diff, or only as an exit status.

mod changes;
pub mod diff;
pub mod overlay;
mod stdout;
mod stdout_check;
mod summary;
pub mod table;
pub mod values;
pub mod writes;

use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::input::Inputs;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Destination, Editor};
use crate::report;
use crate::system::{CommittedChanges, print, print_stderr, print_text, progress, transaction};
use crate::yaml::NodeId;
use stdout::PrintedDocuments;

/// The flags that say where the result of an edit goes, and what is reported.
#[derive(Args)]
pub struct OutputArgs {
    /// Makes every warning an error
    #[arg(long)]
    strict: bool,
    /// Prints the resources, and writes no file
    #[arg(long, conflicts_with_all = ["diff", "check"])]
    pub stdout: bool,
    /// Prints a unified diff, and writes no file
    #[arg(long)]
    diff: bool,
    /// Exits with status 1 if anything would change, and writes no file
    #[arg(long)]
    check: bool,
    /// Tells each change on stderr: file and line, field, old and new value, and cause
    #[arg(long)]
    explain: bool,
    /// Prints the changes and the diagnostics for a program to read
    #[arg(short, long, value_name = "FORMAT", conflicts_with_all = ["stdout", "diff"])]
    output: Option<ReportFormat>,
}

/// The values of `--output`.
#[derive(Clone, Copy, ValueEnum)]
pub enum ReportFormat {
    Json,
}

impl OutputArgs {
    /// Runs a command under these flags, and prints the JSON report if the command fails. On success,
    /// [`finish`] prints the report, since it can still put the files back if that fails.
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

    /// Prints the JSON report if `--output json` asks for one.
    fn print_report(&self, editor: &Editor) -> Result<()> {
        if self.output.is_none() {
            return Ok(());
        }
        print(|sink| {
            report::write_json(editor, sink);
            Ok(())
        })
    }
}

/// Returns the `---` line that goes before a document, with the line ending of that document.
pub fn document_separator(document: &str) -> &'static str {
    if document.ends_with("\r\n") { "---\r\n" } else { "---\n" }
}

/// Ends a command that edits. It runs the last checks, writes or prints the result as `args` ask, and prints
/// the reports and the summary. No file is written if any error was reported.
pub fn finish(inputs: &Inputs, args: &OutputArgs, editor: &mut Editor) -> Result<ExitCode> {
    editor.finish()?;
    let diagnostics = editor.workspace().restore_helm_annotations(&inputs.helm_annotations)?;
    editor.report_all(diagnostics);
    let generated: Vec<NodeId> = editor.resources().generated().collect();
    let prints_resources = args.stdout || (inputs.stream().is_some() && !args.diff && !args.check);
    ensure_output_is_possible(inputs, args, editor, &generated, prints_resources)?;
    let prints_files = prints_resources && (inputs.stream().is_none() || !generated.is_empty());
    let printed =
        if prints_files { PrintedDocuments::select(inputs, &generated, editor)? } else { PrintedDocuments::default() };
    report::print_diagnostics(editor);
    if editor.has_failed() {
        return Ok(ExitCode::FAILURE);
    }
    let edited = report::changed_count(editor);
    if prints_files {
        editor.workspace().terminate_all();
    }
    let tree = editor.tree();
    let changes = progress::during("checking the edits", || changes::collect(inputs, tree))?;
    if !prints_resources {
        changes::ensure_no_gitignored_file_changes(inputs, &changes)?;
        changes::ensure_no_link_breaks(inputs, &changes)?;
    }
    let mut saved = CommittedChanges::default();
    match inputs.stream() {
        // `--check` is for hooks and CI, whose output goes to logs.
        _ if args.diff && args.check => diff::print_redacted(&changes, &changes::secrets(inputs, &changes, editor))?,
        _ if args.diff => diff::print(&changes)?,
        _ if args.check => {}
        Some(input) if generated.is_empty() => print_text(
            changes.first().map_or(tree.source_text(input.source), |change| change.new.as_deref().unwrap_or("")),
        )?,
        _ if prints_resources => printed.print(tree)?,
        _ => {
            changes::ensure_no_pipe_changes(inputs, tree)?;
            saved = transaction::commit_all(&changes, &changes::moves(inputs, editor.resources()))?;
        }
    }
    args.print_report(editor).map_err(|error| error.hint(saved.undo()))?;
    if args.explain {
        print_stderr(report::explain(editor));
    }
    let files = if prints_resources || inputs.stream().is_some() { &[] } else { &changes[..] };
    let edited = if changes.is_empty() && !prints_resources { 0 } else { edited };
    let changed = summary::describe_changes(files, edited, args.diff || args.check);
    print_stderr([changed + &summary::describe_omissions(inputs, args, &printed.unlisted, editor)]);
    Ok(if args.check && !changes.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Refuses an empty stream, `generated` documents with nowhere to go, and two uses of stdout.
fn ensure_output_is_possible(
    inputs: &Inputs,
    args: &OutputArgs,
    editor: &Editor,
    generated: &[NodeId],
    prints_resources: bool,
) -> Result<()> {
    if !generated.is_empty() && !prints_resources {
        let message = "the pipeline's `resources` add documents, which have no file to go to";
        return Err(Diagnostic::new(Code::UnwritableFile, message).hint("use --stdout, or name their files as paths"));
    }
    let is_empty_stream =
        inputs.stream().is_some_and(|input| editor.tree().source_text(input.source).trim().is_empty());
    if is_empty_stream && generated.is_empty() {
        return Err(Diagnostic::new(Code::EmptyInput, "the input is empty")
            .hint("pipe YAML to stdin, or name files and folders"));
    }
    if prints_resources && args.output.is_some() {
        return Err(Diagnostic::new(Code::InvalidArgument, "stdout cannot hold both the documents and the report")
            .hint("name files, or add --check"));
    }
    Ok(())
}
