//! Reads a list as a command's arguments, so that a value can be paired by its flag.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::yaml::Value;

/// The flag that an item is the value of.
#[derive(Clone, Copy)]
pub(super) struct Flag<'v> {
    /// The flag, with its `=` if the item is `--flag=value`.
    pub name: &'v str,
    pub value: &'v str,
    /// Which of the flag's values in the list this is, from 1.
    pub rank: usize,
    /// How many values the flag has in the list.
    pub count: usize,
    /// Whether the other list lacks the flag.
    pub is_unmatched: bool,
}

/// Returns, for each item of the old and the new list, the flag that it is the value of. A flag that has no value in
/// either list is a switch, and owns no item.
pub(super) fn of(lists: [&[Value]; 2]) -> [Vec<Option<Flag<'_>>>; 2] {
    let neighbours =
        lists.into_iter().flat_map(|items| items.iter().enumerate().map(|(at, it)| (it, items.get(at + 1))));
    let switches: FxHashSet<&str> =
        neighbours.filter(|(_, next)| next.and_then(operand).is_none()).filter_map(|(item, _)| flag(item)).collect();
    let [old, new] = lists.map(|items| {
        let named = |at: usize| match flag(&items[at]) {
            Some(text) => text.find('=').map(|sign| text.split_at(sign + 1)),
            None => flag(&items[at.checked_sub(1)?])
                .filter(|name| !name.contains('=') && !switches.contains(name))
                .zip(operand(&items[at])),
        };
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        let ranked = (0..items.len()).map(named).map(|named| {
            let (name, value) = named?;
            let count = counts.entry(name).or_default();
            *count += 1;
            Some(Flag { name, value, rank: *count, count: 0, is_unmatched: false })
        });
        (ranked.collect::<Vec<_>>(), counts)
    });
    let mut flags = [old.0, new.0];
    let counts = [old.1, new.1];
    for (side, flags) in flags.iter_mut().enumerate() {
        for flag in flags.iter_mut().flatten() {
            flag.count = counts[side].get(flag.name).copied().unwrap_or_default();
            flag.is_unmatched = !counts[1 - side].contains_key(flag.name);
        }
    }
    flags
}

/// Returns the new items that have the comment of another flag's value, as when a function overwrote a flag and its
/// value in place.
pub(super) fn with_stale_comment(old: &[Value], new: &[Value]) -> FxHashSet<usize> {
    let [old_flags, new_flags] = of([old, new]);
    let owners: FxHashSet<(&str, &str)> =
        old.iter().zip(old_flags).filter_map(|(item, flag)| Some((item.comment()?, flag?.name))).collect();
    let owned: FxHashSet<&str> = owners.iter().map(|&(comment, _)| comment).collect();
    let is_stale = |&at: &usize| {
        let name = new_flags[at].map_or("", |flag| flag.name);
        new[at].comment().is_some_and(|comment| owned.contains(comment) && !owners.contains(&(comment, name)))
    };
    (0..new.len()).filter(is_stale).collect()
}

/// Returns the item's text if it is a flag. A negative number is not one.
fn flag(item: &Value) -> Option<&str> {
    item.text().filter(|text| {
        text.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c == '-' || c.is_ascii_alphabetic()))
    })
}

fn operand(item: &Value) -> Option<&str> {
    item.text().filter(|_| flag(item).is_none())
}
