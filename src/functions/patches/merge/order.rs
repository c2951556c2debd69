//! The order of a merged list, as in Kubernetes: the entries that the patch names come in its
//! order, the others stay in theirs, and the two runs are woven together by their old positions.
//! A new entry has no old position, so it goes before the others that are still to come.

use rustc_hash::FxHashSet;

/// Ordered as a list would be whose new entries were appended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum EntryId {
    Old(usize),
    /// Counted among the new entries.
    New(usize),
}

/// `all` is the merged list so far. `position` gives where an entry stood before.
pub(super) fn interleave(
    all: &[EntryId],
    named: &[EntryId],
    position: impl Fn(EntryId) -> Option<usize>,
) -> Vec<EntryId> {
    let mut seen = FxHashSet::default();
    let named: Vec<EntryId> = named.iter().copied().filter(|id| seen.insert(*id)).collect();
    let mut others: Vec<EntryId> = all.iter().copied().filter(|id| !seen.contains(id)).collect();
    others.sort_by_key(|&id| position(id).unwrap_or(usize::MAX));
    let mut others = others.into_iter().peekable();
    let mut merged = Vec::with_capacity(all.len());
    for id in named {
        let comes_first =
            |other: &EntryId| matches!((position(*other), position(id)), (Some(other), Some(own)) if other < own);
        merged.extend(std::iter::from_fn(|| others.next_if(comes_first)));
        merged.push(id);
    }
    merged.extend(others);
    merged
}
