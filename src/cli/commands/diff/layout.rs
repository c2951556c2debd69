//! Lays a diff out for a person, in sections of lines. What is equal in several targets stands once.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use similar::{ChangeTag, TextDiff};

use crate::diagnostic::{Diagnostic, Identity, plural};
use crate::review::diff::{Cause, Change, Op, ResourceDiff, Side, Status, TargetDiff, deadline};
use crate::yaml::{ScalarKind, Value, canonical, push_json_string};

/// A heading names at most this many resources that share a change.
const MAX_NAMES: usize = 5;
/// Values of more bytes than this get lines of their own, so that a cut in the old one does not take the new one too.
const MAX_INLINE_SIZE: usize = 200;
const CONTEXT_LINES: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Risk,
    Status(Status),
}

/// The lines about some targets.
pub struct Section<'d> {
    pub topic: Topic,
    pub targets: Vec<&'d str>,
    pub lines: Vec<Line>,
}

impl Section<'_> {
    pub fn title(&self) -> &'static str {
        match self.topic {
            Topic::Risk => "risk",
            Topic::Status(status) => status.name(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mark {
    Plain,
    Added,
    Removed,
    Changed,
    /// An unchanged line of a string.
    Context,
}

/// One line. Its text is the user's, and still has to be escaped.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Line {
    pub mark: Mark,
    /// It is 0 for a resource, 1 for a field and 2 for the lines of a value.
    pub depth: usize,
    pub text: String,
    pub source: Option<String>,
}

impl Line {
    fn new(mark: Mark, depth: usize, text: impl Into<String>) -> Self {
        Self { mark, depth, text: text.into(), source: None }
    }

    fn caused_by(self, cause: Option<&Cause>) -> Self {
        let spell = |Cause { file, line, side }: &Cause| {
            format!("{file}:{line}{}", if *side == Side::Old { ", deleted" } else { "" })
        };
        Self { source: cause.map(spell), ..self }
    }
}

/// A heading that names resources, and some lines about them.
type Entry = (String, Vec<Line>);

/// Returns the risks, then the targets that fail or are skipped, and then the changes.
pub fn sections(targets: &[TargetDiff]) -> Vec<Section<'_>> {
    let mut sections = by_resource(targets, |_| Topic::Risk, risk_lines);
    sections.extend(by_problem(targets));
    sections.extend(by_resource(targets, Topic::Status, change_lines));
    let is_empty = |target: &&TargetDiff| target.resources.is_empty() && problem_lines(target).is_none();
    let empty = group(targets.iter().filter(is_empty).map(|target| (target.status, &*target.name))).into_iter();
    sections.extend(empty.map(|(status, targets)| Section {
        topic: Topic::Status(status),
        targets,
        lines: Vec::new(),
    }));
    sections
}

/// Returns a sentence such as `2 targets changed, 1 failed; 1 risk`.
pub fn summary(targets: &[TargetDiff]) -> String {
    let mut counts = group(targets.iter().map(|target| (target.status, ())));
    counts.sort_by_key(|(status, _)| *status);
    let part = |(position, (status, all)): (usize, &(Status, Vec<()>))| {
        let count = if position == 0 { plural(all.len(), "target") } else { all.len().to_string() };
        format!("{count} {}", status.name())
    };
    let parts: Vec<String> = counts.iter().enumerate().map(part).collect();
    match targets.iter().flat_map(|target| &target.resources).map(|resource| resource.risks.len()).sum() {
        _ if parts.is_empty() => "no target changed".into(),
        0 => parts.join(", "),
        risks => format!("{}; {}", parts.join(", "), plural(risks, "risk")),
    }
}

/// Collects the values of equal keys, in the order in which the keys first occur.
fn group<K: Clone + Eq + Hash, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut positions = FxHashMap::default();
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        let position = *positions.entry(key).or_insert_with_key(|key: &K| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(value);
    }
    groups
}

