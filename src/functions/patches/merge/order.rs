//! The order of a merged list, as in Kubernetes: the entries that the patch names come in its
//! order, the others stay in theirs, and the two runs are woven together by their old positions.
//! A new entry has no old position, so it goes before the others that are still to come.

use rustc_hash::FxHashSet;

/// Ordered as a list would be whose new entries were appended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Slot {
    Old(usize),
    /// Counted among the new entries.
    New(usize),
}

/// `all` is the merged list so far. `position` gives where an entry stood before.
pub(super) fn weave(all: &[Slot], named: &[Slot], position: impl Fn(Slot) -> Option<usize>) -> Vec<Slot> {
    let mut seen = FxHashSet::default();
    let named: Vec<Slot> = named.iter().copied().filter(|slot| seen.insert(*slot)).collect();
    let mut others: Vec<Slot> = all.iter().copied().filter(|slot| !seen.contains(slot)).collect();
    others.sort_by_key(|&slot| position(slot).unwrap_or(usize::MAX));
    let mut others = others.into_iter().peekable();
    let mut woven = Vec::with_capacity(all.len());
    for slot in named {
        let comes_first =
            |other: &Slot| matches!((position(*other), position(slot)), (Some(other), Some(own)) if other < own);
        woven.extend(std::iter::from_fn(|| others.next_if(comes_first)));
        woven.push(slot);
    }
    woven.extend(others);
    woven
}
