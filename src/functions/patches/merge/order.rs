//! Orders a merged list as Kubernetes does.
//!
//! The entries that the patch names come in its order, the others stay in theirs, and the two sequences are
//! interleaved by their old positions. A new entry has no old position, so it goes before the others that are still
//! to come.

use rustc_hash::FxHashSet;

/// An entry of a merged list. Old entries sort before new ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum EntryId {
    /// An entry of the old list, by its index.
    Old(usize),
    /// An entry that the patch adds, by its index among those.
    New(usize),
}

/// Returns `all` in its final order. `named` are the entries that the patch names, and `position` gives an entry's
/// old index.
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
