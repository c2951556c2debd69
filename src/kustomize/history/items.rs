//! Follows a list's item from one revision to the one before, across insertions, removals and reordering.

use rustc_hash::FxHashSet;

use crate::yaml::{Origin, Value};

/// The keys that say which item a mapping is, where a step has written the whole list anew.
const IDENTIFYING_KEYS: [&str; 6] = ["name", "mountPath", "containerPort", "port", "key", "host"];

/// Returns the position in `old` of the item that is now at `index` in `new`, or none if the item is new.
///
/// An item that a step has only moved or edited keeps its origin. One that it has written takes the place of an old item
/// that is gone: an equal one, else one with the same name, else the one at its position.
pub fn earlier_position(old: &[Value], new: &[Value], index: usize) -> Option<usize> {
    let item = new.get(index)?;
    let has_same_origin = |at: &usize| old[*at].origin == item.origin;
    if index < old.len() && has_same_origin(&index) && old[index] == *item {
        return Some(index);
    }
    let mut candidates: Vec<usize> = (0..old.len()).filter(has_same_origin).collect();
    // All that a function adds has one origin, so an origin identifies an item only if no other item has it.
    if candidates.len() == 1 && new.iter().filter(|other| other.origin == item.origin).count() == 1 {
        return candidates.pop();
    }
    if candidates.is_empty() {
        let kept: FxHashSet<Origin> = new.iter().map(|item| item.origin).collect();
        candidates.extend((0..old.len()).filter(|&at| !kept.contains(&old[at].origin)));
    }
    let identity = IDENTIFYING_KEYS.into_iter().find_map(|key| Some((key, item.get(key)?)));
    let find = |test: &dyn Fn(&Value) -> bool| {
        let passing = candidates.iter().copied().filter(|&at| test(&old[at]));
        passing.min_by_key(|at| at.abs_diff(index))
    };
    find(&|old| old == item).or_else(|| match identity {
        Some((key, value)) => find(&|old| old.get(key) == Some(value)),
        None => Some(index).filter(|index| candidates.contains(index) && !new.contains(&old[*index])),
    })
}