/// Makes a section for each failure, reason to skip, or note.
fn by_problem(targets: &[TargetDiff]) -> impl Iterator<Item = Section<'_>> {
    let problems = targets.iter().filter_map(|target| {
        let lines = problem_lines(target)?;
        // One reason for skipping many targets stands once, although each has a line of its own for it.
        let key = |line: &Line| Line {
            source: line.source.clone().filter(|_| target.status != Status::Skipped),
            ..line.clone()
        };
        Some(((target.status, lines.iter().map(key).collect::<Vec<_>>()), (&*target.name, lines)))
    });
    let mut groups = group(problems);
    groups.sort_by_key(|((status, _), _)| (*status != Status::Failed, *status != Status::Skipped));
    groups.into_iter().map(|((status, shared), members)| {
        let (targets, mut lines): (Vec<&str>, Vec<Vec<Line>>) = members.into_iter().unzip();
        lines.dedup();
        Section { topic: Topic::Status(status), targets, lines: if lines.len() == 1 { lines.concat() } else { shared } }
    })
}

/// Makes a section for each set of targets that has entries in common.
fn by_resource<'d>(
    targets: &'d [TargetDiff],
    topic: impl Fn(Status) -> Topic,
    entries: fn(&ResourceDiff) -> Vec<Vec<Line>>,
) -> Vec<Section<'d>> {
    let occurrences = targets.iter().filter(|target| !target.stays_in_place).flat_map(|target| {
        target.resources.iter().flat_map(move |resource| {
            // Overlays give one resource different names and namespaces, so its name in its source file counts.
            let ResourceDiff { identity, source_name, .. } = resource;
            let key = move |lines| (target.status, &identity.api_version, &identity.kind, source_name, lines);
            entries(resource).into_iter().map(move |lines| (key(lines), (&*target.name, identity)))
        })
    });
    let entries = group(occurrences).into_iter().map(|((status, .., lines), places)| {
        let (mut names, identities): (Vec<&str>, Vec<&Identity>) = places.into_iter().unzip();
        names.dedup();
        ((status, names), (heading(&identities), lines))
    });
    let section = |((status, targets), entries): ((Status, Vec<&'d str>), Vec<Entry>)| {
        let mut lines = Vec::new();
        for (heading, entries) in group(entries) {
            match &entries.concat()[..] {
                [whole] if whole.depth == 0 => lines.push(Line { text: heading, ..whole.clone() }),
                all => lines.extend([Line::new(Mark::Plain, 0, heading)].iter().chain(all).cloned()),
            }
        }
        Section { topic: topic(status), targets, lines }
    };
    group(entries).into_iter().map(section).collect()
}

