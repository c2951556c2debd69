//! Go's regular expressions. Every pattern that a user writes is compiled here.

use std::error::Error;
use std::ops::Deref;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use regex::{Regex, RegexBuilder};
use regex_automata::nfa::thompson::{self, pikevm::PikeVM};
use regex_automata::util::syntax;

use super::search_cost::Effort;

/// The most bytes in a compiled pattern.
pub const MAX_COMPILED: usize = 4 << 20;
const MAX_LENGTH: usize = 16 << 10;
/// The most memory in all the patterns that are kept at one time.
const MAX_KEPT: usize = 512 << 20;
pub const TOO_MANY: &str = "takes all patterns together past the limit of 512 MiB; use fewer, or smaller repeat counts";

static KEPT: AtomicUsize = AtomicUsize::new(0);

/// A regex that counts against the limit for as long as it lives.
#[derive(Debug)]
pub struct Compiled {
    regex: Regex,
    cost: usize,
    effort: Effort,
}

impl Compiled {
    /// About the steps of the work limit that a search takes.
    pub fn effort(&self, text: &str) -> usize {
        self.effort.on(text, 8)
    }
}

impl Deref for Compiled {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.regex
    }
}

impl Drop for Compiled {
    fn drop(&mut self) {
        KEPT.fetch_sub(self.cost, Relaxed);
    }
}

/// The error goes after "the pattern", and does not quote it: it may come from a variable.
pub fn compile(pattern: &str, size_limit: usize) -> Result<Compiled, String> {
    build(pattern, size_limit, ["", ""])
}

/// A pattern that must match the whole text.
pub fn compile_whole(pattern: &str) -> Result<Compiled, String> {
    check_length(pattern)?;
    // On its own first, so that a stray `)` cannot close the group around it.
    syntax::parse(&translate(pattern)).map_err(|report| malformed(&report.to_string()))?;
    build(pattern, MAX_COMPILED, ["^(?:", ")$"])
}

/// The memory of the patterns that live now. The time to compile them is in proportion to it.
pub fn kept_bytes() -> usize {
    KEPT.load(Relaxed)
}

/// A pattern that checks a few values. It runs on the simplest of the `regex` crate's engines, so
/// that a binary with no other patterns need not link the rest.
pub struct Checker(PikeVM, Effort);

impl Checker {
    /// The error is as that of [`compile`].
    pub fn new(pattern: &str) -> Result<Self, String> {
        check_length(pattern)?;
        let limit = thompson::Config::new().nfa_size_limit(Some(MAX_COMPILED));
        let built = PikeVM::builder().thompson(limit).build(&translate(pattern));
        let built = built.map_err(|error| error.source().map_or_else(too_large, |why| malformed(&why.to_string())))?;
        let effort = Effort::of(pattern, built.get_nfa().memory_usage(), false);
        Ok(Self(built, effort))
    }

    /// As [`Compiled::effort`]. Each search begins by making room for all the states.
    pub fn effort(&self, text: &str) -> usize {
        self.1.on(text, 1).saturating_add(self.size() / 256)
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(&mut self.0.create_cache(), text)
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.0.get_nfa().memory_usage()
    }
}

fn check_length(pattern: &str) -> Result<(), String> {
    if pattern.len() > MAX_LENGTH {
        return Err(format!("is longer than the limit of {} KiB; shorten it", MAX_LENGTH >> 10));
    }
    Ok(())
}

fn malformed(report: &str) -> String {
    let cause = report.lines().last().unwrap_or_default().trim_start_matches("error: ");
    format!("is not a regular expression: {cause}; use Go's syntax")
}

fn too_large() -> String {
    format!("compiles to more than the limit of {} MiB; use smaller repeat counts", MAX_COMPILED >> 20)
}

fn build(pattern: &str, size_limit: usize, [before, after]: [&str; 2]) -> Result<Compiled, String> {
    check_length(pattern)?;
    let mut builder = RegexBuilder::new(&[before, &translate(pattern), after].concat());
    // The crate does not tell a regex's size, only whether it fits.
    for size in [4 << 10, 32 << 10, 256 << 10].into_iter().filter(|&size| size < size_limit).chain([size_limit]) {
        match builder.size_limit(size).build() {
            Ok(regex) => {
                // It has an automaton for each direction, and searches need room too.
                let cost = 3 * size + 64 * pattern.len();
                let (compiled, kept) = (
                    Compiled { regex, cost, effort: Effort::of(pattern, size, !before.is_empty()) },
                    KEPT.fetch_add(cost, Relaxed) + cost,
                );
                return if kept > MAX_KEPT { Err(TOO_MANY.into()) } else { Ok(compiled) };
            }
            Err(regex::Error::Syntax(report)) => return Err(malformed(&report)),
            Err(_) => {}
        }
    }
    Err(too_large())
}

