//! Prints a report for a person, for GitHub Actions, or as JSON.

use std::fmt::Write;
use std::path::Path;

use serde::Serialize;

use super::{Finding, Report};
use crate::diagnostic::{Severity, bare_listing, plural};
use crate::system::{escape_controls, relative_to};

pub fn text(report: &Report, is_coloured: bool) -> String {
    let mut out = String::new();
    let mut print = |line: &str, colour: &str| {
        let line = escape_controls(line);
        let _ = match line.split_once(':').filter(|_| is_coloured && !colour.is_empty()) {
            Some((label, rest)) => writeln!(out, "\x1b[1;{colour}m{label}\x1b[0;1m:{rest}\x1b[0m"),
            None => writeln!(out, "{line}"),
        };
    };
    for Finding { diagnostic, targets, .. } in &report.findings {
        let colour = if diagnostic.severity == Severity::Error { "31" } else { "33" };
        for (number, line) in diagnostic.render(&|_| None).iter().enumerate() {
            print(line, if number == 0 { colour } else { "" });
        }
        if !targets.is_empty() {
            print(&format!("  targets:  {}", bare_listing(targets.iter().map(ToString::to_string))), "");
        }
        print("", "");
    }
    for skipped in &report.skipped {
        print(&format!("skipped: {} ({})", skipped.target, skipped.reason), "36");
    }
    out
}

/// Counts the targets and the findings, in one line.
pub fn summary(report: &Report) -> String {
    let counts = [Severity::Error, Severity::Warning].map(|severity| plural(report.count(severity), severity.name()));
    let checked = plural(report.targets - report.skipped.len(), "target");
    let skipped = if report.skipped.is_empty() { String::new() } else { format!("; {} skipped", report.skipped.len()) };
    format!("{} in {checked}{skipped}\n", counts.join(" and "))
}

/// Formats workflow commands. GitHub finds a file by its path from `root`, and `here` is the working directory.
pub fn github(report: &Report, here: &Path, root: &Path) -> String {
    let mut out = String::new();
    for Finding { diagnostic, targets, .. } in &report.findings {
        let mut properties = format!("title={}", diagnostic.code.name());
        if let Some((file, line)) = diagnostic.line() {
            let path = crate::system::normalize(&here.join(file));
            let file = if path.starts_with(root) { relative_to(&path, root) } else { file.into() };
            let file = escape_data(&file.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
            properties = format!("file={file},line={line},{properties}");
        }
        let mut lines = vec![diagnostic.message.to_string()];
        lines.extend(diagnostic.resource.as_ref().map(|resource| format!("resource: {resource}")));
        lines.extend(diagnostic.field.as_ref().map(|field| format!("field: {field}")));
        lines.extend(diagnostic.hint_text().map(|hint| format!("hint: {hint}")));
        if !targets.is_empty() {
            lines.push(format!("targets: {}", bare_listing(targets.iter().map(ToString::to_string))));
        }
        let lines: Vec<String> = lines.iter().map(|line| escape_controls(line)).collect();
        let _ = writeln!(out, "::{} {properties}::{}", diagnostic.severity.name(), escape_data(&lines.join("\n")));
    }
    for skipped in &report.skipped {
        let message = escape_controls(&format!("{} is skipped: {}", skipped.target, skipped.reason));
        let _ = writeln!(out, "::notice title=skipped::{}", escape_data(&message));
    }
    out
}

fn escape_data(text: &str) -> String {
    escape_controls(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

pub fn json(report: &Report) -> String {
    #[derive(Serialize)]
    struct Json<'r> {
        diagnostics: Vec<Diagnostic<'r>>,
        skipped: &'r [super::Skipped],
    }
    #[derive(Serialize)]
    struct Diagnostic<'r> {
        severity: &'r str,
        code: &'r str,
        message: &'r str,
        file: Option<&'r str>,
        line: Option<usize>,
        targets: Vec<&'r str>,
        hint: Option<&'r str>,
    }
    let diagnostics = report.findings.iter().map(|Finding { diagnostic, targets, .. }| Diagnostic {
        severity: diagnostic.severity.name(),
        code: diagnostic.code.name(),
        message: &diagnostic.message,
        file: diagnostic.line().map(|(file, _)| file),
        line: diagnostic.line().map(|(_, line)| line),
        targets: targets.iter().map(|name| &**name).collect(),
        hint: diagnostic.hint_text(),
    });
    let json = Json { diagnostics: diagnostics.collect(), skipped: &report.skipped };
    serde_json::to_string_pretty(&json).unwrap_or_default() + "\n"
}
