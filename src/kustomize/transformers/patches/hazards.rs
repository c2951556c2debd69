//! Detects the results of a merge patch that nobody can have meant.

use rustc_hash::FxHashSet;

use super::merge::DIRECTIVE;
use crate::diagnostic::{Code, Diagnostic, listing};
use crate::kustomize::context::Context;
use crate::kustomize::model::Id;
use crate::yaml::{Key, Value};

/// Checks a list with no merge key that the patch's list replaces.
pub fn check_replaced_list(context: &Context, id: &Id, old: Option<&Value>, new: &Value) {
    check_directives(context, id, new);
    let namesake = |entry: &Value| {
        let name = name_of(entry).filter(|_| entry.get(DIRECTIVE).is_none())?;
        old?.items().iter().find(|old| {
            name_of(old) == Some(name) && entry.get("kind").is_none_or(|kind| old.get("kind") == Some(kind))
        })
    };
    // A list that a merge would leave as it is can only be meant to replace the old one.
    if new.items().iter().all(|entry| namesake(entry).is_some_and(|old| is_part_of(entry, old))) {
        return;
    }
    for entry in new.items() {
        let lost = namesake(entry).map(|old| lost_keys(old, entry)).unwrap_or_default();
        if !lost.is_empty() {
            let message =
                format!("kustomize replaces this list, which has no merge key, so this entry loses {}", listing(lost));
            let hint = "use a JSON patch on the entry, or give the list's merge key in an `openapi` file; \
                        to replace the list on purpose, use a JSON `replace`";
            context.hazard(
                Diagnostic::new(Code::PartialListEntry, message).at_origin(entry.origin).about_built(id).hint(hint),
            );
        }
    }
}

fn name_of(entry: &Value) -> Option<&str> {
    entry.get_text("name").or_else(|| entry.get("metadata")?.get_text("name"))
}

fn is_part_of(entry: &Value, old: &Value) -> bool {
    entry.entries().all(|(key, value)| old.get(key) == Some(value))
}

/// Returns the keys that the old entry has and the new one lacks, also within a `spec`, as a claim template has.
fn lost_keys(old: &Value, new: &Value) -> Vec<String> {
    let missing = old.entries().filter(|(key, value)| new.get(key).is_none() && !value.is_null());
    let mut lost: Vec<String> = missing.map(|(key, _)| key.into()).collect();
    // A variable has either a `value` or a `valueFrom`, so one may take the place of the other.
    if new.get("value").or(new.get("valueFrom")).is_some() {
        lost.retain(|key| key != "value" && key != "valueFrom");
    }
    if let (Some(old), Some(new)) = (old.get("spec"), new.get("spec")) {
        lost.extend(lost_keys(old, new).into_iter().map(|key| format!("spec.{key}")));
    }
    lost
}

/// Checks a value that is copied from the patch as it is.
fn check_directives(context: &Context, id: &Id, value: &Value) {
    // A whole object in a list is a patch for another tool, such as Flux, and its directives are meant to stay.
    if value.get("kind").is_some() && value.get("metadata").is_some() {
        return;
    }
    for (key, _) in value.as_map().unwrap_or_default() {
        check_key(context, id, key);
    }
    for child in value.children() {
        check_directives(context, id, child);
    }
}

/// Checks a key that goes from the patch into the resource.
pub fn check_key(context: &Context, id: &Id, key: &Key) {
    let name = key.text.split('/').next().unwrap_or_default();
    let hint = match name {
        DIRECTIVE => "this list has no merge key, so it is replaced whole; remove the directive, or use a JSON patch",
        "$retainKeys" => "remove it, and set each unwanted key to null",
        "$setElementOrder" | "$deleteFromPrimitiveList" => "use a JSON patch in its place",
        _ => return,
    };
    let message = format!("kustomize does not apply this `{name}`, and prints it as a field");
    context.hazard(Diagnostic::new(Code::DirectiveInOutput, message).at_origin(key.origin).about_built(id).hint(hint));
}

