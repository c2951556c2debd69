//! Finds setters' values in a field's text, as whole words only. Else `replicas=3` would mark `s3-sync`,
//! `1.3.0` and `3000`, and the next value would rewrite them all.

use std::ops::Range;

use crate::schema::is_version_name;

/// A setter whose value is a scalar.
pub(super) struct ScalarSetter {
    pub name: String,
    pub value: String,
}

/// The setters that a search of one text found.
#[derive(Default)]
pub(super) struct WordMatches<'w> {
    /// The text, with `${name}` in the place of each match.
    pub pattern: String,
    /// The setters that matched, each once.
    pub whole: Vec<&'w str>,
    /// The setters whose value was only part of a word or a number, each once.
    pub partial: Vec<&'w str>,
}

/// Searches `range` of the text from left to right. At each place the first of `words` that fits wins.
pub(super) fn search<'w>(words: &'w [ScalarSetter], text: &str, range: Range<usize>) -> WordMatches<'w> {
    let mut matches = WordMatches::default();
    let mut offset = range.start;
    let add = |names: &mut Vec<&'w str>, word: &'w ScalarSetter| {
        if !names.contains(&word.name.as_str()) {
            names.push(&word.name);
        }
    };
    while let Some(rest) = text.get(offset..range.end)
        && let Some(first) = rest.chars().next()
    {
        let mut candidates = words.iter().filter(|word| rest.starts_with(&word.value));
        if let Some(word) = candidates.clone().find(|word| word.is_whole_at(text, offset)) {
            matches.pattern.extend(["${", &word.name, "}"]);
            add(&mut matches.whole, word);
            offset += word.value.len();
            continue;
        }
        if let Some(word) = candidates.next() {
            add(&mut matches.partial, word);
        }
        matches.pattern.push(first);
        offset += first.len_utf8();
    }
    matches
}

impl ScalarSetter {
    fn is_whole_at(&self, text: &str, offset: usize) -> bool {
        let follows_v = || text[..offset].ends_with('v') && self.is_version() && is_boundary(text, offset - 1);
        (is_boundary(text, offset) || follows_v()) && is_boundary(text, offset + self.value.len())
    }

    /// Returns whether the value is a version, which may follow a `v`. A lone number is one only by its setter's name,
    /// since `replicas=1` does not mean the label `v1`.
    fn is_version(&self) -> bool {
        self.value.starts_with(|c: char| c.is_ascii_digit())
            && (self.value.contains('.') || is_version_name(&self.name))
    }
}

/// Returns whether a cut at `offset` leaves every word and every dotted number in one piece.
fn is_boundary(text: &str, offset: usize) -> bool {
    let (before, after) = text.split_at(offset);
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_digit = |c: char| c.is_ascii_digit();
    let joins_digits = |before: &str, after: &str| before.ends_with(is_digit) && after.starts_with(is_digit);
    let cuts_word = before.ends_with(is_word) && after.starts_with(is_word);
    let cuts_number = after.strip_prefix('.').is_some_and(|after| joins_digits(before, after))
        || before.strip_suffix('.').is_some_and(|before| joins_digits(before, after));
    !cuts_word && !cuts_number
}
