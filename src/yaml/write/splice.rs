//! Changes part of a string and leaves the rest of its spelling alone: its escapes, its wrapping and its
//! blank lines. The result is decoded again, and is used only if it gives the wanted text.

use std::ops::Range;

use super::output::{CopiedRange, Output};
use super::{Side, Writer};
use crate::yaml::node::{Node, Syntax, flag};
use crate::yaml::scalar::{Chomp, Header, Offsets, decode, quote};
use crate::yaml::{NodeId, Style};

/// A range of the old text, and the range of the new text that replaces it.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

/// A range of the source, and the spelling that replaces it.
type Splice = (Range<usize>, String);

impl Writer<'_, '_> {
    /// Writes an edited string by splicing, and returns whether that was possible.
    pub(super) fn splice(&mut self, id: NodeId) -> bool {
        let tree = self.tree;
        let node = tree.node(id);
        let keeps_style = matches!(
            (node.syntax, tree.style(id)),
            (Syntax::Single, Style::Single)
                | (Syntax::Double, Style::Double)
                | (Syntax::Literal, Style::Literal)
                | (Syntax::Folded, Style::Folded)
        );
        if !keeps_style || tree.tag(id) != tree.parsed_tag(id) || !node.has(flag::ENCODED) || !tree.is_string(id) {
            return false;
        }
        let old = tree.offsets(id);
        let (new, copied_ranges) = self.new_text(id);
        let hunks = hunks(&old.text, &new, &copied_ranges);
        if node.syntax != Syntax::Double {
            self.adopt_style_near(id);
        }
        let Some(splices) = [1, 2].into_iter().find_map(|breaks| self.splices(node, &old, &new, &hunks, breaks)) else {
            return false;
        };
        self.head(id);
        for (range, spelling) in splices {
            self.copy_to(range.start);
            self.out.push(&spelling);
            self.cursor = range.end;
        }
        self.new_comment(id, Side::After);
        true
    }

    /// Returns the string's new text, and the ranges that are known to be copied from its old text.
    fn new_text(&self, id: NodeId) -> (String, Vec<CopiedRange>) {
        let tree = self.tree;
        let Some(source) = tree.edited_embedding(id).filter(|_| !tree.node(id).has(flag::REPLACED)) else {
            return (tree.text(id).unwrap_or_default().into_owned(), Vec::new());
        };
        let mut out = Writer::new(tree, source, Output::tracking_copies()).source();
        let span = &tree.sources[source.0].span;
        let within = |at: usize| at.min(span.end) - span.start;
        let mut copied_ranges = out.copied_ranges.take().unwrap_or_default();
        for copied in &mut copied_ranges {
            copied.source = within(copied.source.start)..within(copied.source.end);
        }
        (out.into_text(), copied_ranges)
    }

    /// Spells each hunk, or returns `None` if the result would not read back. `breaks` is the number of
    /// source line breaks that spell one in the text, which is two where lines fold.
    fn splices(&self, node: &Node, old: &Offsets, new: &str, hunks: &[Hunk], breaks: usize) -> Option<Vec<Splice>> {
        let text = &self.tree.text;
        let indentation = match node.syntax {
            Syntax::Literal | Syntax::Folded => " ".repeat(node.link as usize),
            Syntax::Single if text[node.span()].contains('\n') => self.tree.indentation(node.end()).into(),
            _ => String::new(),
        };
        let mut splices = Vec::new();
        let mut spelling = String::new();
        let mut copied = node.start();
        for hunk in hunks {
            let range = old.source_offset(hunk.old.start)..old.source_offset(hunk.old.end);
            let mut spelled = String::new();
            if node.syntax == Syntax::Double {
                quote::push_escaped(&mut spelled, &new[hunk.new.clone()]);
            } else {
                for (at, c) in new[hunk.new.clone()].char_indices() {
                    match c {
                        '\n' if indentation.is_empty() => return None,
                        '\n' => {
                            let is_last_break = !new[hunk.new.start + at + 1..].starts_with('\n');
                            spelled.push_str(&self.newline.repeat(if is_last_break { breaks } else { 1 }));
                            spelled.push_str(if is_last_break { &indentation } else { "" });
                        }
                        '\'' if node.syntax == Syntax::Single => spelled.push_str("''"),
                        _ => spelled.push(c),
                    }
                }
            }
            if range.start == node.start() || range.start > range.end {
                return None;
            }
            spelling.extend([text.get(copied..range.start)?, &spelled]);
            copied = range.end;
            splices.push((range, spelled));
        }
        spelling.push_str(text.get(copied..node.end())?);
        reads_back(&spelling, node, new).then_some(splices)
    }
}

/// Returns whether a parser would give `spelling` the extent and indentation of `node`, and decode it to
/// `text`.
fn reads_back(spelling: &str, node: &Node, text: &str) -> bool {
    if node.syntax != Syntax::Double && !quote::is_printable(text) {
        return false;
    }
    if spelling.contains("\n---") || spelling.contains("\n...") {
        return false;
    }
    if node.syntax.is_block_scalar() {
        let header = Header::read(spelling.as_bytes());
        let starts_well = header.indent.is_some() || !text.trim_start_matches('\n').starts_with([' ', '\t']);
        let may_end_blank = header.chomp == Chomp::Keep && !node.has(flag::UNTERMINATED);
        let ends_well = may_end_blank || spelling.rsplit('\n').next().is_some_and(|line| !line.trim().is_empty());
        let is_indented = |line: &str| line.bytes().take(node.link as usize).all(|byte| byte == b' ');
        if !(starts_well && ends_well && !text.trim().is_empty() && spelling.lines().skip(1).all(is_indented)) {
            return false;
        }
    }
    let mut decoded = String::with_capacity(text.len());
    decode(spelling, node, &mut decoded);
    decoded == text
}

/// Returns the differences between two texts, given the ranges that are known to be the same.
fn hunks(old: &str, new: &str, copied_ranges: &[CopiedRange]) -> Vec<Hunk> {
    let end = CopiedRange { source: old.len()..old.len(), output: new.len() };
    let mut hunks: Vec<Hunk> = Vec::new();
    let mut from = (0, 0);
    for copied in copied_ranges.iter().chain([&end]) {
        let mut hunk = Hunk { old: from.0..copied.source.start, new: from.1..copied.output };
        from = (copied.source.end, copied.output + copied.source.len());
        let (Some(before), Some(after)) = (old.get(hunk.old.clone()), new.get(hunk.new.clone())) else { continue };
        if before == after {
            continue;
        }
        let prefix = common_length(before.chars(), after.chars());
        let suffix = common_length(before[prefix..].chars().rev(), after[prefix..].chars().rev());
        hunk.old = hunk.old.start + prefix..hunk.old.end - suffix;
        hunk.new = hunk.new.start + prefix..hunk.new.end - suffix;
        // Whole lines are spliced from line end to line end, which leaves the indentation untouched.
        let starts_line = |text: &str, at: usize| text[..at].ends_with('\n');
        let is_apart = hunks.last().is_none_or(|last| last.old.end < hunk.old.start);
        if is_apart
            && starts_line(old, hunk.old.start)
            && starts_line(old, hunk.old.end)
            && starts_line(new, hunk.new.end)
        {
            hunk.old = hunk.old.start - 1..hunk.old.end - 1;
            hunk.new = hunk.new.start - 1..hunk.new.end - 1;
        }
        hunks.push(hunk);
    }
    hunks
}

fn common_length(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}
