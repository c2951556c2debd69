//! Applying, creating and listing setters.

mod commands;
mod declarations;
mod packages;
mod properties;

use crate::support::{Outcome, Sandbox};

/// Runs `inlay` on a file, whose new text takes the place of stdout.
fn edit(arguments: &str, text: &str) -> Outcome {
    let sandbox = Sandbox::with(&[("a.yaml", text)]);
    let outcome = sandbox.sh(&format!("inlay {arguments} a.yaml"));
    Outcome { stdout: sandbox.read("a.yaml"), ..outcome }
}

/// How many errors, warnings and notes a run printed.
fn message_count(outcome: &Outcome) -> usize {
    outcome.stderr.lines().filter(|line| ["error:", "warning:", "note:"].iter().any(|it| line.starts_with(it))).count()
}
