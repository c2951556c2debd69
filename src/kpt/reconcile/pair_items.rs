//! Which item of an answered list is which item of the list that was sent. A paired item keeps its
//! text and its comments. Every round takes time in proportion to the list.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::flags::{self, Flag};
use super::scalar_eq::{hash, loose_hash, loose_text_hash};
use crate::yaml::{Data, Shape, Value};

/// A trait that more items share says nothing about which is which.
const MAX_ITEMS_PER_TRAIT: usize = 8;

/// For each new item, the old one that it is. `merge_keys` is asked only if content does not tell.
pub(super) fn pair(old: &[Value], new: &[Value], merge_keys: impl FnOnce() -> Vec<SmolStr>) -> Vec<Option<usize>> {
    let (old_of, is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    let mut pairs = Pairing { old, new, flags: flags::of([old, new]), old_of, is_taken };
    // A function that keeps comments has said which scalar is which, even if two swap their values.
    // Not so with mappings or after an insertion, where some libraries copy comments by position.
    pairs.by_label(|item| item.comment().map(|comment| hash((item.flag_name(), comment, item.value))));
    if old.len() == new.len() {
        pairs.by_label(|item| item.comment().map(|comment| hash((item.flag_name(), comment))));
    }
    pairs.by_label(|item| Some(hash((item.flag_name(), item.value))));
    pairs.by_label(|item| Some(hash((item.flag_name(), loose_hash(item.value)))));
    if pairs.flags.iter().flatten().any(Option::is_some) {
        pairs.by_flag();
    }
    if pairs.has_both_left() {
        let mut keys = merge_keys();
        if keys.is_empty() && has_names(old) && has_names(new) {
            keys.push("name".into());
        }
        pairs.by_label(|item| key_label(item.value, &keys));
        // A port may come back with its default protocol spelt out.
        pairs.by_label(|item| key_label(item.value, keys.get(..1)?));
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

/// An item, with what its list says about it.
struct ListItem<'v> {
    value: &'v Value,
    flag: Option<Flag<'v>>,
    index: usize,
    is_new: bool,
}

impl ListItem<'_> {
    fn flag_name(&self) -> Option<&str> {
        self.flag.map(|flag| flag.name)
    }

    fn comment(&self) -> Option<&str> {
        self.value.comment().filter(|_| self.value.shape() == Shape::Scalar)
    }
}

struct Pairing<'v> {
    old: &'v [Value],
    new: &'v [Value],
    flags: [Vec<Option<Flag<'v>>>; 2],
    old_of: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairing<'_> {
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
    fn by_label(&mut self, label: impl Fn(&ListItem) -> Option<u64>) {
        if !self.has_both_left() {
            return;
        }
        let of = |side: usize, index: usize, is_paired: bool| {
            let (value, flag) = (&[self.old, self.new][side][index], self.flags[side][index]);
            if is_paired { None } else { label(&ListItem { value, flag, index, is_new: side == 1 }) }
        };
        let old: Vec<_> = self.is_taken.iter().enumerate().map(|(at, &is_taken)| of(0, at, is_taken)).collect();
        let new: Vec<_> = self.old_of.iter().enumerate().map(|(at, old)| of(1, at, old.is_some())).collect();
        let mut owners: FxHashMap<u64, [Vec<usize>; 2]> = FxHashMap::default();
        for (side, labels) in [&old, &new].into_iter().enumerate() {
            for (index, label) in labels.iter().enumerate().filter_map(|(index, label)| Some((index, (*label)?))) {
                owners.entry(label).or_default()[side].push(index);
            }
        }
        for [old, new] in owners.values().filter(|[old, new]| old.len() == 1 && new.len() == 1) {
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
        for [old, new] in owners.into_values() {
            let old: Vec<usize> = old.into_iter().filter(|&at| !self.is_taken[at]).collect();
            let new: Vec<usize> = new.into_iter().filter(|&at| self.old_of[at].is_none()).collect();
            old.into_iter().zip(new).for_each(|(old, new)| self.join(old, new));
        }
    }

    /// Pairs the arguments that flag and content together did not. From `[-a, 1, -b, 2]` to
    /// `[-a, 2, -b, 3]`, two values changed and the `2` did not move.
    fn by_flag(&mut self) {
        // What follows a switch only looks like its value, as from `[-v, file]` to `[-v, other, file]`.
        for is_new in [false, true] {
            self.by_label(|item| (item.is_new == is_new || item.flag.is_none()).then(|| loose_hash(item.value)));
        }
        self.by_label(|item| item.flag.and_then(|flag| Some(hash((flag.name, stem(flag.value)?)))));
        // Under a flag that is repeated, `A=1` is not `B=1`.
        let key = |flag: Flag| flag.value.split_once('=').filter(|_| flag.count > 1).map(|(key, _)| hash(key));
        self.by_label(|item| item.flag.map(|flag| hash((flag.name, flag.rank, flag.count, key(flag)))));
        // A flag was renamed, and its value left alone.
        self.by_label(|item| {
            let flag = item.flag.filter(|flag| flag.is_unmatched && !flag.name.ends_with('='))?;
            Some(hash((item.index, loose_text_hash(flag.value))))
        });
    }

    fn flags_among(&self, old: usize, new: usize) -> usize {
        usize::from(self.flags[0][old].is_some()) + usize::from(self.flags[1][new].is_some())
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
        let mut owners: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (position, traits) in old_traits.iter().enumerate() {
            traits.iter().for_each(|&one| owners.entry(one).or_default().push(position));
        }
        owners.retain(|_, owners| owners.len() <= MAX_ITEMS_PER_TRAIT);
        let mut candidates = Vec::new();
        for (to, gap) in new {
            let own = traits(&self.new[to], keys);
            let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
            own.iter().filter_map(|one| owners.get(one)).flatten().for_each(|&at| *shared.entry(at).or_default() += 1);
            let mut best: Vec<(usize, usize)> = shared.into_iter().collect();
            best.sort_unstable_by_key(|&(position, count)| (std::cmp::Reverse(count), position));
            for (position, _) in best.into_iter().take(MAX_ITEMS_PER_TRAIT) {
                let ((from, old_gap), score) = (old[position], likeness(&old_traits[position], &own));
                let is_alike = match (keys.is_empty(), old_gap == gap) {
                    (true, true) => true,
                    (true, false) => score > 50,
                    (false, has_kept_place) => has_kept_place && score >= 50,
                };
                if is_alike && self.flags_among(from, to) < 2 {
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

    /// Where as many items went as came, each was changed in its place. Not so a flag's value.
    fn by_place(&mut self, keys: &[SmolStr]) {
        let mut gaps: FxHashMap<Option<usize>, [Vec<usize>; 2]> = FxHashMap::default();
        for (side, leftovers) in self.leftovers().into_iter().enumerate() {
            leftovers.into_iter().for_each(|(index, gap)| gaps.entry(gap).or_default()[side].push(index));
        }
        for [old, new] in gaps.into_values().filter(|[old, new]| old.len() == new.len()) {
            for (from, to) in old.into_iter().zip(new) {
                let is_alike = || likeness(&traits(&self.old[from], keys), &traits(&self.new[to], keys)) >= 50;
                if self.flags_among(from, to) == 0 && (keys.is_empty() || is_alike()) {
                    self.join(from, to);
                }
            }
        }
    }
}

/// The part of a text before its value, as in `level=info` and `shop/web:1.4`.
fn stem(text: &str) -> Option<&str> {
    text.split_once('=').or_else(|| text.rsplit_once(':')).map(|(stem, _)| stem)
}

/// A collection's values with their places, but for its keys. A scalar has only its stem.
fn traits(item: &Value, keys: &[SmolStr]) -> FxHashSet<u64> {
    fn add(value: &Value, place: u64, traits: &mut FxHashSet<u64>) {
        match &value.data {
            Data::Scalar(scalar) => drop(traits.insert(hash((place, loose_text_hash(&scalar.text))))),
            Data::List(items) => items.iter().for_each(|item| add(item, place, traits)),
            Data::Map(_) => value.entries().for_each(|(key, value)| add(value, hash((place, key)), traits)),
        }
    }
    let mut traits = FxHashSet::default();
    traits.extend(item.text().and_then(stem).map(hash));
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
