//! A diff as JSON for a program.

use serde::Serialize;
use serde_json::Value as Json;

use crate::diagnostic::Diagnostic;
use crate::edit::to_json;
use crate::review::diff::{Cause, Change, Op, ResourceDiff, Risk, Side, TargetDiff};
use crate::system::is_disruptive;

#[derive(Serialize)]
struct Report<'d> {
    targets: Vec<TargetReport<'d>>,
}

#[derive(Serialize)]
struct TargetReport<'d> {
    target: &'d str,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(flatten)]
    problem: Option<ProblemReport<'d>>,
    changes: Vec<ChangeReport<'d>>,
    risks: Vec<RiskReport<'d>>,
}

#[derive(Serialize)]
struct ProblemReport<'d> {
    code: &'static str,
    reason: &'d str,
    hint: Option<&'d str>,
    file: Option<&'d str>,
    line: Option<usize>,
}

#[derive(Serialize)]
struct ChangeReport<'d> {
    resource: String,
    op: Op,
    field: &'d str,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<Json>,
    #[serde(flatten)]
    source: SourceReport<'d>,
    path: &'d str,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<&'d str>,
}

#[derive(Serialize)]
struct RiskReport<'d> {
    code: &'static str,
    resource: String,
    message: &'d str,
    #[serde(flatten)]
    source: SourceReport<'d>,
}

#[derive(Serialize)]
struct SourceReport<'d> {
    file: Option<&'d str>,
    line: Option<usize>,
    side: Option<Side>,
}

pub fn format(targets: &[TargetDiff]) -> String {
    let report = Report { targets: targets.iter().map(target_report).collect() };
    let mut out = String::new();
    // JSON itself escapes only the ASCII control characters, and the others can disturb a terminal too.
    for c in serde_json::to_string_pretty(&report).unwrap_or_default().chars() {
        if c != '\n' && is_disruptive(c) { out += &format!("\\u{:04x}", u32::from(c)) } else { out.push(c) }
    }
    out + "\n"
}

fn target_report(target: &TargetDiff) -> TargetReport<'_> {
    let resources = || target.resources.iter();
    TargetReport {
        target: &target.name,
        status: target.status.name(),
        note: target.note,
        problem: target.problem.as_ref().map(problem_report),
        changes: resources().flat_map(|it| it.changes.iter().map(move |change| change_report(it, change))).collect(),
        risks: resources().flat_map(|it| it.risks.iter().map(move |risk| risk_report(it, risk))).collect(),
    }
}

fn problem_report(problem: &Diagnostic) -> ProblemReport<'_> {
    let (file, line) = problem.line().unzip();
    ProblemReport { code: problem.code.name(), reason: &problem.message, hint: problem.hint_text(), file, line }
}

fn change_report<'d>(resource: &ResourceDiff, change: &'d Change) -> ChangeReport<'d> {
    ChangeReport {
        resource: resource.identity.to_string(),
        op: change.op,
        field: &change.field,
        old: change.old.as_ref().map(to_json),
        new: change.new.as_ref().map(to_json),
        source: source_report(change.cause.as_ref()),
        path: &change.pointer,
        from: change.from.as_deref(),
    }
}

fn risk_report<'d>(resource: &ResourceDiff, risk: &'d Risk) -> RiskReport<'d> {
    let source = source_report(risk.cause.as_ref());
    RiskReport { code: risk.code.name(), resource: resource.identity.to_string(), message: &risk.message, source }
}

fn source_report(cause: Option<&Cause>) -> SourceReport<'_> {
    SourceReport { file: cause.map(|it| &*it.file), line: cause.map(|it| it.line), side: cause.map(|it| it.side) }
}
