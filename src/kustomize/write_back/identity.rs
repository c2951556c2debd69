//! The identities that a resource has had, by which an overlay's patches and entries can name it.

use crate::kustomize::model::{Id, Resource};
use crate::yaml::{NodeId, Tree, Value};

/// Returns the identities from the oldest on, without the hash that only the finished resource has.
pub fn earlier_ids(resource: &Resource) -> Vec<Id> {
    let mut ids: Vec<Id> = resource.ids().skip(usize::from(resource.lineage.final_history.needs_hash)).collect();
    ids.reverse();
    ids.dedup_by(|a, b| a.key() == b.key());
    ids
}

pub fn name_without_hash(resource: &Resource) -> &str {
    let name = resource.id.name.as_str();
    name.rsplit_once('-').filter(|_| resource.lineage.final_history.needs_hash).map_or(name, |(stem, _)| stem)
}

/// Returns those of a resource's identities that no other resource has had. The oldest is the one in its own file.
pub fn identities(resources: &[Resource], index: usize) -> Vec<Id> {
    let is_unique = |id: &Id| {
        !namesakes(resources, index, id).any(|other| earlier_ids(other).iter().any(|it| it.key() == id.key()))
    };
    earlier_ids(&resources[index]).into_iter().filter(is_unique).collect()
}

/// Returns the other resources of the same kind that have or had the same name.
fn namesakes<'r>(resources: &'r [Resource], index: usize, id: &'r Id) -> impl Iterator<Item = &'r Resource> {
    let had_name = |other: &Resource| other.lineage.final_history.previous_ids.iter().any(|it| it.name == id.name);
    let others = resources.iter().enumerate().filter(move |(at, _)| *at != index).map(|(_, other)| other);
    others.filter(move |other| other.id.gvk.kind == id.gvk.kind && (other.id.name == id.name || had_name(other)))
}

/// Returns what a patch's `target` needs besides the name to select just this resource.
pub fn target_of(resources: &[Resource], index: usize, id: &Id) -> Value {
    let others: Vec<&Resource> = namesakes(resources, index, id).collect();
    let has_same_group = |other: &&Resource| other.id.gvk.group == id.gvk.group;
    let fields = [
        ("group", &*id.gvk.group, !others.iter().all(has_same_group)),
        ("kind", &*id.gvk.kind, true),
        ("namespace", id.effective_namespace(), others.iter().any(has_same_group)),
    ];
    let needed = fields.into_iter().filter(|(_, text, is_needed)| *is_needed && !text.is_empty());
    Value::map(needed.map(|(key, text, _)| (key, Value::string(text))))
}

/// Whether a patch's `target` spells out the name or the kind of a resource with these identities.
pub fn is_target(tree: &Tree, target: NodeId, ids: &[Id]) -> bool {
    let [kind, name, namespace] = ["kind", "name", "namespace"].map(|key| tree.get_text(target, key));
    let has = |wanted: Option<&str>, part: fn(&Id) -> &str| wanted.is_none_or(|it| ids.iter().any(|id| part(id) == it));
    (kind.is_some() || name.is_some())
        && has(kind.as_deref(), |id| &id.gvk.kind)
        && has(name.as_deref(), |id| &id.name)
        && has(namespace.as_deref(), Id::effective_namespace)
}
