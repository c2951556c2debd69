//! kustomize's legacy order of kinds, in which what others depend on comes first.

use crate::krm::kustomization::{Gvk, Text};

const FIRST: [&str; 22] = [
    "Namespace",
    "ResourceQuota",
    "StorageClass",
    "CustomResourceDefinition",
    "ServiceAccount",
    "PodSecurityPolicy",
    "Role",
    "ClusterRole",
    "RoleBinding",
    "ClusterRoleBinding",
    "ConfigMap",
    "Secret",
    "Endpoints",
    "Service",
    "LimitRange",
    "PriorityClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "Deployment",
    "StatefulSet",
    "CronJob",
    "PodDisruptionBudget",
];
const LAST: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

pub struct KindOrder<'k> {
    first: Vec<&'k str>,
    last: Vec<&'k str>,
}

impl Default for KindOrder<'_> {
    fn default() -> Self {
        Self { first: FIRST.into(), last: LAST.into() }
    }
}

impl<'k> KindOrder<'k> {
    pub fn new([first, last]: &'k [Vec<Text>; 2]) -> Self {
        let names = |kinds: &'k [Text]| kinds.iter().map(|kind| &**kind).collect();
        Self { first: names(first), last: names(last) }
    }

    /// Returns a key to sort by: the kind's rank, and then its group, version and kind as one text.
    pub fn key(&self, gvk: &Gvk) -> (isize, String) {
        let position = |kinds: &[&str]| kinds.iter().rposition(|kind| *kind == gvk.kind).map(|at| at as isize);
        let rank = position(&self.last)
            .map(|at| at + 1)
            .or_else(|| position(&self.first).map(|at| at - self.first.len() as isize));
        fn or<'t>(part: &'t str, placeholder: &'t str) -> &'t str {
            if part.is_empty() { placeholder } else { part }
        }
        (rank.unwrap_or(0), [or(&gvk.group, "~G"), or(&gvk.version, "~V"), or(&gvk.kind, "~K")].join("_"))
    }
}
