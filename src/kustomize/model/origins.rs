//! Gives origins back to a value that has been through a function, which knows nothing of them.

use rustc_hash::FxHashMap;

use crate::yaml::{Data, Key, Origin, Value};

/// Gives each key and value in `new` the origin that it has in `old`, or `fallback` if it is new or changed.
///
/// A collection that is in both keeps its origin, whatever has changed within it.
pub fn restore_origins(old: &Value, new: &mut Value, fallback: Origin) {
    match (&old.data, &mut new.data) {
        (Data::Scalar(before), Data::Scalar(after)) if before == after => {}
        (Data::Map(before), Data::Map(after)) => {
            let by_key: FxHashMap<&str, &(Key, Value)> = before.iter().map(|it| (it.0.text.as_str(), it)).collect();
            for (key, value) in after {
                if let Some((old_key, old_value)) = by_key.get(key.text.as_str()) {
                    key.origin = old_key.origin;
                    restore_origins(old_value, value, fallback);
                } else {
                    key.origin = fallback;
                    set_origins(value, fallback);
                }
            }
        }
        (Data::List(before), Data::List(after)) => {
            let sources = pair_items(before, after);
            for (item, source) in after.iter_mut().zip(sources) {
                match source {
                    Some(source) => restore_origins(&before[source], item, fallback),
                    None => set_origins(item, fallback),
                }
            }
        }
        _ => return set_origins(new, fallback),
    }
    new.origin = old.origin;
}

/// Gives a value, and each key and value within it, one origin.
pub fn set_origins(value: &mut Value, origin: Origin) {
    value.origin = origin;
    match &mut value.data {
        Data::Scalar(_) => {}
        Data::List(items) => {
            for item in items {
                set_origins(item, origin);
            }
        }
        Data::Map(entries) => {
            for (key, child) in entries {
                key.origin = origin;
                set_origins(child, origin);
            }
        }
    }
}

/// Returns, for each new item, the position of the old item that it stems from.
///
/// That is an equal item, else one with the same `name`, else the one at its own position. Each old item is used once.
fn pair_items(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut sources: Vec<Option<usize>> =
        new.iter().enumerate().map(|(at, item)| (old.get(at) == Some(item)).then_some(at)).collect();
    let mut is_used: Vec<bool> = (0..old.len()).map(|at| sources.get(at).is_some_and(Option::is_some)).collect();
    let identities: [fn(&Value) -> Option<&Value>; 2] = [|item| Some(item), |item| item.get("name")];
    for identity in identities {
        let mut unused: FxHashMap<&Value, Vec<usize>> = FxHashMap::default();
        for (at, item) in old.iter().enumerate().rev().filter(|(at, _)| !is_used[*at]) {
            if let Some(identity) = identity(item) {
                unused.entry(identity).or_default().push(at);
            }
        }
        for (item, source) in new.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
            *source = identity(item).and_then(|identity| unused.get_mut(identity)?.pop());
            if let Some(at) = *source {
                is_used[at] = true;
            }
        }
    }
    for (at, source) in sources.iter_mut().enumerate() {
        if source.is_none() && is_used.get(at) == Some(&false) {
            *source = Some(at);
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_at(text: &str, position: usize) -> Value {
        let mut value = Value::string(text);
        value.origin = Origin::at(position);
        value
    }

    #[test]
    fn unchanged_values_keep_their_origins_when_a_list_is_shifted() {
        let container = |name, image| Value::map([("name", name), ("image", image)]);
        let old = Value::list([text_at("a", 1), container(text_at("web", 2), text_at("web:1", 3))]);
        let mut new =
            Value::list([text_at("new", 7), container(text_at("web", 7), text_at("web:2", 7)), text_at("a", 7)]);
        restore_origins(&old, &mut new, Origin::at(9));
        let [added, changed, moved] = new.items() else { panic!("the list has changed its length") };
        let leaves = [added].into_iter().chain(changed.children()).chain([moved]);
        assert_eq!(leaves.map(|leaf| leaf.origin).collect::<Vec<_>>(), [9, 2, 9, 1].map(Origin::at));
    }
}
