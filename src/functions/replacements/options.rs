//! The options of a source or a target, and the parts of a field's text that they select.

use std::borrow::Cow;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use regex::Regex;
use smallvec::SmallVec;

use super::config::OptionsConfig;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, plural};
use crate::go::Regexp;
use crate::yaml::{Tree, steps_in};

/// The part of the text between the prefix and the suffix that is read or written.
#[derive(Default)]
enum TextPart {
    #[default]
    Whole,
    /// The part at an index, once the text is split at a delimiter.
    Delimited(String, i64),
    /// The first group of a pattern, or else its whole match.
    Matched(Regexp),
}

/// The checked `options` of a source or a target.
#[derive(Default)]
pub(super) struct FieldOptions {
    prefix: String,
    suffix: String,
    part: TextPart,
    pub is_base64: bool,
    pub creates: bool,
    pub is_optional: bool,
    pub if_absent: bool,
    pub join: Option<String>,
}

impl FieldOptions {
    pub fn of_source(tree: &Tree, config: Option<Box<OptionsConfig>>, location: &ConfigLocation) -> Result<Self> {
        if config.as_ref().is_some_and(|config| config.if_absent) {
            return Err(location.error("`ifAbsent` is an option of a target").hint("move it there"));
        }
        Self::new(tree, config, location)
    }

    pub fn of_target(tree: &Tree, config: Option<Box<OptionsConfig>>, location: &ConfigLocation) -> Result<Self> {
        if config.as_ref().is_some_and(|config| config.join.is_some()) {
            return Err(location.error("`join` is an option of a source").hint("move it there"));
        }
        Self::new(tree, config, location)
    }

    fn new(tree: &Tree, config: Option<Box<OptionsConfig>>, location: &ConfigLocation) -> Result<Self> {
        let Some(config) = config else { return Ok(Self::default()) };
        if config.index != 0 && config.delimiter.is_empty() {
            return Err(location
                .error("there is an `index`, but no `delimiter` to split the text at")
                .hint("add one; to pick an item of a list, put its index in the path")
                .hide_source_line(true));
        }
        let part = match (config.delimiter.is_empty(), config.pattern.is_empty()) {
            (true, true) => TextPart::Whole,
            (false, true) => TextPart::Delimited(config.delimiter, config.index),
            (true, false) => TextPart::Matched(
                Regexp::new(&config.pattern, &tree.budget.regex_bytes)
                    .map_err(|reason| location.error(format!("`pattern` {reason}")))?,
            ),
            (false, false) => return Err(location.error("the options have both `pattern` and `delimiter`; drop one")),
        };
        Ok(Self {
            prefix: config.prefix,
            suffix: config.suffix,
            part,
            is_base64: config.encoding.is_some(),
            creates: config.create || config.if_absent,
            is_optional: config.optional,
            if_absent: config.if_absent,
            join: config.join,
        })
    }

    /// Whether the field is taken as text, rather than as a value of any type.
    pub fn is_textual(&self) -> bool {
        self.is_base64 || self.is_partial() || self.join.is_some()
    }

    /// Whether only a part of the text is read or written.
    fn is_partial(&self) -> bool {
        self.is_selective() || !matches!(self.part, TextPart::Whole)
    }

    /// Whether the options skip texts that lack a prefix, a suffix or a match.
    pub fn is_selective(&self) -> bool {
        !self.prefix.is_empty() || !self.suffix.is_empty() || matches!(self.part, TextPart::Matched(_))
    }

    /// Says what a text must have to be selected, as in `the prefix "--v="`.
    pub fn describe(&self) -> String {
        let pattern = if let TextPart::Matched(regex) = &self.part { regex.as_str() } else { "" };
        let needs =
            [("the prefix", self.prefix.as_str()), ("the suffix", &self.suffix), ("a match for the pattern", pattern)];
        let needs: Vec<_> =
            needs.iter().filter(|(_, text)| !text.is_empty()).map(|(what, text)| format!("{what} `{text}`")).collect();
        if needs.is_empty() { "any text".into() } else { needs.join(" and ") }
    }

