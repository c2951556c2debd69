//! The API server's rules for a built-in mapping whose fields each have the right type.

use rustc_hash::FxHashSet;

use super::node::Compiled;
use super::walk::is_placeholder;
use crate::diagnostic::{Code, Diagnostic, did_you_mean, listing};
use crate::schema::Rule;
use crate::yaml::{Key, Origin, Value};

const MAX_LABEL_LENGTH: usize = 63;

/// Returns the rules that a mapping breaks.
pub fn broken(map: &Value, schema: &Compiled) -> Vec<Diagnostic> {
    let mut errors: Vec<Diagnostic> = schema.rules.iter().filter_map(|&rule| broken_rule(map, rule)).collect();
    match schema.type_name.as_str() {
        "ObjectMeta" => errors.extend(invalid_labels(map)),
        "PodSpec" => {
            errors.extend(repeated_name(containers(map), "containers"));
            errors.extend(repeated_name(items(map, "volumes"), "volumes"));
        }
        "DeploymentSpec" | "DaemonSetSpec" | "ReplicaSetSpec" | "StatefulSetSpec" | "JobSpec" => {
            errors.extend(unmatched_selector(map));
            errors.extend(mounts_without_volume(map));
            errors.extend(container_without_image(map));
        }
        _ => {}
    }
    errors
}

fn error(message: String, origin: Origin, hint: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::InvalidField, message).at_origin(origin).hint(hint)
}

fn items<'v>(map: &'v Value, key: &str) -> impl Iterator<Item = &'v Value> + use<'v> {
    map.get(key).map_or(&[][..], Value::items).iter()
}

fn containers(pod: &Value) -> impl Iterator<Item = &Value> {
    items(pod, "initContainers").chain(items(pod, "containers"))
}

/// Returns the entries that have a part in a rule and are set. To Kubernetes, null and empty text are not.
fn set_entries(map: &Value, rule: Rule) -> impl Iterator<Item = &(Key, Value)> {
    let entries = map.as_map().unwrap_or_default().iter();
    entries.filter(move |(key, value)| rule.concerns(&key.text) && !value.is_null() && value.text() != Some(""))
}

fn broken_rule(map: &Value, rule: Rule) -> Option<Diagnostic> {
    match rule {
        Rule::OneOf(_) | Rule::OneBesides(_) => {
            // A merge puts a patch's new keys last, and the patch is what must change.
            let (last, _) = set_entries(map, rule).skip(1).last()?;
            let keys = listing(set_entries(map, rule).map(|(key, _)| &key.text));
            let hint = "keep one; a merge patch removes a key by setting it to null";
            Some(error(format!("{keys} cannot be set together"), last.origin, hint))
        }
        Rule::TypeForbids { types, key } => {
            let chosen = map.get("type")?;
            let name = types.iter().find(|name| chosen.text() == Some(name))?;
            set_entries(map, rule).find(|(set, _)| set.text == key)?;
            let hint = format!("remove {key:?}; a merge patch does that with `{key}: null`");
            Some(error(format!("the type {name} cannot have {key:?}"), chosen.origin, hint))
        }
        Rule::Ports { needs_names, .. } => repeated_name(items(map, "ports"), "ports").or_else(|| {
            let unnamed = items(map, "ports").find(|port| port.get_text("name").is_none_or(str::is_empty))?;
            (needs_names && items(map, "ports").count() > 1)
                .then(|| error("each of several ports needs a name".into(), unnamed.origin, "give this one a `name`"))
        }),
        // An overlay, an image trigger or a webhook may yet give the image.
        Rule::NeedsImage => None,
    }
}

fn repeated_name<'v>(items: impl Iterator<Item = &'v Value>, what: &str) -> Option<Diagnostic> {
    let mut seen = FxHashSet::default();
    let mut names = items.filter_map(|item| item.get("name")).filter(|name| !name.is_null());
    let again = names.find(|name| name.text().is_some_and(|text| !text.is_empty() && !seen.insert(text)))?;
    Some(error(format!("two {what} have this name"), again.origin, "give each its own name"))
}

fn invalid_labels(metadata: &Value) -> impl Iterator<Item = Diagnostic> {
    let is_valid = |text: &str| {
        text.len() <= MAX_LABEL_LENGTH
            && text.trim_matches(['-', '_', '.']) == text
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    let labels = metadata.get("labels").into_iter().flat_map(Value::entries).filter(|(_, value)| !value.is_null());
    labels.filter(move |(_, value)| value.text().is_some_and(|text| !is_valid(text) && !is_placeholder(text))).map(
        |(key, value)| {
            let hint = "use at most 63 letters, digits, `-`, `_` and `.`, with a letter or a digit at each end";
            error(format!("the label {key:?} cannot have this value"), value.origin, hint)
        },
    )
}

/// Returns the first label that a workload selects by, and that its own pods lack.
fn unmatched_selector(spec: &Value) -> Option<Diagnostic> {
    let labels = spec.get("template")?.get("metadata")?.get("labels")?;
    let is_unknown = |(key, value): (&str, &Value)| is_placeholder(key) || value.text().is_none_or(is_placeholder);
    let wanted = spec.get("selector")?.get("matchLabels")?;
    if labels.entries().chain(wanted.entries()).any(is_unknown) {
        return None;
    }
    let (key, value) = wanted.entries().find(|(key, value)| labels.get(key).and_then(Value::text) != value.text())?;
    let message = format!("the selector and the pod's template disagree on the label {key:?}");
    Some(error(message, labels.get(key).unwrap_or(value).origin, "give the template each label of the selector"))
}

/// Returns a container that has no image beside one that has. A merge patch adds such a one if it misspells a name.
fn container_without_image(spec: &Value) -> Option<Diagnostic> {
    let pod = spec.get("template")?.get("spec")?;
    let (complete, partial): (Vec<_>, Vec<_>) = containers(pod).partition(|it| it.get("image").is_some());
    let has_open_name = |container: &Value| container.get_text("name").is_none_or(is_placeholder);
    // An object with no image in `containers` is applied over another, or a trigger fills it in.
    if items(pod, "containers").all(|it| it.get("image").is_none()) || containers(pod).any(has_open_name) {
        return None;
    }
    let name = partial.first()?.get("name")?;
    let names: Vec<&str> = complete.iter().filter_map(|container| container.get_text("name")).collect();
    let hint = did_you_mean(name.text()?, &names, "containers with an image");
    Some(error("this container has no image".into(), name.origin, hint))
}

fn mounts_without_volume(spec: &Value) -> Vec<Diagnostic> {
    let Some(pod) = spec.get("template").and_then(|template| template.get("spec")) else { return Vec::new() };
    let claims = items(spec, "volumeClaimTemplates").filter_map(|claim| claim.get("metadata"));
    let volumes: Vec<&str> = items(pod, "volumes").chain(claims).filter_map(|it| it.get_text("name")).collect();
    let is_unknown = |name: &&Value| name.text().is_some_and(|name| !volumes.contains(&name) && !is_placeholder(name));
    // A container with no image is part of an object that is applied over another.
    let mounts = containers(pod).filter(|it| it.get("image").is_some()).flat_map(|it| items(it, "volumeMounts"));
    let names = mounts.filter_map(|mount| mount.get("name")).filter(is_unknown);
    let report = |name: &Value| {
        let hint = did_you_mean(name.text().unwrap_or_default(), &volumes, "volumes");
        error("the pod has no volume with this name".into(), name.origin, hint)
    };
    names.filter(|_| !volumes.iter().any(|name| is_placeholder(name))).map(report).collect()
}
