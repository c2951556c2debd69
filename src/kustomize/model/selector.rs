//! Matches resources against a patch's `target`, or a replacement's `select` or `reject`.

use super::{Id, Resource};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{Target, Text};
use crate::krm::{LabelSelector, Pattern};
use crate::kustomize::context::Context;

pub struct Selector {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    labels: LabelSelector,
    annotations: LabelSelector,
}

impl Selector {
    pub fn new(context: &Context, target: &Target) -> Result<Self> {
        let invalid = |message: String| Diagnostic::new(Code::InvalidSelector, message);
        let pattern = |key: &str, text: &str| {
            Pattern::regex(text, &context.regex_bytes)
                .map_err(|why| invalid(format!("`{key}` {why}")).at_origin(target.origin))
        };
        let labels = |text: &Text| LabelSelector::parse(text).map_err(|why| invalid(why).at_origin(text.origin));
        Ok(Self {
            group: pattern("group", &target.gvk.group)?,
            version: pattern("version", &target.gvk.version)?,
            kind: pattern("kind", &target.gvk.kind)?,
            name: pattern("name", &target.name)?,
            namespace: pattern("namespace", &target.namespace)?,
            labels: labels(&target.label_selector)?,
            annotations: labels(&target.annotation_selector)?,
        })
    }

    /// The name that every match has or had, if the selector spells one out.
    pub fn literal_name(&self) -> Option<&str> {
        self.name.literal()
    }

    /// Applies a patch's rule: the name and the namespace may each be the original or the present one.
    pub fn is_patch_target(&self, resource: &Resource) -> bool {
        let id = &resource.id;
        self.matches_gvk(id)
            && (self.name.is_match(&id.name) || self.name.is_match(&resource.original_id().name))
            && (self.namespace.is_match(id.effective_namespace())
                || self.namespace.is_match(resource.original_id().effective_namespace()))
            && self.matches_metadata(resource)
    }

    /// Applies a replacement's rule: one of the resource's identities must match as a whole.
    pub fn matches_any_id(&self, resource: &Resource) -> bool {
        resource
            .ids()
            .any(|id| self.matches_gvk(&id) && self.name.is_match(&id.name) && self.namespace.is_match(&id.namespace))
    }

    pub fn matches_metadata(&self, resource: &Resource) -> bool {
        let matches = |selector: &LabelSelector, key| {
            selector.matches_with(|name| Some(resource.metadata(key)?.get(name)?.text()?.into()))
        };
        matches(&self.labels, "labels") && matches(&self.annotations, "annotations")
    }

    pub fn tests_identity(&self) -> bool {
        [&self.group, &self.version, &self.kind, &self.name, &self.namespace].iter().any(|pattern| !pattern.is_any())
    }

    pub fn tests_metadata(&self) -> bool {
        !self.labels.is_empty() || !self.annotations.is_empty()
    }

    fn matches_gvk(&self, id: &Id) -> bool {
        self.kind.is_match(&id.gvk.kind) && self.group.is_match(&id.gvk.group) && self.version.is_match(&id.gvk.version)
    }
}
