//! A diff as a unified diff of each target's built YAML.

use similar::{Algorithm, ChangeTag, TextDiff};

use super::layout::{Section, Topic};
use super::text::{self, BOLD, CYAN, GREEN, Painter, RED};
use crate::review::diff::{Status, TargetDiff, deadline, identity};
use crate::system::escape_controls;
use crate::yaml::{Value, canonical};

/// Returns the risks and the failures as comments, which `patch` passes over, and then one file for each target.
pub fn format(targets: &[TargetDiff], mut sections: Vec<Section>, painter: Painter) -> String {
    sections.retain(|it| matches!(it.topic, Topic::Risk | Topic::Status(Status::Failed | Status::Skipped)));
    let comments = text::format(&sections, painter);
    let mut out: String =
        comments.lines().filter(|line| !line.is_empty()).flat_map(|line| ["# ", line, "\n"]).collect();
    for target in targets.iter().filter(|target| !target.resources.is_empty()) {
        push_target(&mut out, target, painter);
    }
    out
}

fn push_target(out: &mut String, target: &TargetDiff, painter: Painter) {
    let [old, new] = target.redacted_output();
    let [(old_text, old_starts), (new_text, new_starts)] = [&old, &new].map(|resources| stream(resources));
    let mut push = |colour: Option<&str>, line: &str| {
        // The YAML has no control characters but for tabs, which a patch must keep.
        let parts: Vec<String> = line.split('\t').map(|part| painter.paint(colour, part)).collect();
        out.extend([&parts.join("\t"), "\n"]);
    };
    let name = escape_controls(&target.name);
    let file = |side, absent| if target.status == absent { "/dev/null".into() } else { format!("{side}/{name}") };
    push(Some(BOLD), &format!("--- {}", file('a', Status::Added)));
    push(Some(BOLD), &format!("+++ {}", file('b', Status::Removed)));
    let mut config = TextDiff::configure();
    let diff = config.algorithm(Algorithm::Patience).deadline(deadline()).diff_lines(&old_text, &new_text);
    for hunk in diff.unified_diff().iter_hunks() {
        let first = hunk.iter_changes().find(|line| line.tag() != ChangeTag::Equal);
        let in_old = first.and_then(|line| resource_at(&old, &old_starts, line.old_index()?));
        let resource = in_old.or_else(|| resource_at(&new, &new_starts, first?.new_index()?));
        let resource = resource.map(|resource| format!(" {}", identity(resource))).unwrap_or_default();
        push(Some(CYAN), &format!("{}{resource}", hunk.header()));
        for line in hunk.iter_changes() {
            let colour = match line.tag() {
                ChangeTag::Equal => None,
                ChangeTag::Delete => Some(RED),
                ChangeTag::Insert => Some(GREEN),
            };
            push(colour, &format!("{}{}", line.tag(), line.value().trim_end_matches('\n')));
        }
    }
}

/// Prints resources as `inlay build` does, and returns the index of each one's first line, which is its `---`.
fn stream(resources: &[Value]) -> (String, Vec<usize>) {
    let (mut text, mut starts, mut lines) = (String::new(), Vec::new(), 0);
    for resource in resources {
        let start = text.len();
        text.push_str(if start > 0 { "---\n" } else { "" });
        canonical::write(resource, &mut text);
        starts.push(lines);
        lines += text[start..].lines().count();
    }
    (text, starts)
}

fn resource_at<'r>(resources: &'r [Value], starts: &[usize], line: usize) -> Option<&'r Value> {
    resources.get(starts.partition_point(|&start| start <= line).checked_sub(1)?)
}
