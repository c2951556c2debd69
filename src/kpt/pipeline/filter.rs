//! Decides which resources a step gets, by its `selectors` and `exclude`.

use crate::kpt::item::PackageItem;
use crate::krm::{Resources, StepSelector};
use crate::yaml::Path;

/// A step's `selectors` and `exclude`. The default accepts every resource.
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

    /// Whether the item matches some selector, if there are any, and no exclusion. An empty exclusion matches nothing.
    pub(in crate::kpt) fn accepts(&self, resources: &Resources, item: &PackageItem) -> bool {
        let matches = |selector: &StepSelector| matches(selector, resources, item);
        (self.selectors.is_empty() || self.selectors.iter().any(matches))
            && !self.exclusions.iter().filter(|&exclusion| *exclusion != StepSelector::default()).any(matches)
    }
}

fn matches(selector: &StepSelector, resources: &Resources, item: &PackageItem) -> bool {
    let tree = &resources.tree;
    let has = |map: &str, key: &str, wanted: &str| {
        let node = tree.find(resources.root(item.id), &Path::of_keys(&["metadata", map, key]));
        node.and_then(|node| tree.text(node)).is_some_and(|text| text == wanted)
    };
    // Under kpt, a selector also sees the annotations that give a resource's path and index.
    let has_place =
        |key: &str, wanted: &str| item.place.annotations().any(|(name, text)| name == key && text == wanted);
    selector.matches_identity(resources.identity(item.id))
        && selector.labels.iter().all(|(key, wanted)| has("labels", key, wanted))
        && selector.annotations.iter().all(|(key, wanted)| has("annotations", key, wanted) || has_place(key, wanted))
}
