//! Finds the line that has removed a field.

use crate::kustomize::model::{Cause, Method};
use crate::yaml::{Origin, Step, Value};

const DIRECTIVE: &str = "$patch";

/// Returns the line by which a step has removed the value at a path of `old`.
///
/// In a merge patch that is a null or a `$patch`, or else the list that the patch puts in the place of the old one.
pub fn origin(cause: &Cause, old: &Value, path: &[Step]) -> Origin {
    let Method::Merge(patch) = &cause.method else { return cause.origin };
    let (mut patch, mut old, mut origin) = (patch, old, cause.origin);
    for step in path {
        let directive = patch.get(DIRECTIVE).or_else(|| patch.items().iter().find_map(lone_directive));
        if let Some(directive) = directive.filter(|directive| directive.text() != Some("merge")) {
            return directive.origin;
        }
        let next = match step {
            Step::Key(key) => {
                let entry = patch.as_map().and_then(|entries| entries.iter().find(|(own, _)| own.text == *key));
                entry.map(|(key, value)| (key.origin, value)).zip(old.get(key))
            }
            Step::Index(index) => old.items().get(*index).and_then(|item| {
                let entry = patch.items().iter().find(|entry| is_entry_for(entry, item))?;
                Some(((entry.origin, entry), item))
            }),
            Step::Inside => None,
        };
        let Some(next) = next else { return origin };
        ((origin, patch), old) = next;
    }
    patch.get(DIRECTIVE).map_or(origin, |directive| directive.origin)
}

/// Returns the directive of a list's entry that has nothing else, and so applies to the whole list.
fn lone_directive(entry: &Value) -> Option<&Value> {
    entry.get(DIRECTIVE).filter(|_| entry.children().count() == 1)
}

/// Whether a patch's entry is about an item: it has the same name, or else agrees in each scalar that both have.
fn is_entry_for(entry: &Value, item: &Value) -> bool {
    if let (Some(name), Some(own)) = (entry.get("name"), item.get("name")) {
        return name == own;
    }
    let scalars = entry.entries().filter(|(_, value)| value.as_scalar().is_some() && !value.is_null());
    let mut shared = scalars.filter_map(|(key, value)| Some((value, item.get(key)?))).peekable();
    shared.peek().is_some() && shared.all(|(value, own)| value == own)
}
