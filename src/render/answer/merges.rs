//! A library that knows no merge keys gives `<<` back as an ordinary key, in quotes if it prints JSON.

use rustc_hash::FxHashSet;

use crate::yaml::{Data, Shape, Value};

const KEY: &str = "<<";

/// Whether `<<` stands anywhere as an ordinary key.
pub(super) fn has_key(value: &Value) -> bool {
    value.get(KEY).is_some() || value.children().any(has_key)
}

/// Takes each such key for the merge that it was when it was sent.
pub(super) fn resolve(value: &mut Value) {
    match &mut value.data {
        Data::Scalar(_) => {}
        Data::List(items) => items.iter_mut().for_each(resolve),
        Data::Map(entries) => {
            entries.iter_mut().for_each(|(_, value)| resolve(value));
            let is_merge = |key: &str, value: &Value| key == KEY && value.shape() != Shape::Scalar;
            let Some(at) = entries.iter().position(|(key, value)| is_merge(&key.text, value)) else { return };
            let (_, named) = entries.remove(at);
            let mut seen: FxHashSet<_> = entries.iter().map(|(key, _)| key.text.clone()).collect();
            let merged = named.items().iter().chain([&named]).filter_map(Value::as_map).flatten();
            entries.extend(merged.filter(|(key, _)| seen.insert(key.text.clone())).cloned());
        }
    }
}
