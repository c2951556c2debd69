//! Resolves the `<<` merge keys that a function returns as ordinary keys.
//!
//! A YAML library that knows no merge keys does that, and quotes the key if it prints JSON. Such a key must be told
//! from an ordinary `"<<"` that the input had or that the function added.

use rustc_hash::FxHashSet;

use super::scalar_eq::loose_hash;
use crate::yaml::{Data, ScalarKind, Tree, Value};

const KEY: &str = "<<";

/// What the function's input had under `<<`.
pub(super) struct MergeKeys {
    /// The keys of the mappings that were merged.
    merged: FxHashSet<String>,
    /// The hashes of the values of ordinary `"<<"` keys.
    ordinary: FxHashSet<u64>,
}

impl MergeKeys {
    /// Collects what was `sent` under `<<`. Returns none if the input can have held no merge key.
    pub fn of<'v>(tree: &Tree, sent: impl Iterator<Item = &'v Value>) -> Option<Self> {
        let merged = tree.has_aliases().then(|| tree.mergeable_keys()).filter(|keys| !keys.is_empty())?;
        let mut ordinary = FxHashSet::default();
        let mut pending = Vec::from_iter(sent);
        while let Some(value) = pending.pop() {
            for (key, value) in value.as_map().unwrap_or_default() {
                if key.text == KEY && key.kind == ScalarKind::String {
                    ordinary.insert(loose_hash(value));
                }
            }
            pending.extend(value.children());
        }
        Some(Self { merged, ordinary })
    }

    /// Replaces each `<<` that was sent as a merge key with the entries that it merges.
    pub fn resolve(&self, value: &mut Value) {
        match &mut value.data {
            Data::Scalar(_) => {}
            Data::List(items) => {
                for item in items {
                    self.resolve(item);
                }
            }
            Data::Map(entries) => {
                for (_, value) in entries.iter_mut() {
                    self.resolve(value);
                }
                let Some(at) = entries.iter().position(|(key, value)| key.text == KEY && self.was_merged(value)) else {
                    return;
                };
                let (_, named) = entries.remove(at);
                let mut seen: FxHashSet<_> = entries.iter().map(|(key, _)| key.text.clone()).collect();
                let merged = named.items().iter().chain([&named]).filter_map(Value::as_map).flatten();
                entries.extend(merged.filter(|(key, _)| seen.insert(key.text.clone())).cloned());
            }
        }
    }

    /// Whether a value under `<<` was sent as a merge. The function may have edited or copied a merged mapping, so
    /// one key in common is enough.
    fn was_merged(&self, value: &Value) -> bool {
        let mut maps = value.items().iter().chain([value]).filter_map(Value::as_map);
        maps.any(|map| map.is_empty() || map.iter().any(|(key, _)| self.merged.contains(&*key.text)))
            && !self.ordinary.contains(&loose_hash(value))
    }
}
