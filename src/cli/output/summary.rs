//! The last line on stderr, which says what a command has changed and what it has skipped.

use super::OutputArgs;
use crate::cli::input::Inputs;
use crate::diagnostic::{bare_listing, plural};
use crate::edit::Editor;
use crate::report;
use crate::system::FileChange;

/// Counts the `edited` documents, and names the files that are, or would be, written.
pub fn describe_changes(changes: &[FileChange], edited: usize, is_dry_run: bool) -> String {
    let (verb, nothing) =
        if is_dry_run { ("would change", "nothing would change") } else { ("changed", "nothing changed") };
    let suffix = |change: &FileChange| match (change.old, &change.new) {
        (None, _) => " (new)",
        (_, None) => " (deleted)",
        _ => "",
    };
    match changes {
        [] if edited == 0 => nothing.into(),
        [] => format!("{verb} {}", plural(edited, "document")),
        _ => {
            let names = bare_listing(changes.iter().map(|change| format!("{}{}", change.name, suffix(change))));
            // A `List` that has lost its items is no resource, but is a document.
            let edited = edited.max(1);
            format!("{verb} {} in {}: {names}", plural(edited, "document"), plural(changes.len(), "file"))
        }
    }
}

/// Names the documents and paths that the run has skipped, each part after a `; `.
pub fn describe_omissions(inputs: &Inputs, args: &OutputArgs, unlisted: &[&str], editor: &Editor) -> String {
    let mut parts = Vec::from_iter(report::skipped_summary(editor));
    // Under `--stdout`, a skipped path that matters is an error.
    if !args.stdout {
        parts.extend(inputs.describe_skipped());
    }
    if !unlisted.is_empty() {
        let names = bare_listing(unlisted.iter().map(ToString::to_string));
        parts.push(format!("left out {names}, which no kustomization lists"));
    }
    parts.iter().map(|part| format!("; {part}")).collect()
}