/// Respells what Go and the `regex` crate read differently. Above all, Go's `\d`, `\w`, `\s` and `\b` are ASCII.
fn translate(pattern: &str) -> String {
    let mut out = String::new();
    let mut rest = pattern;
    while let Some(c) = take_char(&mut rest) {
        match c {
            '\\' => translate_escape(&mut rest, &mut out),
            '[' => translate_class(&mut rest, &mut out),
            '{' if !starts_with_count(rest) => out.push_str(r"\{"),
            _ => out.push(c),
        }
    }
    out
}

fn take_char(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

fn starts_with_count(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',').starts_with('}')
}

fn translate_escape(rest: &mut &str, out: &mut String) {
    match take_char(rest) {
        Some('d') => out.push_str("[0-9]"),
        Some('D') => out.push_str("[^0-9]"),
        Some('w') => out.push_str("[0-9A-Za-z_]"),
        Some('W') => out.push_str("[^0-9A-Za-z_]"),
        Some('s') => out.push_str(r"[\t\n\f\r ]"),
        Some('S') => out.push_str(r"[^\t\n\f\r ]"),
        Some('b') => out.push_str(r"(?-u:\b)"),
        Some('B') => out.push_str(r"(?-u:\B)"),
        Some(c @ ('<' | '>')) => out.push(c),
        Some('Q') => {
            let (literal, after) = rest.split_once(r"\E").unwrap_or((rest, ""));
            out.push_str(&regex::escape(literal));
            *rest = after;
        }
        Some(c @ ('p' | 'P' | 'x')) if rest.starts_with('{') => {
            let (name, after) = rest.split_at(rest.find('}').map_or(rest.len(), |at| at + 1));
            out.extend(['\\', c]);
            out.push_str(name);
            *rest = after;
        }
        other => out.extend(['\\'].into_iter().chain(other)),
    }
}

/// Go has no nested classes, and no `&&`, `~~` or `--` between them.
fn translate_class(rest: &mut &str, out: &mut String) {
    out.push('[');
    if let Some(after) = rest.strip_prefix('^') {
        out.push('^');
        *rest = after;
    }
    let start = out.len();
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix(']').filter(|_| out.len() > start) {
            out.push(']');
            *rest = after;
            return;
        }
        let is_set = rest.starts_with("[:") || [r"\d", r"\w", r"\s"].iter().any(|set| rest.starts_with(set));
        translate_member(rest, out);
        if let Some(after) = rest.strip_prefix('-').filter(|after| !is_set && !after.starts_with(']')) {
            out.push('-');
            *rest = after;
            translate_member(rest, out);
        }
    }
}

fn translate_member(rest: &mut &str, out: &mut String) {
    if let Some(end) = rest.starts_with("[:").then(|| rest.find(":]")).flatten() {
        out.push_str(&rest[..end + 2]);
        *rest = &rest[end + 2..];
        return;
    }
    match take_char(rest) {
        Some('\\') => translate_escape(rest, out),
        Some(c @ ('[' | ']' | '&' | '~' | '-' | '^')) => out.extend(['\\', c]),
        other => out.extend(other),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_patterns_as_go_does() {
        for (pattern, text, matches) in [
            (r"^\d+$", "١٢", false),
            (r"^[\w-.]+$", "a-b.c", true),
            (r"^[^\s]+$", "a\u{a0}b", true),
            (r"^[a&&b]$", "&", true),
            (r"^[[a]$", "[", true),
            (r"^[]a]$", "]", true),
            (r"^[+--]$", ",", true),
            (r"^[[:alpha:]-]{2,3}$", "a-", true),
            (r"^${a}|^{x}$", "{x}", true),
            (r"^\Qa.b\E$", "axb", false),
            (r"^\<\p{L}\x{41}\>$", "<éA>", true),
        ] {
            assert_eq!(compile(pattern, MAX_COMPILED).unwrap().is_match(text), matches, "{pattern}");
        }
    }
}
