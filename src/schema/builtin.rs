//! The built-in types of Kubernetes, searched in place, so that they cost nothing at start-up.
//! `tools/builtin_table.rs` makes the table and describes its format.

use kube::core::{GroupVersion, GroupVersionKind, Version};

use super::abbreviations::ABBREVIATIONS;

const TABLE: &str = include_str!("builtin.txt");
const KIND: &str = "kind/";

pub(super) const OBJECT_META: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";
pub(super) const QUANTITY: &str = "io.k8s.apimachinery.pkg.api.resource.Quantity";

/// Finds the table's lines that have this key by binary search, and returns each one's key and value.
fn lines_of(key: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut low = 0;
    let mut high = TABLE.len();
    while low < high {
        let middle = low + (high - low) / 2;
        let start = memchr::memrchr(b'\n', &TABLE.as_bytes()[..middle]).map_or(0, |at| at + 1);
        let rest = &TABLE.as_bytes()[start..];
        let before = |end| memchr::memchr(end, rest).unwrap_or(rest.len());
        if rest[..before(b' ')] < *key.as_bytes() {
            low = TABLE.len().min(start + before(b'\n') + 1);
        } else {
            high = start;
        }
    }
    TABLE[low..].lines().filter_map(|line| line.split_once(' ')).take_while(move |(found, _)| *found == key)
}

/// The unparsed text of a schema in the table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RawDefinition(&'static str);

impl RawDefinition {
    /// Returns the schema's JSON without `properties`, and each property by name.
    pub fn parts(self) -> (String, impl Iterator<Item = (&'static str, Self)>) {
        let mut parts = self.0.split('\t');
        let mut json = parts.next().unwrap_or_default().to_owned();
        for (short, long) in ABBREVIATIONS {
            if json.contains(short) {
                json = json.replace(short, long);
            }
        }
        (json, parts.filter_map(|property| property.split_once(' ')).map(|(name, json)| (name, Self(json))))
    }
}

/// Returns a definition by its full name, such as `io.k8s.api.core.v1.Pod`.
pub(super) fn definition(name: &str) -> Option<(&'static str, RawDefinition)> {
    lines_of(name).next().filter(|_| !name.starts_with(KIND)).map(|(name, text)| (name, RawDefinition(text)))
}

pub(super) fn definitions() -> impl Iterator<Item = (&'static str, RawDefinition)> {
    let lines = TABLE.lines().filter(|line| !line.starts_with(KIND));
    lines.filter_map(|line| line.split_once(' ')).map(|(name, text)| (name, RawDefinition(text)))
}

fn kind_line((key, value): (&str, &'static str)) -> Option<(GroupVersionKind, &'static str)> {
    let (kind, (api_version, name)) = (key.strip_prefix(KIND)?, value.split_once(' ')?);
    Some((api_version.parse::<GroupVersion>().ok()?.with_kind(kind), name))
}

/// Returns every built-in kind, with the name of its definition.
pub(super) fn kinds() -> impl Iterator<Item = (GroupVersionKind, &'static str)> {
    TABLE.lines().filter_map(|line| kind_line(line.split_once(' ')?))
}

/// Returns the name of a kind's definition. An unknown version, and a kind that has left `extensions`, get the
/// version that Kubernetes prefers.
pub(super) fn definition_of(of: &GroupVersionKind) -> Option<&'static str> {
    let any_group = (of.group.is_empty() && of.version.is_empty()) || of.group == "extensions";
    let key = format!("{KIND}{}", of.kind);
    let known = lines_of(&key).filter_map(kind_line).filter(|(known, _)| any_group || known.group == of.group);
    let rank =
        |known: &GroupVersionKind| (known == of, Version::parse(&known.version).priority(), known.group.is_empty());
    known.max_by_key(|(known, _)| rank(known)).map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::library::Library;
    use crate::schema::types::TypeId;

    fn of(api_version: &str, kind: &str) -> Option<&'static str> {
        definition_of(&api_version.parse::<GroupVersion>().unwrap().with_kind(kind))
    }

    #[test]
    fn every_line_is_found_by_its_key() {
        assert!(definitions().count() > 500);
        assert!(definitions().all(|line| definition(line.0) == Some(line)));
        assert!(kinds().all(|(identity, name)| definition_of(&identity) == Some(name)));
        assert_eq!(definition("io.k8s.api.core.v1.Po"), None);
    }

    #[test]
    fn the_scope_of_every_kind_in_the_table_is_known() {
        let is_part = |kind: &str| kind.ends_with("List") || ["Eviction", "Scale", "TokenRequest"].contains(&kind);
        for (of, _) in kinds().filter(|(of, _)| !is_part(&of.kind)) {
            assert!(crate::krm::is_cluster_scoped(&of.group, &of.kind).is_some(), "{of:?}");
        }
    }

    #[test]
    fn every_type_in_the_table_compiles() {
        let mut library = Library::default();
        for (name, _) in definitions() {
            assert!(library.builtin(name).is_some());
        }
        let mut next = 0;
        while next < library.types.len() {
            assert!(library.compile_builtin(TypeId(next)).unwrap().raw.is_none());
            next += 1;
        }
        assert!(next > 2000, "the fields are among them");
    }

    #[test]
    fn an_unknown_version_uses_the_known_one_but_another_group_does_not() {
        assert_eq!(of("apps/v1beta2", "Deployment"), Some("io.k8s.api.apps.v1.Deployment"));
        assert_eq!(of("extensions/v1beta1", "Deployment"), Some("io.k8s.api.apps.v1.Deployment"));
        assert_eq!(
            of("autoscaling/v2beta2", "HorizontalPodAutoscaler"),
            Some("io.k8s.api.autoscaling.v2.HorizontalPodAutoscaler")
        );
        assert_eq!(of("serving.knative.dev/v1", "Service"), None);
    }
}
