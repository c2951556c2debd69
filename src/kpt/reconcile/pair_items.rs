//! Finds which item of a list in the output is which item of the list that was sent. A paired item keeps its text
//! and its comments.
//!
//! Pairing goes in rounds, from the surest evidence to the weakest. Each round takes time in proportion to the
//! list.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::flags::{self, Flag};
use super::scalar_eq::{hash, loose_hash, loose_text_hash};
use crate::yaml::{Data, Shape, Value};

/// A feature that more items than this share is not used to pair them.
const MAX_ITEMS_PER_FEATURE: usize = 8;

/// Returns, for each new item, the index of the old item that it is. `merge_keys` is called only if the content does
/// not decide.
pub(super) fn pair(old: &[Value], new: &[Value], merge_keys: impl FnOnce() -> Vec<SmolStr>) -> Vec<Option<usize>> {
    let old_of = vec![None; new.len()];
    let is_taken = vec![false; old.len()];
    let mut pairs = Pairing { old, new, flags: flags::of([old, new]), old_of, is_taken };
    // A function that keeps comments has said which scalar is which, even if two swap their values.
    // That does not hold for mappings or after an insertion, since some libraries copy comments by position.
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
        pairs.by_similarity(&keys);
        pairs.by_position(&keys);
    }
    pairs.old_of
}

/// Whether each item has a `name` of its own.
fn has_names(items: &[Value]) -> bool {
    let mut names = FxHashSet::default();
    items.iter().all(|item| item.get_text("name").is_some_and(|name| names.insert(name)))
}

/// Returns a hash of the item's values under the merge keys, if it has any.
fn key_label(item: &Value, keys: &[SmolStr]) -> Option<u64> {
    let values: Vec<Option<u64>> = keys.iter().map(|key| item.get(key).map(loose_hash)).collect();
    values.iter().any(Option::is_some).then(|| hash(values))
}

/// An item of either list, with its position and its flag.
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

/// The two lists, and the pairs that have been found so far.
struct Pairing<'v> {
    old: &'v [Value],
    new: &'v [Value],
    flags: [Vec<Option<Flag<'v>>>; 2],
    /// For each new item, the old item that it is paired with.
    old_of: Vec<Option<usize>>,
    /// For each old item, whether it is paired.
    is_taken: Vec<bool>,
}

impl Pairing<'_> {
    fn join(&mut self, old: usize, new: usize) {
        self.old_of[new] = Some(old);
        self.is_taken[old] = true;
    }

    fn are_free(&self, old: usize, new: usize) -> bool {
        self.is_taken.get(old) == Some(&false) && self.old_of.get(new) == Some(&None)
    }

    /// Whether both lists still have unpaired items.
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
            let value = &[self.old, self.new][side][index];
            let flag = self.flags[side][index];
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
        // The ends of the lists count as neighbours too, but are weaker evidence.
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
            for (old, new) in old.into_iter().zip(new) {
                self.join(old, new);
            }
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

    /// Counts how many of the two items are the value of a flag.
    fn flags_among(&self, old: usize, new: usize) -> usize {
        usize::from(self.flags[0][old].is_some()) + usize::from(self.flags[1][new].is_some())
    }

    /// Returns the unpaired items of each list, each with the old index of the last paired item before it.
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

    /// Pairs items by the features that they share, the most similar first. Items whose merge keys differ are paired
    /// only if they are in the same place, since two variables with one value are not the same variable.
    fn by_similarity(&mut self, keys: &[SmolStr]) {
        let [old, new] = self.leftovers();
        let old_features: Vec<_> = old.iter().map(|&(at, _)| features(&self.old[at], keys)).collect();
        let mut owners: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (position, features) in old_features.iter().enumerate() {
            for &feature in features {
                owners.entry(feature).or_default().push(position);
            }
        }
        owners.retain(|_, owners| owners.len() <= MAX_ITEMS_PER_FEATURE);
        let mut candidates = Vec::new();
        for (to, gap) in new {
            let own = features(&self.new[to], keys);
            let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
            for &position in own.iter().filter_map(|feature| owners.get(feature)).flatten() {
                *shared.entry(position).or_default() += 1;
            }
            let mut best: Vec<(usize, usize)> = shared.into_iter().collect();
            best.sort_unstable_by_key(|&(position, count)| (std::cmp::Reverse(count), position));
            for (position, _) in best.into_iter().take(MAX_ITEMS_PER_FEATURE) {
                let (from, old_gap) = old[position];
                let score = similarity(&old_features[position], &own);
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

    /// Pairs items in order where a gap between paired items has as many old ones as new ones. A flag's value is
    /// never paired this way.
    fn by_position(&mut self, keys: &[SmolStr]) {
        let mut gaps: FxHashMap<Option<usize>, [Vec<usize>; 2]> = FxHashMap::default();
        for (side, leftovers) in self.leftovers().into_iter().enumerate() {
            for (index, gap) in leftovers {
                gaps.entry(gap).or_default()[side].push(index);
            }
        }
        for [old, new] in gaps.into_values().filter(|[old, new]| old.len() == new.len()) {
            for (from, to) in old.into_iter().zip(new) {
                let is_alike = || similarity(&features(&self.old[from], keys), &features(&self.new[to], keys)) >= 50;
                if self.flags_among(from, to) == 0 && (keys.is_empty() || is_alike()) {
                    self.join(from, to);
                }
            }
        }
    }
}

/// Returns the part of a text before its value, such as `level` of `level=info` and `shop/web` of `shop/web:1.4`.
fn stem(text: &str) -> Option<&str> {
    text.split_once('=').or_else(|| text.rsplit_once(':')).map(|(stem, _)| stem)
}

/// Returns hashes that describe an item: for a collection, each scalar with its path, except under the merge `keys`;
/// for a scalar, its stem.
fn features(item: &Value, keys: &[SmolStr]) -> FxHashSet<u64> {
    fn add(value: &Value, place: u64, features: &mut FxHashSet<u64>) {
        match &value.data {
            Data::Scalar(scalar) => drop(features.insert(hash((place, loose_text_hash(&scalar.text))))),
            Data::List(_) => {
                for item in value.items() {
                    add(item, place, features);
                }
            }
            Data::Map(_) => {
                for (key, value) in value.entries() {
                    add(value, hash((place, key)), features);
                }
            }
        }
    }
    let mut features = FxHashSet::default();
    if let Some(stem) = item.text().and_then(stem) {
        features.insert(hash(stem));
    }
    for item in item.items() {
        add(item, 0, &mut features);
    }
    for (key, value) in item.entries().filter(|(key, _)| !keys.iter().any(|merge_key| merge_key == key)) {
        add(value, hash(key), &mut features);
    }
    features
}

/// Returns how much two sets of features have in common, in percent.
fn similarity(a: &FxHashSet<u64>, b: &FxHashSet<u64>) -> usize {
    match (a.len(), b.len()) {
        (0, 0) => 100,
        (one, other) => 200 * a.intersection(b).count() / (one + other),
    }
}