/// Spells resources of one kind, as in `apps/v1 Deployment prod/web, test/web`.
fn heading(identities: &[&Identity]) -> String {
    let distinct = group(identities.iter().map(|identity| (*identity, ())));
    let spell = |(position, (identity, _)): (usize, &(&Identity, _))| match position {
        0 => identity.to_string(),
        _ => Identity { api_version: "".into(), kind: "".into(), ..(*identity).clone() }.to_string(),
    };
    let names: Vec<String> = distinct.iter().take(MAX_NAMES).enumerate().map(spell).collect();
    match distinct.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

fn risk_lines(resource: &ResourceDiff) -> Vec<Vec<Line>> {
    let lines = resource.risks.iter().map(|risk| {
        Line::new(Mark::Plain, 1, format!("{} [{}]", risk.message, risk.code.name())).caused_by(risk.cause.as_ref())
    });
    lines.map(|line| vec![line]).collect()
}

fn problem_lines(target: &TargetDiff) -> Option<Vec<Line>> {
    let note = target.note.map(|note| Line::new(Mark::Plain, 0, note));
    let lines: Vec<Line> = note.into_iter().chain(target.problem.iter().flat_map(diagnostic_lines)).collect();
    (!lines.is_empty()).then_some(lines)
}

fn diagnostic_lines(problem: &Diagnostic) -> Vec<Line> {
    let message = Line::new(Mark::Plain, 0, format!("{} [{}]", problem.message, problem.code.name()));
    let source = problem.line().map(|(file, line)| format!("{file}:{line}"));
    let resource = problem.resource.as_ref().map(|resource| format!("resource: {resource}"));
    let details = resource.into_iter().chain(problem.hint_text().map(|hint| format!("hint: {hint}")));
    [Line { source, ..message }].into_iter().chain(details.map(|text| Line::new(Mark::Plain, 1, text))).collect()
}

fn change_lines(resource: &ResourceDiff) -> Vec<Vec<Line>> {
    resource.changes.iter().map(lines_of).collect()
}

fn lines_of(change: &Change) -> Vec<Line> {
    let mark = match change.op {
        Op::Add => Mark::Added,
        Op::Remove => Mark::Removed,
        Op::Replace | Op::Move => Mark::Changed,
    };
    let field = &change.field;
    let values = [&change.old, &change.new];
    let inline: Option<Vec<String>> = values.into_iter().flatten().map(on_one_line).collect();
    let inline = inline.filter(|texts| texts.iter().all(|text| text.len() <= MAX_INLINE_SIZE));
    let (first, below) = match (change.positions, inline) {
        _ if field.is_empty() => (Line::new(mark, 0, ""), Vec::new()),
        // Without the names, which differ among overlays, the change is equal in all targets.
        _ if change.is_new_hash => (Line::new(mark, 1, format!("{field}: gets a new hash")), Vec::new()),
        (Some([old, new]), _) => (Line::new(mark, 1, format!("{field}: moves from [{old}] to [{new}]")), Vec::new()),
        (None, Some(inline)) => (Line::new(mark, 1, format!("{field}: {}", inline.join(" -> "))), Vec::new()),
        (None, None) => (Line::new(mark, 1, format!("{field}:")), differing_lines(values.map(block))),
    };
    [first.caused_by(change.cause.as_ref())].into_iter().chain(below).collect()
}

/// Spells a value on one line, unless it has several. A string gets quotes where its type or its ends could be misread.
fn on_one_line(value: &Value) -> Option<String> {
    let mut text = String::new();
    match value.as_scalar().filter(|scalar| scalar.kind == ScalarKind::String).map(|scalar| scalar.text.as_str()) {
        Some(string) if string.trim_end_matches('\n').contains('\n') => return None,
        Some(string) if string.contains(|c: char| c.is_whitespace() || c.is_control()) => {
            push_json_string(&mut text, string);
        }
        _ if value.child(0).is_some() => return None,
        _ => canonical::write_unfolded(value, &mut text),
    }
    Some(text.trim_end().into())
}

fn block(value: &Option<Value>) -> String {
    let mut text = String::new();
    match value {
        Some(value) if value.child(0).is_some() => canonical::write_unfolded(value, &mut text),
        Some(value) => text = value.text().map_or_else(|| value.to_json(), String::from),
        None => {}
    }
    text
}

fn differing_lines([old, new]: [String; 2]) -> Vec<Line> {
    let mut config = TextDiff::configure();
    let diff = config.deadline(deadline()).diff_lines(&old, &new);
    let ends_differ = !old.is_empty() && !new.is_empty() && old.ends_with('\n') != new.ends_with('\n');
    let mut lines = Vec::new();
    for (position, hunk) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
        lines.extend((position > 0).then(|| Line::new(Mark::Context, 2, "...")));
        for line in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let mark = match line.tag() {
                ChangeTag::Equal => Mark::Context,
                ChangeTag::Delete => Mark::Removed,
                ChangeTag::Insert => Mark::Added,
            };
            lines.push(Line::new(mark, 2, line.value().trim_end_matches('\n')));
            if ends_differ && line.missing_newline() {
                lines.push(Line::new(Mark::Plain, 2, "(no line break at the end)"));
            }
        }
    }
    lines
}
