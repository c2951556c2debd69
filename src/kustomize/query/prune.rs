//! Cuts a resource down to what a path may reach, since loading all of a build into an editor costs as much as the build.

use crate::krm::Segment;
use crate::yaml::{Data, Value};

/// Returns the parts of a value that the segments may lead to, at the same paths. Returns none if they lead nowhere.
pub fn prune(value: &Value, segments: &[Segment]) -> Option<Value> {
    let Some((segment, rest)) = segments.split_first() else { return Some(value.clone()) };
    // A path such as `a[0]` may also name one key with brackets in it.
    let has_bracketed_key = || value.entries().any(|(key, _)| key.ends_with(']'));
    match (&value.data, segment) {
        (Data::Map(_), Segment::Name(key)) if !has_bracketed_key() => {
            Some(Value::map([(key.as_str(), prune(value.get(key)?, rest)?)]))
        }
        (Data::List(items), Segment::Name(_) | Segment::Every) => prune_items(items, |item| prune(item, rest)),
        (Data::List(items), Segment::Match { key, .. }) if !key.is_empty() && !key.contains('.') => {
            prune_items(items, |item| {
                let mut pruned = prune(item, rest)?;
                pruned.insert(key, item.get(key)?.clone());
                Some(pruned)
            })
        }
        _ => Some(value.clone()),
    }
}

/// Prunes each item. A null keeps the position of one that leads nowhere.
fn prune_items(items: &[Value], prune_item: impl Fn(&Value) -> Option<Value>) -> Option<Value> {
    let pruned: Vec<Option<Value>> = items.iter().map(prune_item).collect();
    let has_any = pruned.iter().any(Option::is_some);
    has_any.then(|| Value::list(pruned.into_iter().map(|item| item.unwrap_or_else(|| Value::plain("null")))))
}

/// Returns what [`prune`] leaves of a resource, with all that a selector looks at.
pub fn prune_resource(root: &Value, segments: &[Segment]) -> Value {
    let mut pruned = prune(root, segments).unwrap_or_else(|| Value::map([]));
    for key in ["apiVersion", "kind", "metadata"] {
        if let Some(value) = root.get(key) {
            pruned.insert(key, value.clone());
        }
    }
    pruned
}
