//! Applies the changes in a JSON report to the resources that kustomize has built.

use serde_json::Value;

const HIDDEN: &str = "<hidden>";

fn identity(resource: &Value) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let metadata = &resource["metadata"];
    let namespace = metadata["namespace"].as_str().filter(|it| !it.is_empty()).map(|it| format!("{it}/"));
    let api_version = resource["apiVersion"].as_str().unwrap_or_default();
    let name = namespace.unwrap_or_default() + &text(&metadata["name"]);
    format!("{api_version} {} {name}", text(&resource["kind"])).trim_start().into()
}

/// Whether two values are equal. A hidden value in `ours` stands for any scalar.
fn matches(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            ours.len() == theirs.len() && ours.iter().all(|(key, a)| theirs.get(key).is_some_and(|b| matches(a, b)))
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| matches(a, b))
        }
        _ => ours == theirs || (ours == HIDDEN && !theirs.is_object() && !theirs.is_array()),
    }
}

/// Whether two builds have the same resources, in any order.
pub fn is_same(ours: &[Value], theirs: &[Value]) -> bool {
    let [ours, theirs] = [ours, theirs].map(|resources| {
        let mut sorted: Vec<&Value> = resources.iter().collect();
        sorted.sort_by_cached_key(|resource| identity(resource));
        sorted
    });
    ours.len() == theirs.len() && ours.into_iter().zip(theirs).all(|(a, b)| matches(a, b))
}

pub fn changes(old: &[Value], changes: &[Value]) -> Result<Vec<Value>, String> {
    let (mut unchanged, mut changed) = (old.to_vec(), Vec::new());
    for run in changes.chunk_by(|a, b| a["resource"] == b["resource"]) {
        let first = &run[0];
        if first["field"] == "" && first["op"] == "add" {
            changed.push(first["new"].clone());
            continue;
        }
        // The report has the new identity, so the old resource is the one that its changes give that identity.
        let result_for = |(position, resource): (usize, &Value)| {
            if first["field"] == "" {
                return matches(&first["old"], resource).then_some((position, None));
            }
            let mut resource = resource.clone();
            run.iter().try_for_each(|change| apply(&mut resource, change))?;
            (first["resource"] == identity(&resource)).then_some((position, Some(resource)))
        };
        let found = unchanged.iter().enumerate().find_map(result_for);
        let (position, result) = found.ok_or_else(|| format!("no resource takes {}", Value::from(run)))?;
        unchanged.remove(position);
        changed.extend(result);
    }
    Ok([unchanged, changed].concat())
}

/// Applies one change, unless its `old` is not what the resource has.
fn apply(resource: &mut Value, change: &Value) -> Option<()> {
    let path = change["path"].as_str()?;
    match change["op"].as_str()? {
        "add" => insert(resource, path, change["new"].clone()),
        "move" => take(resource, change["from"].as_str()?).and_then(|item| insert(resource, path, item)),
        op => {
            take(resource, path).filter(|old| matches(&change["old"], old))?;
            if op == "replace" { insert(resource, path, change["new"].clone()) } else { Some(()) }
        }
    }
}

fn parent_and_key<'v>(resource: &'v mut Value, path: &str) -> Option<(&'v mut Value, String)> {
    let (parent, last) = path.rsplit_once('/')?;
    Some((resource.pointer_mut(parent)?, last.replace("~1", "/").replace("~0", "~")))
}

fn take(resource: &mut Value, path: &str) -> Option<Value> {
    match parent_and_key(resource, path)? {
        (Value::Array(items), index) => index.parse().ok().filter(|&at| at < items.len()).map(|at| items.remove(at)),
        (parent, key) => parent.as_object_mut()?.remove(&key),
    }
}

fn insert(resource: &mut Value, path: &str, value: Value) -> Option<()> {
    match parent_and_key(resource, path)? {
        (Value::Array(items), index) => {
            index.parse().ok().filter(|&at| at <= items.len()).map(|at| items.insert(at, value))
        }
        (parent, key) => parent.as_object_mut()?.insert(key, value).is_none().then_some(()),
    }
}