    fn decode<'t>(&self, text: &'t str) -> Result<Cow<'t, str>> {
        if !self.is_base64 {
            return Ok(text.into());
        }
        let bytes = STANDARD_NO_PAD.decode(text.replace(char::is_whitespace, "").trim_end_matches('='));
        let bytes = bytes.map_err(|_| {
            Diagnostic::new(Code::InvalidEncoding, "the field is not base64")
                .hint("drop `encoding` for a field that holds plain text")
        })?;
        String::from_utf8(bytes).map(Cow::Owned).map_err(|_| {
            Diagnostic::new(Code::InvalidEncoding, "the field, once decoded from base64, is not UTF-8 text")
        })
    }

    fn encode(&self, text: String) -> String {
        if self.is_base64 { STANDARD.encode(text) } else { text }
    }

    /// Returns the text between the prefix and the suffix, if it has both.
    fn strip_affixes<'t>(&self, text: &'t str) -> Option<&'t str> {
        text.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix)
    }

    /// Whether the prefix and the suffix are first looked for in each line of this text.
    fn applies_per_line(&self, text: &str) -> bool {
        let delimiter = if let TextPart::Delimited(delimiter, _) = &self.part { delimiter.as_str() } else { "" };
        !(self.prefix.is_empty() && self.suffix.is_empty())
            && text.contains('\n')
            && ![&self.prefix, &self.suffix, delimiter].iter().any(|given| given.contains('\n'))
    }

    /// Returns the ranges between the prefix and the suffix: in each line that has them, or else in the whole text.
    fn spans(&self, text: &str) -> SmallVec<[Range<usize>; 1]> {
        let span = |start: usize, affixed: &str| {
            let start = start + self.prefix.len();
            let inner = self.strip_affixes(affixed)?;
            let counts =
                !matches!(&self.part, TextPart::Matched(regex) if affixed.len() < text.len() && !regex.is_match(inner));
            counts.then(|| start..start + inner.len())
        };
        let mut spans = SmallVec::new();
        let mut start = 0;
        if self.applies_per_line(text) {
            for line in text.split_inclusive('\n') {
                spans.extend(span(start, line.trim_end_matches(['\r', '\n'])));
                start += line.len();
            }
        }
        if spans.is_empty() || self.has_part_only_as_a_whole(text, &spans) {
            spans = span(0, text).into_iter().collect();
        }
        spans
    }

    /// Whether none of `lines` has the delimiter, while splitting the whole text gives a part that lies within one
    /// line.
    fn has_part_only_as_a_whole(&self, text: &str, lines: &[Range<usize>]) -> bool {
        let TextPart::Delimited(delimiter, index) = &self.part else { return false };
        let part = usize::try_from(*index).ok().and_then(|index| self.strip_affixes(text)?.split(delimiter).nth(index));
        part.is_some_and(|part| !part.contains('\n'))
            && !lines.iter().any(|line| text[line.clone()].contains(delimiter))
    }

    /// Whether the text, or a line of it, has the prefix and the suffix.
    pub fn has_affixes(&self, text: &str) -> bool {
        self.decode(text).is_ok_and(|text| {
            self.strip_affixes(&text).is_some()
                || (self.applies_per_line(&text) && text.lines().any(|line| self.strip_affixes(line).is_some()))
        })
    }

    /// Returns the parts of `text` that a source reads: one, or one for each selected line.
    pub fn extract(&self, tree: &Tree, text: &str) -> Result<Vec<String>> {
        let text = self.decode(text)?;
        self.charge_search(tree, &text)?;
        let parts = self.spans(&text).into_iter().filter_map(|span| self.part_of(&text[span]).transpose());
        parts.map(|part| part.map(String::from)).collect()
    }

    fn charge_search(&self, tree: &Tree, text: &str) -> Result<()> {
        let effort = if let TextPart::Matched(regex) = &self.part { regex.effort(text) } else { steps_in(text.len()) };
        Ok(tree.budget.charge(1 + effort)?)
    }

    fn part_of<'t>(&self, inner: &'t str) -> Result<Option<&'t str>> {
        Ok(match &self.part {
            TextPart::Whole => Some(inner),
            TextPart::Matched(regex) => {
                regex.captures(inner).and_then(|found| found.get(group(regex))).map(|found| found.as_str())
            }
            TextPart::Delimited(delimiter, index) => {
                let part = usize::try_from(*index).ok().and_then(|index| inner.split(delimiter).nth(index));
                if part.is_none() && !self.is_optional {
                    let parts = plural(inner.split(delimiter).count(), "part");
                    return Err(Diagnostic::new(
                        Code::IndexOutOfRange,
                        format!("the index {index} is out of range: split at {delimiter:?}, the text has {parts}"),
                    )
                    .hint("a source's index counts from 0"));
                }
                part
            }
        })
    }

    /// Returns `old` with `value` in place of each selected part, or none if the options select nothing in it.
    pub fn splice(&self, tree: &Tree, old: &str, value: &str) -> Result<Option<String>> {
        if !self.is_partial() {
            return Ok(Some(self.encode(value.into())));
        }
        let old = self.decode(old)?;
        self.charge_search(tree, &old)?;
        let mut new = String::with_capacity(old.len() + value.len());
        let mut copied = None;
        let mut put = |span: Range<usize>, text: &str| {
            new.extend([old.get(copied.unwrap_or(0)..span.start).unwrap_or(""), text]);
            copied = Some(span.end);
            tree.spend(value.len())
        };
        for span in self.spans(&old) {
            let start = span.start;
            let inner = &old[span.clone()];
            match &self.part {
                TextPart::Matched(regex) => {
                    for found in regex.captures_iter(inner).filter_map(|found| found.get(group(regex))) {
                        put(start + found.start()..start + found.end(), value)?;
                    }
                }
                _ => put(span, &self.in_place_of(inner, value))?,
            }
        }
        Ok(copied.map(|copied| self.encode(new + &old[copied..])))
    }

    /// Returns the text of a target that is created. `initial_text` is what its path gives it, as `[=text]` does.
    pub fn new_text(&self, initial_text: &str, value: &str) -> String {
        self.encode(
            [&self.prefix, &*self.in_place_of(self.strip_affixes(initial_text).unwrap_or(""), value), &self.suffix]
                .concat(),
        )
    }

    /// Returns `old` with one more line that holds `value`, or none if the options do not apply per line.
    pub fn with_new_line(&self, old: &str, value: &str) -> Result<Option<String>> {
        let old = self.decode(old)?;
        let line_break = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let (before, after) = if old.ends_with('\n') { ("", line_break) } else { (line_break, "") };
        let new = || [&old, before, &self.prefix, &self.in_place_of("", value), &self.suffix, after].concat();
        Ok(self.applies_per_line(&old).then(|| self.encode(new())))
    }

    /// Returns `inner` with `value` as its delimited part. An index out of range prepends or appends, as in
    /// kustomize.
    fn in_place_of<'v>(&self, inner: &str, value: &'v str) -> Cow<'v, str> {
        let TextPart::Delimited(delimiter, index) = &self.part else { return value.into() };
        let mut parts: Vec<&str> = inner.split(delimiter).collect();
        match usize::try_from(*index) {
            Err(_) => parts.insert(0, value),
            Ok(index) if index >= parts.len() => parts.push(value),
            Ok(index) => parts[index] = value,
        }
        parts.join(delimiter).into()
    }
}

/// Returns the number of the capture that counts: the first group, or else the whole match.
fn group(regex: &Regex) -> usize {
    usize::from(regex.captures_len() > 1)
}
