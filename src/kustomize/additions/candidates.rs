//! Finds the resources that an entry may read or edit, so that only those are loaded into an editor.
//!
//! A filter may pass more resources than its selector matches, but never fewer.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::diagnostic::Result;
use crate::krm::{CRD, LabelSelector, Pattern, is_cluster_scoped};
use crate::kustomize::context::Context;
use crate::kustomize::model::{Resource, ResourceSet, scalar};
use crate::yaml::Value;

pub struct Filter {
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    labels: LabelSelector,
}

impl Filter {
    /// Returns the filter of an entry of `patches`, or none if the entry may reach any resource.
    pub fn of_patch(context: &Context, entry: &Value) -> Option<Vec<Self>> {
        if let Some(target) = entry.get("target").filter(|target| !target.is_null()) {
            return Some(vec![Self::of_selector(target, Self::regex(context))?]);
        }
        let name = entry.get("patch")?.get("metadata")?.get_text("name")?;
        Some(vec![Self::of_selector(&Value::map([("name", Value::string(name))]), Self::exact)?])
    }

    /// Returns the filters of an entry of `replacements`, or none if the entry may reach any resource.
    pub fn of_replacement(context: &Context, entry: &Value) -> Option<Vec<Self>> {
        let named_sources = entry.get("sources").into_iter().flat_map(Value::children);
        let sources = entry.get("source").into_iter().chain(named_sources);
        let targets = entry.get("targets")?.items().iter();
        let targets = targets.map(|target| Self::of_selector(target.get("select")?, Self::regex(context)));
        sources.map(|source| Self::of_selector(source, Self::exact)).chain(targets).collect()
    }

    fn exact(text: &str) -> Option<Pattern> {
        Some(Pattern::exact(text))
    }

    fn regex(context: &Context) -> impl Fn(&str) -> Option<Pattern> {
        |text| Pattern::regex(text, &context.regex_bytes).ok()
    }

    fn of_selector(selector: &Value, pattern: impl Fn(&str) -> Option<Pattern>) -> Option<Self> {
        let text = |key| selector.get_text(key).unwrap_or_default();
        Some(Self {
            kind: pattern(text("kind"))?,
            name: pattern(text("name"))?,
            namespace: pattern(text("namespace"))?,
            labels: LabelSelector::parse(text("labelSelector")).ok()?,
        })
    }

    fn passes(&self, resource: &Resource) -> bool {
        // Inlay and kustomize differ on which kinds have no namespace, so a missing one may be either of these.
        let may_lack_namespace = || self.namespace.is_match("default") || self.namespace.is_match("");
        let has_labels = || {
            let labels = resource.metadata("labels");
            labels.is_some_and(|labels| !labels.children().all(scalar::is_string))
                || self.labels.matches_with(|key| Some(labels?.get(key)?.text()?.into()))
        };
        (self.kind.is_match(&resource.id.gvk.kind) || resource.ids().any(|id| self.kind.is_match(&id.gvk.kind)))
            && resource.ids().any(|id| self.name.is_match(&id.name))
            && (resource.ids().any(|id| self.namespace.is_match(&id.namespace)) || may_lack_namespace())
            && (self.labels.is_empty() || has_labels())
    }
}

/// Returns the positions of the resources that pass any filter, and of the CRDs that describe them.
pub fn candidates(context: &Context, resources: &mut ResourceSet, filters: &[Filter]) -> Result<Vec<usize>> {
    let mut positions = BTreeSet::new();
    for filter in filters {
        positions.extend(resources.find(context, filter.name.literal(), |resource| filter.passes(resource))?);
    }
    let kinds = positions.iter().filter_map(|&position| Some(&resources.get(position)?.id.gvk));
    let custom_kinds: FxHashSet<_> =
        kinds.filter(|gvk| is_cluster_scoped(&gvk.group, &gvk.kind).is_none()).map(|gvk| gvk.kind.clone()).collect();
    if !custom_kinds.is_empty() {
        let defines_one = |resource: &Resource| {
            let kind = || resource.root.get("spec")?.get("names")?.get_text("kind");
            resource.id.gvk.kind == CRD && kind().is_some_and(|kind| custom_kinds.contains(kind))
        };
        positions.extend(resources.find(context, None, defines_one)?);
    }
    Ok(positions.into_iter().collect())
}
