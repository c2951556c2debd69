//! Finds undeclared names that are likely typos of declared ones. Such a value would be ignored, and the default
//! written in its place.

use crate::diagnostic::{MAX_CANDIDATES, nearest};
use crate::yaml::Value;

/// An undeclared name that is near a declared one.
#[derive(Debug)]
pub struct Typo {
    pub name: String,
    /// The error to report if nothing uses the name.
    pub message: String,
}

/// Returns the declared name that `typed` is a misspelling of. This decides whether a run fails, so it is stricter
/// than a suggestion: `port` is no typo of `host`.
pub fn intended_name<T: AsRef<str>>(typed: &str, declared: impl IntoIterator<Item = T>) -> Option<T> {
    let near = nearest(typed, declared.into_iter().take(MAX_CANDIDATES))?;
    let distance = strsim::osa_distance(&typed.to_lowercase(), &near.as_ref().to_lowercase());
    (distance <= 1 + typed.len() / 6).then_some(near)
}

/// Returns the misspelt properties of `value` at any depth, by its `openAPIV3Schema`. Messages call the value
/// `place`.
pub fn misspelt_properties(schema: &Value, value: &Value, place: &str) -> Vec<Typo> {
    let mut typos = Vec::new();
    collect(schema, value, place, &mut typos);
    typos
}

fn collect(schema: &Value, value: &Value, place: &str, typos: &mut Vec<Typo>) {
    if let Some(item_schema) = schema.get("items") {
        for (index, item) in value.items().iter().enumerate() {
            collect(item_schema, item, &format!("{place}[{index}]"), typos);
        }
    }
    let properties = schema.get("properties");
    let others = schema.get("additionalProperties");
    let is_open = others.is_some() || schema.get("x-kubernetes-preserve-unknown-fields").is_some_and(Value::is_true);
    for (name, child) in value.entries() {
        if let Some(child_schema) = properties.and_then(|all| all.get(name)).or(others) {
            collect(child_schema, child, &format!("{place}.{name}"), typos);
        } else if !is_open
            && typos.len() < MAX_CANDIDATES
            && !is_in_branch(schema, name)
            && let Some(meant) = properties.and_then(|all| intended_name(name, all.entries().map(|(key, _)| key)))
        {
            let message = format!(
                "`{place}` has the property `{name}`, which its schema does not list (did you mean `{meant}`?); \
                 correct the name, or add it to the schema"
            );
            typos.push(Typo { name: name.into(), message });
        }
    }
}

/// Whether a schema under `allOf`, `anyOf` or `oneOf` lists the property.
fn is_in_branch(schema: &Value, name: &str) -> bool {
    let mut branches = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| schema.get(key)).flat_map(Value::items);
    branches.any(|it| it.get("properties").is_some_and(|all| all.get(name).is_some()) || is_in_branch(it, name))
}
