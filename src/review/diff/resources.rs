//! Pairs the resources of a target's two builds.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::diagnostic::Identity;
use crate::krm::is_cluster_scoped;
use crate::kustomize::model::Resource;
use crate::yaml::Value;

/// The characters of the suffix that kustomize gives a generated name.
const HASH_DIGITS: &str = "2456789bcdfghkmt";
const HASH_LENGTH: usize = 10;

/// What makes a resource the same object in a cluster: its group, its kind, its namespace and its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ObjectKey<'v> {
    pub group: &'v str,
    pub kind: &'v str,
    namespace: &'v str,
    pub name: &'v str,
}

impl<'v> ObjectKey<'v> {
    pub fn of(resource: &'v Value) -> Self {
        let api_version = resource.get_text("apiVersion").unwrap_or_default();
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        let kind = resource.get_text("kind").unwrap_or_default();
        let namespace = if is_cluster_scoped(group, kind) == Some(true) { "" } else { metadata(resource, "namespace") };
        Self { group, kind, namespace, name: metadata(resource, "name") }
    }

    /// Returns the key without the hash of a generated name.
    pub fn without_hash(self) -> Self {
        let is_hash = |text: &str| text.len() == HASH_LENGTH && text.chars().all(|c| HASH_DIGITS.contains(c));
        match (self.group, self.kind, self.name.rsplit_once('-')) {
            ("", "ConfigMap" | "Secret", Some((name, suffix))) if is_hash(suffix) => Self { name, ..self },
            _ => self,
        }
    }
}

fn metadata<'v>(resource: &'v Value, key: &str) -> &'v str {
    resource.get("metadata").and_then(|metadata| metadata.get_text(key)).unwrap_or_default()
}

pub fn identity(resource: &Value) -> Identity {
    Identity {
        api_version: resource.get_text("apiVersion").unwrap_or_default().into(),
        kind: resource.get_text("kind").unwrap_or_default().into(),
        name: metadata(resource, "name").into(),
        namespace: metadata(resource, "namespace").into(),
    }
}

/// Returns the old and the new position of each resource. The new ones come first, in their order.
pub fn pair(old: &[Resource], new: &[Resource]) -> Vec<[Option<usize>; 2]> {
    let mut sources: Vec<Option<usize>> = vec![None; new.len()];
    let mut is_paired = vec![false; old.len()];
    for is_exact in [true, false] {
        let mut unpaired: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
        for source in (0..old.len()).filter(|&source| !is_paired[source]) {
            unpaired.entry(pairing_key(&old[source].root, is_exact)).or_default().push_back(source);
        }
        for (resource, source) in new.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
            *source = unpaired.get_mut(&pairing_key(&resource.root, is_exact)).and_then(VecDeque::pop_front);
            if let Some(source) = *source {
                is_paired[source] = true;
            }
        }
    }
    let removed = (0..old.len()).filter(|&source| !is_paired[source]).map(|source| [Some(source), None]);
    sources.into_iter().enumerate().map(|(at, source)| [source, Some(at)]).chain(removed).collect()
}

/// Returns what two versions of a resource share. Unless it is exact, they may differ in their hash and their API version.
fn pairing_key(resource: &Value, is_exact: bool) -> (ObjectKey<'_>, Option<&str>) {
    let key = ObjectKey::of(resource);
    if is_exact { (key, resource.get_text("apiVersion")) } else { (key.without_hash(), None) }
}
