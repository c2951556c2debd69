//! The errors, warnings and notes that a person reads on stderr.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Severity, plural};
use crate::edit::Editor;
use crate::system::print_stderr;

/// The most diagnostics that are printed. Finding the line of each takes a pass over its file.
const MAX_PRINTED: usize = 200;

/// Prints the errors, warnings and notes that have not been printed yet.
pub fn print_diagnostics(editor: &mut Editor) {
    let groups = group_notes(editor.journal().unprinted_diagnostics());
    let mut lines = Vec::new();
    for &(diagnostic, repeats) in groups.iter().take(MAX_PRINTED) {
        lines.extend(render(editor, diagnostic));
        if repeats > 0 {
            lines.push(format!("  and the like in {}", plural(repeats, "more place")));
        }
    }
    if groups.len() > MAX_PRINTED {
        lines.push(format!("and {} more like these", groups.len() - MAX_PRINTED));
    }
    print_stderr(lines);
    let (_, journal) = editor.parts();
    journal.mark_printed();
}

/// Formats a diagnostic as lines, with its source line unless that may hold a secret.
pub fn render(editor: &Editor, diagnostic: &Diagnostic) -> Vec<String> {
    diagnostic.render(&|node| editor.redacted_position(node))
}

/// Returns the diagnostics to print, each with the number of later notes that have the same cause and hint.
fn group_notes(diagnostics: Vec<&Diagnostic>) -> Vec<(&Diagnostic, usize)> {
    let mut groups: Vec<(&Diagnostic, usize)> = Vec::new();
    let mut group_of_note = FxHashMap::default();
    for diagnostic in diagnostics {
        match diagnostic.severity {
            Severity::Info => {}
            Severity::Warning | Severity::Error => groups.push((diagnostic, 0)),
            Severity::Note => {
                let cause = diagnostic.config_location().map(|location| location.node);
                let key = (cause, diagnostic.hint_text().unwrap_or(&diagnostic.message));
                let group = *group_of_note.entry(key).or_insert(groups.len());
                match groups.get_mut(group) {
                    Some((_, repeats)) => *repeats += 1,
                    None => groups.push((diagnostic, 0)),
                }
            }
        }
    }
    groups
}
