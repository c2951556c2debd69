//! Pairs the items of two versions of a list: by merge key if they have one, and else by content.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use super::deadline;
use crate::yaml::{Data, Value};

/// The key that names the items of most lists in custom resources, which have no schema here.
const USUAL_KEY: &str = "name";
/// Two runs of changed items are paired by likeness if that takes at most this many comparisons, and else by position.
const MAX_COMPARISONS: usize = 2_500;

/// How the items of a list's old version relate to those of its new one.
pub struct Pairing<'k> {
    /// The key whose value tells the items apart, in both versions.
    pub key: Option<&'k str>,
    /// For each new item, the position of the old item that it stems from.
    pub sources: Vec<Option<usize>>,
    /// The old positions of the fewest items that must move to give the new order.
    pub moved: FxHashSet<usize>,
}

pub fn pair<'k>(old: &[Value], new: &[Value], merge_keys: &[&'k str]) -> Pairing<'k> {
    let mut keys = merge_keys.iter().take(1).copied().chain([USUAL_KEY]);
    let by_key = |key| {
        let (old_positions, _) = (positions_by(old, key)?, positions_by(new, key)?);
        Some((key, new.iter().map(|item| old_positions.get(item.get_text(key)?).copied()).collect()))
    };
    let (key, sources) = match keys.find_map(by_key) {
        Some((key, sources)) => (Some(key), sources),
        None => (None, by_content(old, new)),
    };
    let order: Vec<usize> = sources.iter().flatten().copied().collect();
    let mut sorted = order.clone();
    sorted.sort_unstable();
    let is_out_of_order = |operation: &DiffOp| !matches!(operation, DiffOp::Equal { .. });
    let operations = align(&sorted, &order).into_iter().filter(is_out_of_order);
    let moved = operations.flat_map(|operation| operation.new_range()).map(|at| order[at]).collect();
    Pairing { key, sources, moved }
}

/// Returns each item's position by its value under `key`, if each has a value of its own there.
fn positions_by<'v>(items: &'v [Value], key: &str) -> Option<FxHashMap<&'v str, usize>> {
    let positions = items.iter().enumerate().map(|(at, item)| Some((item.get_text(key)?, at)));
    positions.collect::<Option<FxHashMap<_, _>>>().filter(|positions| positions.len() == items.len())
}

fn align(old: &[usize], new: &[usize]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline()))
}

/// Pairs equal items, and then the changed ones that lie between the same neighbours.
fn by_content(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut numbers: FxHashMap<&Value, usize> = FxHashMap::default();
    let [old_numbers, new_numbers] = [old, new].map(|items| {
        let number = |item| {
            let next = numbers.len();
            *numbers.entry(item).or_insert(next)
        };
        items.iter().map(number).collect::<Vec<_>>()
    });
    let mut sources = vec![None; new.len()];
    for operation in align(&old_numbers, &new_numbers) {
        let (before, after) = (operation.old_range(), operation.new_range());
        let pairs = if before.len() == after.len() || before.len().saturating_mul(after.len()) > MAX_COMPARISONS {
            before.zip(after).collect()
        } else {
            most_alike(old, before, new, after)
        };
        for (source, at) in pairs {
            sources[at] = Some(source);
        }
    }
    sources
}

/// Pairs the two items that are most alike, and then does the same before them and after them.
fn most_alike(old: &[Value], before: Range<usize>, new: &[Value], after: Range<usize>) -> Vec<(usize, usize)> {
    let candidates = before.clone().flat_map(|source| after.clone().map(move |at| (source, at)));
    let scored = candidates.map(|(source, at)| (likeness(&old[source], &new[at]), source, at));
    let Some((1.., source, at)) = scored.rev().max_by_key(|(score, ..)| *score) else { return Vec::new() };
    let mut pairs = most_alike(old, before.start..source, new, after.start..at);
    pairs.push((source, at));
    pairs.extend(most_alike(old, source + 1..before.end, new, at + 1..after.end));
    pairs
}

/// Counts the entries that two mappings share. Two strings are alike if they set the same name, as `--level=2` does.
fn likeness(old: &Value, new: &Value) -> usize {
    if let (Data::Scalar(old), Data::Scalar(new)) = (&old.data, &new.data) {
        return usize::from(old.text.split('=').next() == new.text.split('=').next());
    }
    old.entries().filter(|(key, value)| new.get(key) == Some(value)).count()
}