/// Checks a list that was merged from the `old` and the `added` entries.
pub fn check_merge_keys(context: &Context, id: &Id, key: &str, [old, added]: [&[Value]; 2], merged: &[Value]) {
    let lacks_key = |entry: &&Value| entry.children().next().is_some() && entry.get_text(key).is_none_or(str::is_empty);
    let has_changed = || old.len() != merged.len() || old.iter().zip(merged).any(|(a, b)| a.get(key) != b.get(key));
    let is_dropped = |entry: &&Value| !merged.contains(entry) || old.iter().chain(added).any(|it| !merged.contains(it));
    let culprit = added
        .iter()
        .filter(lacks_key)
        .find(is_dropped)
        .or_else(|| old.iter().find(lacks_key).filter(|_| has_changed()));
    let Some(entry) = culprit else { return };
    let (message, hint): (String, String) = if entry.get(DIRECTIVE).is_some() && entry.children().count() == 1 {
        (
            "kustomize takes this directive for an entry, because the list is new, and loses the others".into(),
            "remove it".into(),
        )
    } else {
        (format!("this entry has no `{key}`, so kustomize loses entries of its list"), format!("give it its `{key}`"))
    };
    context.hazard(Diagnostic::new(Code::MissingMergeKey, message).at_origin(entry.origin).about_built(id).hint(hint));
}

/// Checks a merge patch for the parts of it that kustomize ignores.
pub fn check_document(context: &Context, patch: &Value) {
    if let Some(directive) = patch.get(DIRECTIVE).filter(|directive| directive.text() == Some("replace")) {
        let hazard = Diagnostic::new(
            Code::InputDropped,
            "kustomize ignores a whole patch that has `$patch: replace` at its top",
        );
        context.hazard(
            hazard.at_origin(directive.origin).hint("put the directive under each field to replace, such as `spec`"),
        );
    }
    check_repeated_keys(context, patch);
}

pub fn check_repeated_keys(context: &Context, value: &Value) {
    let mut seen = FxHashSet::default();
    if let Some((key, _)) = value.as_map().unwrap_or_default().iter().find(|(key, _)| !seen.insert(&key.text)) {
        let message = format!("the key {:?} stands twice in this patch, and kustomize ignores one of them", key.text);
        context.hazard(
            Diagnostic::new(Code::RepeatedKey, message)
                .at_origin(key.origin)
                .hint("join the two into one; in a JSON patch, start each operation with `- `"),
        );
    }
    for child in value.children() {
        check_repeated_keys(context, child);
    }
}

/// Reports an entry of a merged list that has `$patch: replace`, and so leaves the old entry as it was.
pub fn report_ignored_entry(context: &Context, id: &Id, entry: &Value) {
    let hazard = Diagnostic::new(Code::InputDropped, "kustomize ignores a list's entry that has `$patch: replace`");
    let hint = "remove the directive, and set each unwanted key to null";
    context.hazard(hazard.at_origin(entry.origin).about_built(id).hint(hint));
}

/// Checks a list with two merge keys. kustomize ignores an entry if only it, or only the old one, has the second key.
pub fn check_second_key(context: &Context, id: &Id, keys: &[&str], added: &[Value], merged: &[Value]) {
    let [first, second] = keys else { return };
    for entry in added.iter().filter(|entry| entry.get(first).is_some()) {
        let namesakes = || merged.iter().filter(|other| other.get(first) == entry.get(first));
        let is_applied = |other: &Value| {
            entry.entries().all(|(key, value)| {
                key == *second
                    || value.is_null()
                    || value.text().is_none()
                    || other.get(key).and_then(Value::text) == value.text()
            })
        };
        if namesakes().any(|other| other.get(second).is_some() != entry.get(second).is_some())
            && !namesakes().any(is_applied)
        {
            let message =
                format!("kustomize ignores this entry, because only it or only the old entry has a `{second}`");
            let hint = format!("write `{second}` in both, or in neither");
            context.hazard(
                Diagnostic::new(Code::MissingMergeKey, message).at_origin(entry.origin).about_built(id).hint(hint),
            );
        }
    }
}

/// Checks a patch whose labels and annotations kustomize turns into strings before it merges them.
pub fn check_null_metadata(context: &Context, patch: &Value) {
    let maps = ["labels", "annotations"].into_iter().filter_map(|key| patch.get("metadata")?.get(key));
    for null in maps.flat_map(Value::children).filter(|value| value.is_null() && value.text() != Some("")) {
        let hazard =
            Diagnostic::new(Code::ValueChanged, "kustomize writes this null as a string, and does not remove the key");
        let hint = "list the patch under `patches` with no `target`, or use a JSON `remove`";
        context.hazard(hazard.at_origin(null.origin).hint(hint));
    }
}
