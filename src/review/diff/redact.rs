//! Hides the secret values of resources that are compared.

use rustc_hash::FxHashSet;

use super::resources;
use crate::kustomize::model::Resource;
use crate::yaml::Value;

/// What stands for a hidden value that the old version does not have, so that a diff of the two texts shows it.
const HIDDEN_AND_CHANGED: &str = "<hidden, changed>";

/// Returns both versions of a resource, each without the values that are secret in either.
pub fn versions(versions: [Option<&Resource>; 2]) -> [Option<Value>; 2] {
    let hide = |root: Value, judge: &Resource| judge.redacted(&[], &root);
    versions.map(|version| Some(versions.into_iter().flatten().fold(version?.root.clone(), hide)))
}

/// Returns all the resources of two builds without their secrets.
pub fn builds(builds: &[Vec<Resource>; 2]) -> [Vec<Value>; 2] {
    let mut shown = builds.each_ref().map(|resources| vec![Value::map([]); resources.len()]);
    for positions in resources::pair(&builds[0], &builds[1]) {
        let pair = [0, 1].map(|side| positions[side].map(|at| &builds[side][at]));
        let mut values = versions(pair);
        if let ([Some(old), Some(new)], [Some(old_shown), Some(new_shown)]) = (pair, &mut values) {
            let mut known = FxHashSet::default();
            for_each_hidden(&old.root, old_shown, &mut Vec::new(), &mut |keys, real, _| {
                known.insert((keys.to_vec(), real));
            });
            for_each_hidden(&new.root, new_shown, &mut Vec::new(), &mut |keys, real, shown| {
                if !known.contains(&(keys.to_vec(), real)) {
                    *shown = Value::string(HIDDEN_AND_CHANGED);
                }
            });
        }
        for ((shown, position), value) in shown.iter_mut().zip(positions).zip(values) {
            if let Some((at, value)) = position.zip(value) {
                shown[at] = value;
            }
        }
    }
    shown
}

/// Calls `visit` with the keys that lead to each hidden value, the value itself, and what is shown for it.
fn for_each_hidden<'v>(
    real: &'v Value,
    shown: &mut Value,
    keys: &mut Vec<&'v str>,
    visit: &mut impl FnMut(&[&'v str], &'v Value, &mut Value),
) {
    if real.text().is_some() {
        if real != shown {
            visit(keys, real, shown);
        }
    } else if !real.is_shared_with(shown) {
        for (position, child) in real.children().enumerate() {
            keys.push(real.as_map().map_or("", |entries| &entries[position].0.text));
            if let Some(shown) = shown.child_mut(position) {
                for_each_hidden(child, shown, keys, visit);
            }
            keys.pop();
        }
    }
}
