//! One field of a selector: a regex that must match the whole text. Most are plain words, and
//! those are never compiled.

use smol_str::SmolStr;

use crate::diagnostic;
use crate::go::{Regexp, RegexpError};
use crate::yaml::{Budget, SharedCounter};

/// Returns whether a pattern has special characters other than dots.
pub fn needs_regex(pattern: &str) -> bool {
    pattern.contains(|c| r"\+*?()|[]{}^$".contains(c))
}

/// If `text` starts with `pattern`, in which a dot stands for any character, returns the rest of `text`.
pub fn strip_dotted<'t>(text: &'t str, pattern: &str) -> Option<&'t str> {
    let mut rest = text.chars();
    pattern.chars().all(|wanted| rest.next().is_some_and(|c| wanted == '.' || wanted == c)).then_some(rest.as_str())
}

#[derive(Debug, Default)]
pub struct Pattern {
    text: SmolStr,
    form: Form,
}

#[derive(Debug, Default)]
enum Form {
    #[default]
    Any,
    Literal,
    /// A word whose only special characters are dots, as in `a.example.test`.
    Dotted,
    Regex(Box<Regexp>),
}

impl Pattern {
    pub fn exact(text: &str) -> Self {
        Self { text: text.into(), form: if text.is_empty() { Form::Any } else { Form::Literal } }
    }

    pub fn regex(text: &str, regex_bytes: &SharedCounter) -> Result<Self, RegexpError> {
        let form = if needs_regex(text) {
            Form::Regex(Box::new(Regexp::anchored(text, regex_bytes)?))
        } else if text.contains('.') {
            Form::Dotted
        } else {
            return Ok(Self::exact(text));
        };
        Ok(Self { text: text.into(), form })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the one text that the pattern matches, if it has no special characters.
    pub fn literal(&self) -> Option<&str> {
        matches!(self.form, Form::Literal).then_some(&self.text)
    }

    pub fn is_any(&self) -> bool {
        matches!(self.form, Form::Any)
    }

    /// Returns whether the pattern spells out `text`, alone or among alternatives.
    pub fn names(&self, text: &str) -> bool {
        !text.is_empty() && self.text.split(|c| "|()^$".contains(c)).any(|word| word == text)
    }

    /// Returns the positions of the pattern's dots, or `None` if the pattern is too complex for an index.
    pub fn wildcards(&self) -> Option<Vec<usize>> {
        match self.form {
            Form::Literal => Some(Vec::new()),
            Form::Dotted => Some(self.text.chars().enumerate().filter(|&(_, c)| c == '.').map(|(at, _)| at).collect()),
            _ => None,
        }
    }

    /// Returns whether the pattern matches all of `text`, and charges the comparison to `budget`.
    pub fn matches(&self, text: &str, budget: &Budget) -> diagnostic::Result<bool> {
        budget.charge(match &self.form {
            Form::Any => return Ok(true),
            Form::Literal | Form::Dotted => 1,
            Form::Regex(regex) => 1 + regex.effort(text),
        })?;
        Ok(self.is_match(text))
    }

    /// Does the same as [`Self::matches`], for a caller that counts its work itself.
    pub fn is_match(&self, text: &str) -> bool {
        match &self.form {
            Form::Any => true,
            Form::Literal => self.text == text,
            Form::Dotted => strip_dotted(text, &self.text) == Some(""),
            Form::Regex(regex) => regex.is_match(text),
        }
    }
}
