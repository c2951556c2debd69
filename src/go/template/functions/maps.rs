//! Functions on mappings. Keys are always in sorted order, where sprig's order is random.

use std::rc::Rc;

use super::call::{ANY, Call, Function};
use crate::go::template::context::{ENTRY_COST, check_depth};
use crate::go::template::datum::{Entries, Map};
use crate::go::template::{Datum, Dialect, Result};

pub const FUNCTIONS: &[Function] = &[
    Function("dict", 0..=ANY, |call| {
        let entry = |pair: &[Datum]| {
            let value = pair.get(1).cloned().unwrap_or_else(|| Datum::Text("".into()));
            Ok((pair[0].printed(call.context)?.into(), value))
        };
        call.context.map(call.args.chunks(2).map(entry).collect::<Result<_>>()?)
    }),
    Function("get", 2..=2, |call| look_up(&call.args[0], call.text(1)?)?.map_or_else(|| call.new_text(""), Ok)),
    Function("hasKey", 2..=2, |call| Ok(Datum::Bool(look_up(&call.args[0], call.text(1)?)?.is_some()))),
    Function("dig", 3..=ANY, |call| {
        let default = call.args.len() - 2;
        let mut value = call.args[default + 1].clone();
        for index in 0..default {
            if call.context.dialect == Dialect::ClusterApi && value.is_nil() {
                return Err(value.type_error("a mapping"));
            }
            let Some(found) = look_up(&value, call.text(index)?)? else { return Ok(call.args[default].clone()) };
            value = found;
        }
        Ok(value)
    }),
    Function("pluck", 1..=ANY, |call| {
        let key = call.text(0)?;
        call.context.list(call.args[1..].iter().filter_map(|map| look_up(map, key).transpose()))
    }),
    Function("keys", 1..=ANY, |call| {
        let maps = (0..call.args.len()).map(|index| entries(call, index)).collect::<Result<Vec<_>>>()?;
        call.context.list(maps.into_iter().flat_map(Entries::into_keys).map(|key| Ok(Datum::Text(key))))
    }),
    Function("values", 1..=1, |call| call.new_list(entries(call, 0)?.values())),
    Function("pick", 1..=ANY, |call| call.context.map(take_named(call)?.0)),
    Function("omit", 1..=ANY, |call| call.context.map(take_named(call)?.1)),
    Function("deepCopy", 1..=1, |call| call.args[0].deep_copy(call.context, 0)),
    Function("set", 3..=3, |call| {
        call.context.spend(ENTRY_COST)?;
        call.map(0)?.borrow_mut().insert(call.text(1)?.into(), call.args[2].clone());
        Ok(call.args[0].clone())
    }),
    Function("unset", 2..=2, |call| {
        call.map(0)?.borrow_mut().remove(call.text(1)?);
        Ok(call.args[0].clone())
    }),
    Function("merge", 1..=ANY, |call| merge_all(call, Precedence::Target)),
    Function("mergeOverwrite", 1..=ANY, |call| merge_all(call, Precedence::Source)),
];

/// Returns the value of a key. As in Go, nil reads as an empty mapping.
fn look_up(map: &Datum, key: &str) -> Result<Option<Datum>> {
    match map {
        Datum::Map(map) => Ok(map.borrow().get(key).cloned()),
        Datum::Missing(_) | Datum::Null => Ok(None),
        other => Err(other.type_error("a mapping")),
    }
}

fn entries(call: &Call, index: usize) -> Result<Entries> {
    if call.context.dialect == Dialect::ClusterApi && call.args[index].is_nil() {
        Ok(Entries::new())
    } else {
        copy(call, call.map(index)?)
    }
}

fn copy(call: &Call, map: &Map) -> Result<Entries> {
    call.context.spend(map.borrow().keys().map(|key| ENTRY_COST + key.len()).sum())?;
    Ok(map.borrow().clone())
}

/// Splits a mapping into the entries that the arguments name, and the others.
fn take_named(call: &Call) -> Result<(Entries, Entries)> {
    let mut named = Entries::new();
    let mut others = entries(call, 0)?;
    for index in 1..call.args.len() {
        named.extend(others.remove_entry(call.text(index)?));
    }
    Ok((named, others))
}

/// Which mapping's value is kept when both have a key.
#[derive(Clone, Copy, PartialEq)]
enum Precedence {
    /// The target's value is kept, unless it is empty.
    Target,
    Source,
}

fn merge_all(call: &Call, precedence: Precedence) -> Result<Datum> {
    let mut result = call.args[0].clone();
    for index in (0..call.args.len()).filter(|&index| !call.args[index].is_nil()) {
        if result.is_nil() {
            result = call.context.map(Entries::new())?;
        }
        let Datum::Map(target) = &result else { return Err(result.type_error("a mapping")) };
        merge(call, target, call.map(index)?, precedence, 0)?;
    }
    Ok(result)
}

fn merge(call: &Call, target: &Map, source: &Map, precedence: Precedence, depth: usize) -> Result<()> {
    check_depth(depth)?;
    if Rc::ptr_eq(target, source) {
        return Ok(());
    }
    for (key, new) in copy(call, source)? {
        let old = target.borrow().get(&key).cloned();
        if let (Some(Datum::Map(old)), Datum::Map(new)) = (&old, &new) {
            merge(call, old, new, precedence, depth + 1)?;
        } else if precedence == Precedence::Source || !(new.is_nil() || old.is_some_and(|old| old.is_true())) {
            target.borrow_mut().insert(key, new);
        }
    }
    Ok(())
}
