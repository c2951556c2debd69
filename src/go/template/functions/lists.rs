//! Functions on lists.

use super::call::{ANY, Call, Function};
use super::strings;
use crate::go::template::{Datum, Dialect, Result};

pub const FUNCTIONS: &[Function] = &[
    Function("list", 0..=ANY, |call| call.new_list(call.args)),
    Function("tuple", 0..=ANY, |call| call.new_list(call.args)),
    Function("len", 1..=1, |call| Ok(Datum::int(len(&call.args[0])? as u64))),
    Function("index", 1..=ANY, index),
    Function("slice", 1..=3, slice),
    Function("first", 1..=1, |call| Ok(call.list(0)?.first().cloned().unwrap_or_else(Datum::nothing))),
    Function("last", 1..=1, |call| Ok(call.list(0)?.last().cloned().unwrap_or_else(Datum::nothing))),
    Function("rest", 1..=1, |call| other_items(call, call.list(0)?.split_first())),
    Function("initial", 1..=1, |call| other_items(call, call.list(0)?.split_last())),
    Function("reverse", 1..=1, |call| call.new_list(call.list(0)?.iter().rev())),
    Function("append", 2..=2, |call| call.new_list(call.list(0)?.iter().chain(&call.args[1..]))),
    Function("prepend", 2..=2, |call| call.new_list(call.args[1..].iter().chain(call.list(0)?))),
    Function("concat", 0..=ANY, |call| {
        let lists = (0..call.args.len()).map(|index| call.list(index)).collect::<Result<Vec<_>>>()?;
        call.new_list(lists.into_iter().flatten()).map(Datum::or_nil_slice)
    }),
    Function("chunk", 2..=2, |call| match call.count(0)? {
        0 => Err("the size must be 1 or more".into()),
        size => call.context.list(call.list(1)?.chunks(size).map(|chunk| call.new_list(chunk))),
    }),
    Function("compact", 1..=1, |call| keep(call, |item, _| Ok(item.is_true()))),
    Function("uniq", 1..=1, |call| keep(call, |item, kept| Ok(!contains(call, kept, item)?))),
    Function("without", 1..=ANY, |call| keep(call, |item, _| Ok(!contains(call, &call.args[1..], item)?))),
    Function("has", 2..=2, |call| {
        Ok(Datum::Bool(!call.args[1].is_nil() && contains(call, call.list(1)?, &call.args[0])?))
    }),
    Function("join", 2..=2, |call| call.new_joined(printed_items(call, 1), call.text(0)?)),
    Function("toStrings", 1..=1, |call| call.context.list(printed_items(call, 0).map(|text| call.new_text(text?)))),
    Function("sortAlpha", 1..=1, |call| {
        let mut texts = printed_items(call, 0).collect::<Result<Vec<_>>>()?;
        texts.sort_unstable();
        call.new_text_list(texts)
    }),
];

/// Returns the items besides the first or the last. Sprig gives a nil slice for an empty list.
fn other_items(call: &Call, split: Option<(&Datum, &[Datum])>) -> Result<Datum> {
    split.map_or(Ok(Datum::nil_slice()), |(_, others)| call.new_list(others))
}

fn len(datum: &Datum) -> Result<usize> {
    match datum {
        Datum::Text(text) => Ok(text.len()),
        Datum::List(list) => Ok(list.items.len()),
        Datum::Map(map) => Ok(map.borrow().len()),
        other => Err(other.type_error("a string, a list or a mapping")),
    }
}

fn index(call: &Call) -> Result<Datum> {
    const PAST_THE_END: &str = "the index is past the end; test the length with `len`";
    (1..call.args.len()).try_fold(call.args[0].clone(), |value, at| match &value {
        Datum::Map(map) => Ok(map.borrow().get(call.text(at)?).cloned().unwrap_or_else(Datum::nothing)),
        Datum::List(list) => Ok(list.items.get(call.count(at)?).ok_or(PAST_THE_END)?.clone()),
        Datum::Text(text) => Ok(Datum::int(*text.as_bytes().get(call.count(at)?).ok_or(PAST_THE_END)?)),
        Datum::Missing(_) | Datum::Null if call.context.dialect == Dialect::Strict => Ok(Datum::nothing()),
        other => Err(other.type_error("a list or a mapping")),
    })
}

fn slice(call: &Call) -> Result<Datum> {
    let bound =
        |index: usize, otherwise: usize| if index < call.args.len() { call.count(index) } else { Ok(otherwise) };
    let start = bound(1, 0)?;
    let end = bound(2, len(&call.args[0])?)?;
    match &call.args[0] {
        Datum::Text(text) => strings::cut(call, text, start, end),
        Datum::List(list) if list.items.is_empty() => Ok(Datum::nil_slice()),
        _ => call.new_list(call.list(0)?.get(start..end).ok_or("the slice is outside the list")?),
    }
}

fn contains(call: &Call, items: &[Datum], wanted: &Datum) -> Result<bool> {
    for item in items {
        if item.deep_equals(wanted, call.context, 0)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns the items that pass a test, which also sees those kept so far.
fn keep(call: &Call, passes: impl Fn(&Datum, &[Datum]) -> Result<bool>) -> Result<Datum> {
    let mut kept = Vec::new();
    for item in call.list(0)? {
        call.context.visit(item, 0)?;
        if passes(item, &kept)? {
            kept.push(item.clone());
        }
    }
    call.new_list(&kept)
}

/// Prints each item of an argument. Sprig takes any other value for a list of one, and skips null items.
fn printed_items<'c>(call: &'c Call, index: usize) -> impl Iterator<Item = Result<String>> + 'c {
    let items = call.list(index).unwrap_or(&call.args[index..=index]);
    items.iter().filter_map(|item| match item {
        Datum::Null => call.context.visit(item, 0).err().map(Err),
        Datum::Missing(_) if call.context.dialect == Dialect::ClusterApi => call.context.visit(item, 0).err().map(Err),
        _ => Some(item.printed(call.context)),
    })
}
