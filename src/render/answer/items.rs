//! Which item of an answered list is which item of the list that was sent. A paired item keeps its
//! text and its comments. Every round takes time in proportion to the list.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::respelt::{hash, loose_hash, loose_text_hash};
use crate::yaml::{Data, Shape, Value};

/// A trait that more items share says nothing about which is which.
const MAX_HOLDERS: usize = 8;

/// For each new item, the old one that it is. `merge_keys` is asked only if content does not tell.
pub(super) fn pair(old: &[Value], new: &[Value], merge_keys: impl FnOnce() -> Vec<SmolStr>) -> Vec<Option<usize>> {
    let mut pairs = Pairs { old, new, old_of: vec![None; new.len()], is_taken: vec![false; old.len()] };
    // A function that keeps comments has said which scalar is which, even if two swap their values.
    // Not so with mappings or after an insertion, where some libraries copy comments by position.
    pairs
        .by_label(|item| item.comment().filter(|_| item.shape() == Shape::Scalar).map(|comment| hash((comment, item))));
    if old.len() == new.len() {
        pairs.by_label(|item| item.comment().filter(|_| item.shape() == Shape::Scalar).map(hash));
    }
    pairs.by_label(|item| Some(hash(item)));
    pairs.by_label(|item| Some(loose_hash(item)));
    if pairs.is_edited_in_place() {
        return (0..new.len()).map(Some).collect();
    }
    if pairs.has_both_left() {
        let mut keys = merge_keys();
        if keys.is_empty() && has_names(old) && has_names(new) {
            keys.push("name".into());
        }
        pairs.by_label(|item| key_label(item, &keys));
        // A port may come back with its default protocol spelt out.
        pairs.by_label(|item| key_label(item, keys.get(..1)?));
        pairs.by_likeness(&keys);
        pairs.by_place(&keys);
    }
    pairs.old_of
}

fn has_names(items: &[Value]) -> bool {
    let mut names = FxHashSet::default();
    items.iter().all(|item| item.get_text("name").is_some_and(|name| names.insert(name)))
}

fn key_label(item: &Value, keys: &[SmolStr]) -> Option<u64> {
    let values: Vec<Option<u64>> = keys.iter().map(|key| item.get(key).map(loose_hash)).collect();
    values.iter().any(Option::is_some).then(|| hash(values))
}

