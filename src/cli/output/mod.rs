//! What becomes of the edits: files in place, a stream, a diff or just a verdict.

pub mod changes;
pub mod diff;
pub mod stdout;
pub mod stdout_check;
pub mod table;

use std::process::ExitCode;

use crate::cli::input::Inputs;
use crate::cli::options::OutputArgs;
use crate::cli::output::stdout::Selection;
use crate::diagnostic::{Code, Diagnostic, Result, bare_listing, plural};
use crate::edit::Editor;
use crate::report;
use crate::system::{Change, Saved, print_stderr, print_text, progress, transaction};
use crate::yaml::NodeId;

pub(in crate::cli) fn finish(workspace: &Inputs, output_args: &OutputArgs, editor: &mut Editor) -> Result<ExitCode> {
    editor.finish()?;
    let diagnostics = editor.workspace().restore_helm_annotations(&workspace.from_helm)?;
    editor.report_all(diagnostics);
    let generated: Vec<NodeId> = editor.resources().generated().collect();
    let prints_resources =
        output_args.stdout || (workspace.stream().is_some() && !output_args.diff && !output_args.check);
    if !generated.is_empty() && !prints_resources {
        return Err(Diagnostic::new(
            Code::UnwritableFile,
            "the pipeline's `resources` add documents, which have no file to go to",
        )
        .hint("use --stdout, or name their files as paths"));
    }
    if workspace.stream().is_some_and(|input| editor.tree().source_text(input.source).trim().is_empty())
        && generated.is_empty()
    {
        return Err(Diagnostic::new(Code::EmptyInput, "the input is empty")
            .hint("pipe YAML to stdin, or name files and folders"));
    }
    if prints_resources && output_args.output.is_some() {
        return Err(Diagnostic::new(Code::InvalidArgument, "stdout cannot hold both the documents and the report")
            .hint("name files, or add --check"));
    }
    let prints_files = prints_resources && (workspace.stream().is_none() || !generated.is_empty());
    let selection = if prints_files { Selection::of(workspace, &generated, editor)? } else { Selection::default() };
    report::print_diagnostics(editor);
    if editor.has_failed() {
        return Ok(ExitCode::FAILURE);
    }
    let edited = report::changed_count(editor);
    if prints_files {
        editor.workspace().terminate_all();
    }
    let tree = editor.tree();
    let changes = progress::during("checking the edits", || changes::of(workspace, tree))?;
    if !prints_resources {
        changes::ensure_no_link_breaks(workspace, &changes)?;
    }
    let mut saved = Saved::default();
    match workspace.stream() {
        // `--check` is for hooks and CI, whose output goes to logs.
        _ if output_args.diff && output_args.check => {
            diff::print_hiding(&changes, &changes::secrets(workspace, &changes, editor))?
        }
        _ if output_args.diff => diff::print(&changes)?,
        _ if output_args.check => {}
        Some(input) if generated.is_empty() => print_text(
            changes.first().map_or(tree.source_text(input.source), |change| change.new.as_deref().unwrap_or("")),
        )?,
        _ if prints_resources => selection.print(tree)?,
        _ => {
            changes::ensure_no_pipe_changes(workspace, tree)?;
            saved = transaction::files(&changes, &changes::moves(workspace, editor.resources()))?;
        }
    }
    output_args.print_report(editor).map_err(|error| error.hint(saved.undo()))?;
    if output_args.explain {
        print_stderr(report::explain(editor));
    }
    let files = if prints_resources || workspace.stream().is_some() { &[] } else { &changes[..] };
    let edited = if changes.is_empty() && !prints_resources { 0 } else { edited };
    print_stderr([summary(files, edited, output_args.diff || output_args.check)
        + &omissions(workspace, output_args, &selection.unlisted, editor)]);
    Ok(if output_args.check && !changes.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// `changes` are those to files that are, or would be, written.
fn summary(changes: &[Change], edited: usize, is_dry_run: bool) -> String {
    let (verb, nothing) =
        if is_dry_run { ("would change", "nothing would change") } else { ("changed", "nothing changed") };
    let fate = |change: &Change| match (change.old, &change.new) {
        (None, _) => " (new)",
        (_, None) => " (deleted)",
        _ => "",
    };
    match changes {
        [] if edited == 0 => nothing.into(),
        [] => format!("{verb} {}", plural(edited, "document")),
        _ => {
            let names = bare_listing(changes.iter().map(|change| format!("{}{}", change.name, fate(change))));
            // A `List` that has lost its items is no resource, but is a document.
            let edited = edited.max(1);
            format!("{verb} {} in {}: {names}", plural(edited, "document"), plural(changes.len(), "file"))
        }
    }
}

/// The end of the summary: what the run has not reached.
fn omissions(workspace: &Inputs, output_args: &OutputArgs, unlisted: &[&str], editor: &Editor) -> String {
    let mut parts = Vec::from_iter(report::skipped_summary(editor));
    // Under `--stdout`, a skipped path that matters is an error.
    if !output_args.stdout {
        parts.extend(workspace.passed_over());
    }
    if !unlisted.is_empty() {
        let names = bare_listing(unlisted.iter().map(ToString::to_string));
        parts.push(format!("left out {names}, which no kustomization lists"));
    }
    parts.iter().map(|part| format!("; {part}")).collect()
}
