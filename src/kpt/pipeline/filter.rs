//! A step's `selectors` and `exclude`, which compare exact text and take no patterns.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::kpt::files::PackageItem;
use crate::krm::Resources;
use crate::yaml::Path;

#[derive(Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(in crate::kpt) struct StepSelector {
    api_version: String,
    kind: String,
    name: String,
    namespace: String,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct ResourceFilter {
    pub selectors: Vec<StepSelector>,
    pub exclusions: Vec<StepSelector>,
}

impl ResourceFilter {
    /// Returns the most steps of work that [`Self::accepts`] needs for one item.
    pub fn effort(&self) -> usize {
        let all = self.selectors.iter().chain(&self.exclusions);
        all.map(|selector| 1 + 2 * (selector.labels.len() + selector.annotations.len())).sum()
    }

    pub fn accepts(&self, resources: &Resources, item: &PackageItem) -> bool {
        let matches = |selector: &StepSelector| selector.matches(resources, item);
        (self.selectors.is_empty() || self.selectors.iter().any(matches))
            && !self.exclusions.iter().filter(|&exclusion| *exclusion != StepSelector::default()).any(matches)
    }
}

impl StepSelector {
    fn matches(&self, resources: &Resources, item: &PackageItem) -> bool {
        let (tree, identity) = (&resources.tree, resources.identity(item.id));
        let parts = [
            (&self.api_version, &identity.api_version),
            (&self.kind, &identity.kind),
            (&self.name, &identity.name),
            (&self.namespace, &identity.namespace),
        ];
        let has = |map: &str, key: &str, wanted: &str| {
            let node = tree.find(resources.root(item.id), &Path::of_keys(&["metadata", map, key]));
            node.and_then(|node| tree.text(node)).is_some_and(|text| text == wanted)
        };
        let is_placed =
            |key: &str, wanted: &str| item.place.annotations().any(|(name, text)| name == key && text == wanted);
        parts.iter().all(|(wanted, text)| wanted.is_empty() || wanted == text)
            && self.labels.iter().all(|(key, wanted)| has("labels", key, wanted))
            && self.annotations.iter().all(|(key, wanted)| has("annotations", key, wanted) || is_placed(key, wanted))
    }
}
