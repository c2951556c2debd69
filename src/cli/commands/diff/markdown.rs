//! A diff as Markdown for a comment on a pull request.
//!
//! A user's text stands only in code, where it is no markup, link or mention. Each line of a code block starts with a
//! sign or with four spaces, so none can close the block.

use super::layout::{Line, Mark, Section};
use crate::diagnostic::plural;
use crate::system::escape_controls;

/// GitHub takes comments of up to 65,536 characters. The rest is room for a bot's own words.
const MAX_SIZE: usize = 60_000;
/// The most bytes of one line, and the most lines of one value and targets in one heading, so that none crowds out the rest.
const MAX_LINE_SIZE: usize = 500;
const MAX_VALUE_LINES: usize = 40;
const MAX_TARGETS: usize = 20;
/// Each section may take at least this many bytes, if there are too many sections to share the room out.
const MIN_SECTION_SIZE: usize = 3_000;
/// The most bytes that a code block has besides its lines.
const FENCES_SIZE: usize = 64;

pub fn format(sections: &[Section], summary: &str) -> String {
    let mut out = format!("### `inlay diff`: {summary}\n");
    let parts: Vec<(String, Vec<String>)> = sections.iter().map(|it| (heading(it), code_lines(&it.lines))).collect();
    let size = |(heading, lines): &(String, Vec<String>)| {
        FENCES_SIZE + heading.len() + lines.iter().map(String::len).sum::<usize>()
    };
    let mut size_of_later: usize = parts.iter().map(size).sum();
    let mut cut_lines = 0;
    for (position, part @ (heading, lines)) in parts.iter().enumerate() {
        size_of_later -= size(part);
        let room = MAX_SIZE.saturating_sub(out.len());
        let reserved = size_of_later.min((parts.len() - position - 1) * MIN_SECTION_SIZE);
        let end = out.len() + room.saturating_sub(reserved).max(MIN_SECTION_SIZE).min(room);
        if heading.len() > room {
            cut_lines += 1 + lines.len();
            continue;
        }
        out.push_str(heading);
        if !lines.is_empty() {
            cut_lines += push_code_block(&mut out, lines, end);
        }
    }
    if cut_lines > 0 {
        out += &format!("\n**{} cut to fit a comment.** Run `inlay diff` to see all.\n", plural(cut_lines, "line"));
    }
    out
}

/// Appends the lines that fit before the offset `end`, and returns the number of the others.
fn push_code_block(out: &mut String, lines: &[String], end: usize) -> usize {
    out.push_str("\n```diff\n");
    let mut left = lines.len();
    for line in lines {
        if out.len() + line.len() > end {
            *out += &format!("    ... {}\n", plural(left, "more line"));
            break;
        }
        out.push_str(line);
        left -= 1;
    }
    out.push_str("```\n");
    left
}

fn heading(section: &Section) -> String {
    let names: Vec<String> = section.targets.iter().take(MAX_TARGETS).map(|name| code_span(name)).collect();
    let more = section.targets.len() - names.len();
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    format!("\n**{}:** {}{more}\n", section.title(), names.join(", "))
}

/// Puts a text between more backticks than it holds in a row.
fn code_span(text: &str) -> String {
    let text = shortened(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    [&fence, padding, &text, padding, &fence].concat()
}

fn code_lines(lines: &[Line]) -> Vec<String> {
    let mut out = Vec::new();
    for run in lines.chunk_by(|a, b| a.depth == 2 && b.depth == 2) {
        out.extend(run.iter().take(MAX_VALUE_LINES).map(code_line));
        if run.len() > MAX_VALUE_LINES {
            out.push(format!("        ... {}\n", plural(run.len() - MAX_VALUE_LINES, "more line")));
        }
    }
    out
}

fn code_line(Line { mark, depth, text, source }: &Line) -> String {
    let sign = match mark {
        Mark::Plain => ' ',
        Mark::Added => '+',
        Mark::Removed => '-',
        Mark::Changed => '!',
        Mark::Context => '|',
    };
    let source = source.as_ref().map(|source| format!("  ({})", shortened(source))).unwrap_or_default();
    format!("{sign}   {}{}{source}\n", "  ".repeat(*depth), shortened(text))
}

fn shortened(text: &str) -> String {
    let mut text = escape_controls(text);
    if text.len() > MAX_LINE_SIZE {
        text.replace_range(text.floor_char_boundary(MAX_LINE_SIZE).., "...");
    }
    text
}
