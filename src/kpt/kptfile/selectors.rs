//! A step's `selectors` and `exclude`, which compare exact text and take no patterns.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::kpt::files::Item;
use crate::krm::Resources;
use crate::yaml::Path;

#[derive(Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(in crate::kpt) struct Selector {
    api_version: String,
    kind: String,
    name: String,
    namespace: String,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Choice {
    pub selectors: Vec<Selector>,
    pub exclusions: Vec<Selector>,
}

impl Choice {
    /// Returns the most steps of work that [`Self::takes`] needs for one item.
    pub fn effort(&self) -> usize {
        let all = self.selectors.iter().chain(&self.exclusions);
        all.map(|selector| 1 + 2 * (selector.labels.len() + selector.annotations.len())).sum()
    }

    pub fn takes(&self, package: &Resources, item: &Item) -> bool {
        let matches = |selector: &Selector| selector.matches(package, item);
        (self.selectors.is_empty() || self.selectors.iter().any(matches))
            && !self.exclusions.iter().filter(|&exclusion| *exclusion != Selector::default()).any(matches)
    }
}

impl Selector {
    fn matches(&self, package: &Resources, item: &Item) -> bool {
        let (tree, identity) = (&package.tree, package.identity(item.id));
        let parts = [
            (&self.api_version, &identity.api_version),
            (&self.kind, &identity.kind),
            (&self.name, &identity.name),
            (&self.namespace, &identity.namespace),
        ];
        let has = |map: &str, key: &str, wanted: &str| {
            let node = tree.find(package.root(item.id), &Path::of_keys(&["metadata", map, key]));
            node.and_then(|node| tree.text(node)).is_some_and(|text| text == wanted)
        };
        let is_placed =
            |key: &str, wanted: &str| item.place.annotations().any(|(name, text)| name == key && text == wanted);
        parts.iter().all(|(wanted, text)| wanted.is_empty() || wanted == text)
            && self.labels.iter().all(|(key, wanted)| has("labels", key, wanted))
            && self.annotations.iter().all(|(key, wanted)| has("annotations", key, wanted) || is_placed(key, wanted))
    }
}
