//! The part of a field's text that a source reads or a target changes.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use regex::Regex;

use super::config::OptionsConfig;
use crate::edit::Editor;
use crate::krm::go_pattern::{MAX_COMPILED, compile};
use crate::krm::{Diagnostic, Result, Site, plural};
use crate::yaml::Tree;

#[derive(Default)]
enum Part {
    #[default]
    Whole,
    Delimited(String, i64),
    Matched(Regex),
}

#[derive(Default)]
pub(super) struct Options {
    prefix: String,
    suffix: String,
    part: Part,
    pub is_base64: bool,
    pub creates: bool,
    pub is_optional: bool,
    has_idle_index: bool,
}

impl Options {
    pub fn new(config: Option<Box<OptionsConfig>>, site: &Site) -> Result<Self> {
        let Some(config) = config else { return Ok(Self::default()) };
        let has_idle_index = config.index != 0 && config.delimiter.is_empty();
        let part = match (config.delimiter.is_empty(), config.pattern.is_empty()) {
            (true, true) => Part::Whole,
            (false, true) => Part::Delimited(config.delimiter, config.index),
            (true, false) => Part::Matched(
                compile(&config.pattern, MAX_COMPILED).map_err(|why| site.error(format!("`pattern` {why}")))?,
            ),
            (false, false) => return Err(site.error("the options have both `pattern` and `delimiter`; drop one")),
        };
        let (is_base64, creates, is_optional) = (config.encoding.is_some(), config.create, config.optional);
        Ok(Self { prefix: config.prefix, suffix: config.suffix, part, is_base64, creates, is_optional, has_idle_index })
    }

    /// kustomize accepts these, so they are no errors.
    pub fn warn_of_slips(&self, editor: &mut Editor) {
        if self.has_idle_index {
            let warning = Diagnostic::new("`index` is ignored, because there is no `delimiter` to split the text at");
            editor
                .warn(warning.hint("add one; to pick an item of a list, put its index in the path").hiding_line(true));
        }
    }

    /// Whether the field is taken as text, rather than as a value of any type.
    pub fn is_textual(&self) -> bool {
        self.is_base64 || self.is_partial()
    }

    fn is_partial(&self) -> bool {
        self.is_selective() || !matches!(self.part, Part::Whole)
    }

    /// Whether some texts are passed over.
    pub fn is_selective(&self) -> bool {
        !self.prefix.is_empty() || !self.suffix.is_empty() || matches!(self.part, Part::Matched(_))
    }

    /// What a text must have, as in `the prefix "--v="`.
    pub fn describe(&self) -> String {
        let pattern = if let Part::Matched(regex) = &self.part { regex.as_str() } else { "" };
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
            Diagnostic::new("the field is not base64").hint("drop `encoding` for a field that holds plain text")
        })?;
        String::from_utf8(bytes)
            .map(Cow::Owned)
            .map_err(|_| Diagnostic::new("the field, once decoded from base64, is not UTF-8 text"))
    }

    fn encode(&self, text: String) -> String {
        if self.is_base64 { STANDARD.encode(text) } else { text }
    }

    fn between<'t>(&self, text: &'t str) -> Option<&'t str> {
        text.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix)
    }

    /// Whether the text has the prefix and the suffix.
    pub fn frames(&self, text: &str) -> bool {
        self.decode(text).is_ok_and(|text| self.between(&text).is_some())
    }

    /// A source's part of `text`; none if the text is passed over.
    pub fn cut(&self, text: &str) -> Result<Option<String>> {
        let text = self.decode(text)?;
        let Some(inner) = self.between(&text) else { return Ok(None) };
        let part = match &self.part {
            Part::Whole => Some(inner),
            Part::Matched(regex) => {
                regex.captures(inner).and_then(|found| found.get(group(regex))).map(|found| found.as_str())
            }
            Part::Delimited(delimiter, index) => {
                let part = usize::try_from(*index).ok().and_then(|index| inner.split(delimiter).nth(index));
                if part.is_none() && !self.is_optional {
                    let parts = plural(inner.split(delimiter).count(), "part");
                    return Err(Diagnostic::new(format!(
                        "the index {index} is out of range: split at {delimiter:?}, the text has {parts}"
                    ))
                    .hint("a source's index counts from 0"));
                }
                part
            }
        };
        Ok(part.map(String::from))
    }

    /// `old` with `value` in the place of a target's part; none if the text is passed over.
    pub fn splice(&self, tree: &Tree, old: &str, value: &str) -> Result<Option<String>> {
        if !self.is_partial() {
            return Ok(Some(self.encode(value.into())));
        }
        let old = self.decode(old)?;
        let Some(inner) = self.between(&old) else { return Ok(None) };
        let Part::Matched(regex) = &self.part else { return Ok(Some(self.framed(inner, value))) };
        let (mut new, mut copied) = (self.prefix.clone(), None);
        for found in regex.captures_iter(inner).filter_map(|found| found.get(group(regex))) {
            tree.spend(value.len())?;
            new.extend([inner.get(copied.unwrap_or(0)..found.start()).unwrap_or(""), value]);
            copied = Some(found.end());
        }
        Ok(copied.map(|copied| self.encode(new + &inner[copied..] + &self.suffix)))
    }

    /// The text for a target that is made, from the `seed` that its path gives it.
    pub fn fresh(&self, seed: &str, value: &str) -> String {
        self.framed(self.between(seed).unwrap_or(""), value)
    }

    fn framed(&self, inner: &str, value: &str) -> String {
        let Part::Delimited(delimiter, index) = &self.part else {
            return self.encode([&self.prefix, value, &self.suffix].concat());
        };
        let mut parts: Vec<&str> = inner.split(delimiter).collect();
        match usize::try_from(*index) {
            Err(_) => parts.insert(0, value),
            Ok(index) if index >= parts.len() => parts.push(value),
            Ok(index) => parts[index] = value,
        }
        self.encode([self.prefix.as_str(), &parts.join(delimiter), &self.suffix].concat())
    }
}

/// The first group, or else the whole match.
fn group(regex: &Regex) -> usize {
    usize::from(regex.captures_len() > 1)
}
