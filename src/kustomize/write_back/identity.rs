//! The identities that a resource has had, by which an overlay's patches and entries can name it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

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

/// The resources of a build by each name that they have had.
pub struct Names<'r> {
    resources: &'r [Resource],
    positions: FxHashMap<SmolStr, SmallVec<[usize; 4]>>,
}

impl<'r> Names<'r> {
    pub fn new(resources: &'r [Resource]) -> Self {
        let mut positions = FxHashMap::<_, SmallVec<_>>::default();
        for (position, resource) in resources.iter().enumerate() {
            for name in resource.lineage.earlier_names().chain([resource.id.name.as_str()]) {
                positions.entry(name.into()).or_default().push(position);
            }
        }
        Self { resources, positions }
    }

    /// Returns those of a resource's identities that no other resource has had. The oldest is the one in its own file.
    pub fn unique_ids(&self, index: usize) -> impl Iterator<Item = Id> {
        let is_taken = move |id: &Id| self.namesakes(index, id).flat_map(Resource::ids).any(|it| it.key() == id.key());
        earlier_ids(&self.resources[index]).into_iter().filter(move |id| !is_taken(id))
    }

    /// Returns the other resources of the same kind that have or had the same name.
    fn namesakes(&self, index: usize, id: &Id) -> impl Iterator<Item = &'r Resource> {
        let others = self.positions.get(&id.name).into_iter().flatten().filter(move |&&position| position != index);
        others.map(|&position| &self.resources[position]).filter(|other| other.id.gvk.kind == id.gvk.kind)
    }

    /// Returns what a patch's `target` needs besides the name to select just this resource.
    pub fn target(&self, index: usize, id: &Id) -> Value {
        let has_same_group = |other: &Resource| other.id.gvk.group == id.gvk.group;
        let fields = [
            ("group", &*id.gvk.group, !self.namesakes(index, id).all(has_same_group)),
            ("kind", &*id.gvk.kind, true),
            ("namespace", id.effective_namespace(), self.namesakes(index, id).any(has_same_group)),
        ];
        let needed = fields.into_iter().filter(|(_, text, is_needed)| *is_needed && !text.is_empty());
        Value::map(needed.map(|(key, text, _)| (key, Value::string(text))))
    }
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