struct Pairs<'v> {
    old: &'v [Value],
    new: &'v [Value],
    old_of: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairs<'_> {
    fn join(&mut self, old: usize, new: usize) {
        (self.old_of[new], self.is_taken[old]) = (Some(old), true);
    }

    fn are_free(&self, old: usize, new: usize) -> bool {
        self.is_taken.get(old) == Some(&false) && self.old_of.get(new) == Some(&None)
    }

    fn has_both_left(&self) -> bool {
        self.is_taken.contains(&false) && self.old_of.contains(&None)
    }

    /// Pairs items with equal labels: those that are alone with theirs, then the neighbours of
    /// pairs, and then the rest in order.
    fn by_label(&mut self, label: impl Fn(&Value) -> Option<u64>) {
        if !self.has_both_left() {
            return;
        }
        let of = |item, is_paired: bool| if is_paired { None } else { label(item) };
        let old: Vec<_> = self.old.iter().zip(&self.is_taken).map(|(item, &is_taken)| of(item, is_taken)).collect();
        let new: Vec<_> = self.new.iter().zip(&self.old_of).map(|(item, old)| of(item, old.is_some())).collect();
        let mut holders: FxHashMap<u64, [Vec<usize>; 2]> = FxHashMap::default();
        for (side, labels) in [&old, &new].into_iter().enumerate() {
            for (index, label) in labels.iter().enumerate().filter_map(|(index, label)| Some((index, (*label)?))) {
                holders.entry(label).or_default()[side].push(index);
            }
        }
        for [old, new] in holders.values().filter(|[old, new]| old.len() == 1 && new.len() == 1) {
            self.join(old[0], new[0]);
        }
        let try_join = |pairs: &mut Self, from: Option<usize>, to: usize| {
            if let Some(from) =
                from.filter(|&from| pairs.are_free(from, to) && old[from].is_some() && old[from] == new[to])
            {
                pairs.join(from, to);
            }
        };
        // The ends of the lists count as neighbours too, but tell less.
        for (start, end) in [(None, None), (Some(0), Some(old.len()))] {
            for at in 0..new.len() {
                let after = at.checked_sub(1).map_or(start, |before| self.old_of[before].map(|old| old + 1));
                try_join(self, after, at);
            }
            for at in (0..new.len()).rev() {
                let next = self.old_of.get(at + 1).copied().unwrap_or(end);
                try_join(self, next.and_then(|old| old.checked_sub(1)), at);
            }
        }
        for at in (0..new.len()).filter(|_| new.len() == old.len()) {
            try_join(self, Some(at), at);
        }
        for [old, new] in holders.into_values() {
            let old: Vec<usize> = old.into_iter().filter(|&at| !self.is_taken[at]).collect();
            let new: Vec<usize> = new.into_iter().filter(|&at| self.old_of[at].is_none()).collect();
            old.into_iter().zip(new).for_each(|(old, new)| self.join(old, new));
        }
    }

    /// From `[-a, 1, -b, 2]` to `[-a, 2, -b, 3]`, two values changed and the `2` did not move.
    fn is_edited_in_place(&self) -> bool {
        let is_flag = |item: &Value| item.text().is_some_and(|text| text.starts_with('-'));
        let is_flags_value = |at: usize| {
            at.checked_sub(1).is_some_and(|flag| self.old_of[flag] == Some(flag) && is_flag(&self.new[flag]))
        };
        let mut others = (0..self.new.len()).filter(|&at| self.old_of[at] != Some(at));
        self.old.len() == self.new.len()
            && self.old_of.contains(&None)
            && others.all(|at| is_flags_value(at) && !is_flag(&self.old[at]) && !is_flag(&self.new[at]))
    }

    /// The unpaired items of each side, with the paired old item that they follow.
    fn leftovers(&self) -> [Vec<(usize, Option<usize>)>; 2] {
        let left = |partners: &mut dyn Iterator<Item = Option<usize>>| {
            let mut gap = None;
            let unpaired = partners.enumerate().filter_map(|(index, partner)| {
                gap = partner.or(gap);
                partner.is_none().then_some((index, gap))
            });
            unpaired.collect()
        };
        let mut old = self.is_taken.iter().enumerate().map(|(index, is_taken)| is_taken.then_some(index));
        [left(&mut old), left(&mut self.old_of.iter().copied())]
    }

    /// Pairs items by the traits that they share, the most alike first. Where keys differ, that is a
    /// rename only if the item kept its place: two variables with one value are not the same variable.
    fn by_likeness(&mut self, keys: &[SmolStr]) {
        let [old, new] = self.leftovers();
        let old_traits: Vec<_> = old.iter().map(|&(at, _)| traits(&self.old[at], keys)).collect();
        let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (position, traits) in old_traits.iter().enumerate() {
            traits.iter().for_each(|&one| holders.entry(one).or_default().push(position));
        }
        holders.retain(|_, holders| holders.len() <= MAX_HOLDERS);
        let mut candidates = Vec::new();
        for (to, gap) in new {
            let own = traits(&self.new[to], keys);
            let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
            own.iter().filter_map(|one| holders.get(one)).flatten().for_each(|&at| *shared.entry(at).or_default() += 1);
            let mut best: Vec<(usize, usize)> = shared.into_iter().collect();
            best.sort_unstable_by_key(|&(position, count)| (std::cmp::Reverse(count), position));
            for (position, _) in best.into_iter().take(MAX_HOLDERS) {
                let ((from, old_gap), score) = (old[position], likeness(&old_traits[position], &own));
                let is_alike = match (keys.is_empty(), old_gap == gap) {
                    (true, true) => true,
                    (true, false) => score > 50,
                    (false, has_kept_place) => has_kept_place && score >= 50,
                };
                if is_alike {
                    candidates.push((100 - score, old_gap != gap, from.abs_diff(to), from, to));
                }
            }
        }
        candidates.sort_unstable();
        for (.., from, to) in candidates {
            if self.are_free(from, to) {
                self.join(from, to);
            }
        }
    }

    /// Where as many items went as came, each was changed in its place.
    fn by_place(&mut self, keys: &[SmolStr]) {
        let mut gaps: FxHashMap<Option<usize>, [Vec<usize>; 2]> = FxHashMap::default();
        for (side, leftovers) in self.leftovers().into_iter().enumerate() {
            leftovers.into_iter().for_each(|(index, gap)| gaps.entry(gap).or_default()[side].push(index));
        }
        for [old, new] in gaps.into_values().filter(|[old, new]| old.len() == new.len()) {
            for (from, to) in old.into_iter().zip(new) {
                if keys.is_empty() || likeness(&traits(&self.old[from], keys), &traits(&self.new[to], keys)) >= 50 {
                    self.join(from, to);
                }
            }
        }
    }
}

/// A collection's values with their places, but for its keys. A scalar has one trait at most: the
/// part before its value, as in `--level=info` and `shop/web:1.4`.
fn traits(item: &Value, keys: &[SmolStr]) -> FxHashSet<u64> {
    fn add(value: &Value, place: u64, traits: &mut FxHashSet<u64>) {
        match &value.data {
            Data::Scalar(scalar) => drop(traits.insert(hash((place, loose_text_hash(&scalar.text))))),
            Data::List(items) => items.iter().for_each(|item| add(item, place, traits)),
            Data::Map(_) => value.entries().for_each(|(key, value)| add(value, hash((place, key)), traits)),
        }
    }
    let mut traits = FxHashSet::default();
    let stem = item.text().and_then(|text| text.split_once('=').or_else(|| text.rsplit_once(':')));
    traits.extend(stem.map(|(stem, _)| hash(stem)));
    item.items().iter().for_each(|item| add(item, 0, &mut traits));
    for (key, value) in item.entries().filter(|(key, _)| !keys.iter().any(|merge_key| merge_key == key)) {
        add(value, hash(key), &mut traits);
    }
    traits
}

/// How much the two have in common, in percent.
fn likeness(a: &FxHashSet<u64>, b: &FxHashSet<u64>) -> usize {
    match (a.len(), b.len()) {
        (0, 0) => 100,
        (one, other) => 200 * a.intersection(b).count() / (one + other),
    }
}
