//! Functions on strings. As in Go, lengths and offsets count bytes.

use super::call::{Call, Function};
use crate::go::template::context::{ENTRY_COST, check_text};
use crate::go::template::{Datum, Result};

pub const FUNCTIONS: &[Function] = &[
    Function("upper", 1..=1, |call| call.new_text(call.text(0)?.chars().map(upper).collect::<String>())),
    Function("lower", 1..=1, |call| call.new_text(call.text(0)?.chars().map(lower).collect::<String>())),
    Function("title", 1..=1, |call| change_initials(call, upper, is_separator)),
    Function("untitle", 1..=1, |call| change_initials(call, lower, char::is_whitespace)),
    Function("trim", 1..=1, |call| call.new_text(call.text(0)?.trim())),
    Function("trimAll", 2..=2, |call| {
        let cut: rustc_hash::FxHashSet<char> = call.text(0)?.chars().collect();
        call.new_text(call.text(1)?.trim_matches(|c| cut.contains(&c)))
    }),
    Function("trimPrefix", 2..=2, |call| {
        call.new_text(call.text(1)?.strip_prefix(call.text(0)?).unwrap_or(call.text(1)?))
    }),
    Function("trimSuffix", 2..=2, |call| {
        call.new_text(call.text(1)?.strip_suffix(call.text(0)?).unwrap_or(call.text(1)?))
    }),
    Function("nospace", 1..=1, |call| call.new_text(call.text(0)?.replace(char::is_whitespace, ""))),
    Function("contains", 2..=2, |call| Ok(Datum::Bool(call.text(1)?.contains(call.text(0)?)))),
    Function("hasPrefix", 2..=2, |call| Ok(Datum::Bool(call.text(1)?.starts_with(call.text(0)?)))),
    Function("hasSuffix", 2..=2, |call| Ok(Datum::Bool(call.text(1)?.ends_with(call.text(0)?)))),
    Function("replace", 3..=3, |call| call.new_text(replace(call.text(2)?, call.text(0)?, call.text(1)?)?)),
    Function("repeat", 2..=2, |call| call.new_text(repeat(call.text(1)?, call.count(0)?)?)),
    Function("indent", 2..=2, |call| call.new_text(indent(call)?)),
    Function("nindent", 2..=2, |call| call.new_text(format!("\n{}", indent(call)?))),
    Function("substr", 3..=3, |call| {
        let text = call.text(2)?;
        let end = call.int(1)?.try_into().map_or(text.len(), |end: usize| end.min(text.len()));
        cut(call, text, call.int(0)?.try_into().unwrap_or(0), end)
    }),
    Function("trunc", 2..=2, |call| {
        let count = call.int(0)?;
        let text = call.text(1)?;
        let kept = count.unsigned_abs().min(text.len() as u64) as usize;
        if count < 0 { cut(call, text, text.len() - kept, text.len()) } else { cut(call, text, 0, kept) }
    }),
    Function("plural", 3..=3, |call| call.new_text(call.text(usize::from(call.int(2)? != 1))?)),
    Function("splitList", 2..=2, |call| call.new_text_list(split(call.text(1)?, call.text(0)?, usize::MAX))),
    Function("split", 2..=2, |call| numbered(call, split(call.text(1)?, call.text(0)?, usize::MAX))),
    Function("splitn", 3..=3, |call| {
        numbered(call, split(call.text(2)?, call.text(0)?, call.int(1)?.try_into().unwrap_or(usize::MAX)))
    }),
];

/// Upper-cases a character. Go maps one character to one, so `ß` stays.
fn upper(c: char) -> char {
    let mut mapped = c.to_uppercase();
    if mapped.len() == 1 { mapped.next().unwrap_or(c) } else { c }
}

fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

fn is_separator(c: char) -> bool {
    if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() }
}

fn change_initials(call: &Call, change: fn(char) -> char, separates: fn(char) -> bool) -> Result<Datum> {
    let text = call.text(0)?;
    let pairs = [' '].into_iter().chain(text.chars()).zip(text.chars());
    call.new_text(pairs.map(|(before, c)| if separates(before) { change(c) } else { c }).collect::<String>())
}

fn repeat(text: &str, count: usize) -> Result<String> {
    check_text(text.len().saturating_mul(count))?;
    Ok(text.repeat(count))
}

fn replace(text: &str, old: &str, new: &str) -> Result<String> {
    check_text(text.matches(old).count().saturating_mul(new.len()))?;
    Ok(text.replace(old, new))
}

fn indent(call: &Call) -> Result<String> {
    let padding = repeat(" ", call.count(0)?)?;
    Ok(format!("{padding}{}", replace(call.text(1)?, "\n", &format!("\n{padding}"))?))
}

pub fn cut(call: &Call, text: &str, start: usize, end: usize) -> Result<Datum> {
    call.new_text(text.get(start..end).ok_or("the cut is outside the string, or in the middle of a character")?)
}

/// Splits as Go's `strings.SplitN` does: an empty separator splits between characters.
fn split<'t>(text: &'t str, separator: &'t str, limit: usize) -> impl Iterator<Item = &'t str> {
    let by_character = separator.is_empty();
    let limit = if by_character && limit > 0 { limit.saturating_add(1) } else { limit };
    text.splitn(limit, separator).filter(move |part| !(by_character && part.is_empty()))
}

/// Returns the parts as a mapping with the keys `_0`, `_1` and so on.
fn numbered<'t>(call: &Call, parts: impl Iterator<Item = &'t str>) -> Result<Datum> {
    let entry = |(index, part)| {
        call.context.spend(ENTRY_COST)?;
        Ok((format!("_{index}").into(), call.new_text(part)?))
    };
    call.context.map(parts.enumerate().map(entry).collect::<Result<_>>()?)
}
