//! Go's regular expressions. Every pattern that a user writes is compiled here.

use std::error::Error;
use std::fmt;
use std::ops::Deref;

use regex::{Regex, RegexBuilder};
use regex_automata::nfa::thompson::{self, pikevm::PikeVM};
use regex_automata::util::syntax;

use super::search_cost::SearchCost;
use crate::yaml::SharedCounter;

/// The most bytes in one compiled pattern.
pub(super) const MAX_COMPILED: usize = 4 << 20;
/// The most bytes in the text of a pattern.
const MAX_LENGTH: usize = 16 << 10;
/// The most memory in all the patterns that a run holds at one time.
const MAX_TOTAL: usize = 512 << 20;

/// Why a pattern cannot be compiled.
///
/// The message continues a sentence such as "the pattern ...". It never quotes the pattern, which may
/// come from a secret variable.
#[derive(Debug, PartialEq)]
pub enum RegexpError {
    Syntax(String),
    TooLong,
    TooLarge,
    /// The pattern is valid, but the run's patterns together need too much memory.
    TooMany,
}

impl RegexpError {
    /// Keeps only the cause from the `regex` crate's report, whose other lines quote the pattern.
    fn syntax(report: &str) -> Self {
        Self::Syntax(report.lines().last().unwrap_or_default().trim_start_matches("error: ").into())
    }
}

impl fmt::Display for RegexpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(cause) => write!(f, "is not a regular expression: {cause}; use Go's syntax"),
            Self::TooLong => write!(f, "is longer than the limit of {} KiB; shorten it", MAX_LENGTH >> 10),
            Self::TooLarge => {
                write!(f, "compiles to more than the limit of {} MiB; use smaller repeat counts", MAX_COMPILED >> 20)
            }
            Self::TooMany => write!(
                f,
                "takes all patterns together past the limit of {} MiB; use fewer, or smaller repeat counts",
                MAX_TOTAL >> 20
            ),
        }
    }
}

/// A compiled pattern, whose memory counts against its run's limit until it is dropped.
#[derive(Debug)]
pub struct Regexp {
    regex: Regex,
    search_cost: SearchCost,
    /// This pattern's share of `total_bytes`.
    bytes: usize,
    total_bytes: SharedCounter,
}

impl Regexp {
    /// Compiles a pattern that may match anywhere in a text. `total_bytes` is the run's `regex_bytes`.
    pub fn new(pattern: &str, total_bytes: &SharedCounter) -> Result<Self, RegexpError> {
        Self::with_size_limit(pattern, MAX_COMPILED, total_bytes)
    }

    /// Compiles a pattern that must match the whole text.
    pub fn anchored(pattern: &str, total_bytes: &SharedCounter) -> Result<Self, RegexpError> {
        check_length(pattern)?;
        // The pattern is first parsed alone, so that a stray `)` cannot close the group around it.
        syntax::parse(&translate(pattern)).map_err(|report| RegexpError::syntax(&report.to_string()))?;
        Self::build(pattern, MAX_COMPILED, true, total_bytes)
    }

    pub(super) fn with_size_limit(
        pattern: &str,
        size_limit: usize,
        total_bytes: &SharedCounter,
    ) -> Result<Self, RegexpError> {
        check_length(pattern)?;
        Self::build(pattern, size_limit, false, total_bytes)
    }

    fn build(
        pattern: &str,
        size_limit: usize,
        is_anchored: bool,
        total_bytes: &SharedCounter,
    ) -> Result<Self, RegexpError> {
        let translated = translate(pattern);
        let mut builder = RegexBuilder::new(&if is_anchored { format!("^(?:{translated})$") } else { translated });
        // The crate does not tell a regex's size, only whether it fits.
        for size in [4 << 10, 32 << 10, 256 << 10].into_iter().filter(|&size| size < size_limit).chain([size_limit]) {
            let regex = match builder.size_limit(size).build() {
                Ok(regex) => regex,
                Err(regex::Error::Syntax(report)) => return Err(RegexpError::syntax(&report)),
                Err(_) => continue,
            };
            // A regex has an automaton for each direction, and searches need room too.
            let bytes = 3 * size + 64 * pattern.len();
            let search_cost = SearchCost::of(pattern, size, is_anchored);
            let regexp = Self { regex, search_cost, bytes, total_bytes: total_bytes.clone() };
            return if total_bytes.add(bytes) > MAX_TOTAL { Err(RegexpError::TooMany) } else { Ok(regexp) };
        }
        Err(RegexpError::TooLarge)
    }

    /// Estimates the steps of the work limit that a search of `text` takes.
    pub fn effort(&self, text: &str) -> usize {
        self.search_cost.steps(text, 8)
    }
}

impl Deref for Regexp {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.regex
    }
}

impl Drop for Regexp {
    fn drop(&mut self) {
        self.total_bytes.subtract(self.bytes);
    }
}

/// A pattern that only tests a few values. It runs on the simplest of the `regex` crate's engines, so
/// that a binary with no other patterns need not link the rest.
pub struct NfaRegexp {
    engine: PikeVM,
    search_cost: SearchCost,
}

impl NfaRegexp {
    pub fn new(pattern: &str) -> Result<Self, RegexpError> {
        check_length(pattern)?;
        let limit = thompson::Config::new().nfa_size_limit(Some(MAX_COMPILED));
        let engine = PikeVM::builder().thompson(limit).build(&translate(pattern)).map_err(|error| {
            error.source().map_or(RegexpError::TooLarge, |report| RegexpError::syntax(&report.to_string()))
        })?;
        let search_cost = SearchCost::of(pattern, engine.get_nfa().memory_usage(), false);
        Ok(Self { engine, search_cost })
    }

    /// Estimates the steps of a search, which begins by making room for all the automaton's states.
    pub fn effort(&self, text: &str) -> usize {
        self.search_cost.steps(text, 1).saturating_add(self.size() / 256)
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.engine.is_match(&mut self.engine.create_cache(), text)
    }

    /// Returns the bytes of the compiled pattern.
    pub fn size(&self) -> usize {
        self.engine.get_nfa().memory_usage()
    }
}

fn check_length(pattern: &str) -> Result<(), RegexpError> {
    if pattern.len() > MAX_LENGTH { Err(RegexpError::TooLong) } else { Ok(()) }
}

/// Rewrites a Go pattern for the `regex` crate. Above all, Go's `\d`, `\w`, `\s` and `\b` are ASCII.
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

/// Rewrites a character class. Go has no nested classes, and no `&&`, `~~` or `--` between them.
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
            assert_eq!(Regexp::new(pattern, &SharedCounter::default()).unwrap().is_match(text), matches, "{pattern}");
        }
    }

    #[test]
    fn only_the_live_patterns_of_the_same_run_count_against_the_limit() {
        let total_bytes = SharedCounter::default();
        let first = Regexp::new("a+", &total_bytes).unwrap();
        total_bytes.add(MAX_TOTAL - first.bytes);
        assert_eq!(Regexp::new("b+", &total_bytes).err(), Some(RegexpError::TooMany));
        assert!(Regexp::new("b+", &SharedCounter::default()).is_ok());
        drop(first);
        assert!(Regexp::new("b+", &total_bytes).is_ok());
    }
}
