//! Functions with regular expressions.

use regex::Captures;

use super::call::{Call, Function};
use crate::go::template::context::check_text;
use crate::go::template::{Datum, Result};

pub const FUNCTIONS: &[Function] = &[
    Function("regexMatch", 2..=2, |call| Ok(Datum::Bool(!find(call, 1)?.is_empty()))),
    Function("regexFind", 2..=2, |call| call.new_text(find(call, 1)?.first().map_or("", |found| found.as_str()))),
    Function("regexFindAll", 3..=3, |call| {
        call.new_text_list(find(call, limit(call)?)?.iter().map(regex::Match::as_str)).map(Datum::or_nil_slice)
    }),
    Function("regexReplaceAll", 3..=3, |call| {
        let references = call.text(2)?.matches('$').count();
        replace(call, |found, new, out| {
            check_text(found[0].len().saturating_mul(references))?;
            found.expand(new, out);
            Ok(())
        })
    }),
    Function("regexReplaceAllLiteral", 3..=3, |call| replace(call, |_, new, out| call.context.push(out, new))),
    Function("regexSplit", 3..=3, split),
    Function("regexQuoteMeta", 1..=1, |call| {
        let escaped = |c: char| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c]);
        call.new_text(call.text(0)?.chars().flat_map(escaped).collect::<String>())
    }),
];

/// Reads the third argument as the most matches to take. A negative one means all.
fn limit(call: &Call) -> Result<usize> {
    Ok(call.int(2)?.try_into().unwrap_or(usize::MAX))
}

/// Visits the matches of the first argument in the second.
fn search<'c>(call: &'c Call, limit: usize, mut visit: impl FnMut(&Captures<'c>) -> Result<()>) -> Result<()> {
    let pattern = call.context.pattern(call.text(0)?)?;
    let text = call.text(1)?;
    call.context.spend(text.len().saturating_mul(pattern.weight))?;
    for found in pattern.regex.captures_iter(text).take(limit) {
        // At worst, each search reads on to the end of the text.
        let unread = text.len() - found.get(0).map_or(0, |whole| whole.end());
        call.context.spend(size_of::<Datum>() * found.len() + unread.saturating_mul(pattern.weight) / 16)?;
        visit(&found)?;
    }
    Ok(())
}

fn find<'c>(call: &'c Call, limit: usize) -> Result<Vec<regex::Match<'c>>> {
    let mut matches = Vec::new();
    search(call, limit, |found| {
        matches.extend(found.get(0));
        Ok(())
    })?;
    Ok(matches)
}

fn replace(call: &Call, expand: impl Fn(&Captures, &str, &mut String) -> Result<()>) -> Result<Datum> {
    let text = call.text(1)?;
    let new = call.text(2)?;
    let mut out = String::new();
    let mut copied = 0;
    search(call, usize::MAX, |found| {
        let whole = found.get(0).map_or(copied..copied, |whole| whole.range());
        call.context.spend(new.len())?;
        call.context.push(&mut out, &text[copied..whole.start])?;
        copied = whole.end;
        expand(found, new, &mut out)
    })?;
    call.new_text(out + &text[copied..])
}

/// Splits text at a pattern. Go leaves out the empty parts that an empty match makes at either end.
fn split(call: &Call) -> Result<Datum> {
    let text = call.text(1)?;
    let limit = limit(call)?;
    if limit == 0 {
        return Ok(Datum::nil_slice());
    }
    let mut parts = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for found in find(call, limit)? {
        if parts.len() + 1 >= limit {
            break;
        }
        end = found.start();
        if found.end() != 0 {
            parts.push(&text[start..end]);
        }
        start = found.end();
    }
    if end != text.len() || (text.is_empty() && !call.text(0)?.is_empty()) {
        parts.push(&text[start..]);
    }
    call.new_text_list(parts)
}
