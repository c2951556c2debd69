//! Edits and adds the entries of `images`, `replicas` and `labels`, and adds a `namespace`.

use super::Place;
use super::change::Change;
use super::draft::Draft;
use crate::diagnostic::Result;
use crate::krm::Image;
use crate::kustomize::model::Resource;
use crate::yaml::{NodeId, ScalarKind, Step, Value};

/// The kinds whose `spec.replicas` an entry of `replicas` sets.
const SCALABLE: [&str; 4] = ["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"];

/// Makes the entry that holds `node` give the image `new`. Returns false if the node is in no such entry.
pub fn edit_image_entry(draft: &mut Draft, node: NodeId, old: &Value, new: &Value) -> Result<bool> {
    let is_part = |key: String| ["name", "newName", "newTag", "digest", "tagSuffix"].contains(&&*key);
    let is_entry = |&entry: &NodeId| {
        let key = draft.key(entry).or_else(|| draft.key(draft.parent(entry)?));
        matches!(key.as_deref(), Some("images" | "imageTags" | "imageTag"))
    };
    let entry = draft.parent(node).filter(is_entry).filter(|_| draft.key(node).is_some_and(is_part));
    let (Some(entry), Some(old), Some(new)) = (entry, old.text(), new.text()) else { return Ok(false) };
    // A resource may have a list called `images` too, whose values are built as they are written.
    if draft.tree.ancestors(entry).any(|it| draft.key(it).is_some_and(|key| key == "spec")) {
        return Ok(false);
    }
    let text = |key| draft.tree.get_text(entry, key).map(String::from).unwrap_or_default();
    let (old, new) = (Image::split(old), Image::split(new));
    let (name, new_name, new_tag) = (text("name"), text("newName"), text("newTag"));
    let [whole, version] = [new, Image { name: "", ..new }].map(|image| image.to_string());
    let mut fields: Vec<(&str, Option<&str>)> = Vec::new();
    if Image::split(&new_name).name != new_name {
        fields.push(("newName", Some(&whole)));
    } else {
        if old.name != new.name {
            fields.push(("newName", Some(new.name).filter(|new| *new != name)));
        }
        if (old.tag, old.digest) != (new.tag, new.digest) {
            let pinned = version.strip_prefix(':').filter(|_| new_tag.contains('@'));
            let digest = new.digest.filter(|_| pinned.is_none());
            fields.extend([("newTag", pinned.or(new.tag)), ("digest", digest), ("tagSuffix", None)]);
        }
    }
    for (key, text) in fields {
        match text {
            Some(text) => drop(draft.tree.set_at(entry, &[Step::key(key)], &Value::string(text))?),
            None if draft.tree.get(entry, key).is_some() => draft.tree.remove_at(entry, &[Step::key(key)])?,
            None => {}
        }
    }
    Ok(true)
}

/// Adds an entry to the overlay's `images`, if the field is a container's image.
pub fn add_image_entry(draft: &mut Draft, change: &Change) -> Result<Option<Place>> {
    let is_container = matches!(&change.path[..], [.., Step::Key(list), Step::Index(_), Step::Key(key)]
        if key == "image" && (list == "containers" || list == "initContainers"));
    let old = change.old_value(draft.overlay.resource(change)).filter(|_| is_container);
    let Some((old, new)) = old.and_then(Value::text).zip(change.new_value().and_then(Value::text)) else {
        return Ok(None);
    };
    let (old, new) = (Image::split(old), Image::split(new));
    let has_new_version = (old.tag, old.digest) != (new.tag, new.digest);
    let fields = [
        ("name", Some(old.name)),
        ("newName", Some(new.name).filter(|name| *name != old.name)),
        ("newTag", new.tag.filter(|_| has_new_version)),
        ("digest", new.digest.filter(|_| has_new_version)),
    ];
    let entry = fields.into_iter().filter_map(|(key, text)| Some((key, Value::string(text?))));
    add_once(draft, "images", Value::map(entry))
}

/// Adds an entry to the overlay's `replicas`, if the field is a workload's count.
pub fn add_replicas_entry(draft: &mut Draft, change: &Change) -> Result<Option<Place>> {
    let resource = draft.overlay.resource(change);
    let is_count = |value: &&Value| value.as_scalar().is_some_and(|scalar| scalar.kind == ScalarKind::Int);
    let is_scalable = change.is_at(&["spec", "replicas"]) && SCALABLE.contains(&&*resource.id.gvk.kind);
    let Some(count) = change.new_value().filter(is_count).filter(|_| is_scalable) else { return Ok(None) };
    let Some(id) = draft.overlay.names().unique_ids(change.resource).next() else { return Ok(None) };
    add_once(draft, "replicas", Value::map([("name", Value::string(&id.name)), ("count", count.clone())]))
}

/// Whether the changes give one label to every resource, or one namespace to all that can have one.
pub fn change_all_alike(changes: &[Change], resources: &[Resource]) -> bool {
    let [first, _, ..] = changes else { return false };
    let namespaced = resources.iter().filter(|resource| !resource.id.is_cluster_scoped);
    let has_label = |change: &Change| change.label().is_some() && change.label() == first.label();
    let has_namespace = |change: &Change| change.namespace().is_some() && change.namespace() == first.namespace();
    (changes.len() == resources.len() && changes.iter().all(has_label))
        || (changes.len() >= namespaced.count() && changes.iter().all(has_namespace))
}

/// Sets the overlay's `namespace`, or adds to those of its `labels` that reach every resource and no selector.
pub fn set_for_all(draft: &mut Draft, change: &Change) -> Result<Option<Place>> {
    let labels = draft.entries("labels");
    let pairs = labels
        .last()
        .filter(|&&entry| draft.tree.entries(entry).count() == 1)
        .and_then(|&it| draft.tree.get(it, "pairs"));
    let (map, key, value) = match (change.namespace(), change.label()) {
        (Some(namespace), _) => (draft.kustomization(), "namespace", namespace),
        (_, Some((key, value))) if pairs.is_some() => (pairs, key, value),
        (_, Some((key, value))) => {
            return add_once(draft, "labels", Value::map([("pairs", Value::map([(key, value.clone())]))]));
        }
        (None, None) => return Ok(None),
    };
    let Some(map) = map else { return Ok(None) };
    draft.tree.set_at(map, &[Step::key(key)], value)?;
    Ok(Some(draft.place_of(map)))
}

/// Appends an entry, unless another change has just done so.
fn add_once(draft: &mut Draft, list: &'static str, entry: Value) -> Result<Option<Place>> {
    let Some(root) = draft.kustomization() else { return Ok(None) };
    let key = (list, entry.clone());
    if let Some(place) = draft.added_entries.get(&key) {
        return Ok(Some(place.clone()));
    }
    let place = draft.append(root, list, entry)?;
    draft.added_entries.insert(key, place.clone());
    Ok(Some(place))
}
