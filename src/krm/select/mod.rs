//! kustomize's selectors: which resources a patch or a replacement is about.

mod index;
mod labels;
mod pattern;

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

use super::resource::Resource;
use super::{Diagnostic, Identity, Origin, Package, ResourceId, Result, Role, Site, did_you_mean, listing};
pub(super) use index::Index;
use labels::LabelSelector;
use pattern::Pattern;
pub use pattern::{needs_regex, strip_dotted};

/// Selects the resources for which every given field holds.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Selector")]
pub struct SelectorConfig {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    /// Such as `app=web,tier in (a,b)`.
    pub label_selector: String,
    pub annotation_selector: String,
}

/// kustomize matches a little differently in each place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Matching {
    /// Regexes, against the first or the current name and namespace.
    PatchTarget,
    /// Regexes, against any identity that the resource has had.
    ReplacementTarget,
    /// The same, with text in place of regexes.
    #[default]
    Exact,
}

#[derive(Debug, Default)]
pub struct Selector {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    labels: LabelSelector,
    annotations: LabelSelector,
    matching: Matching,
}

impl Selector {
    pub fn new(config: &SelectorConfig, matching: Matching) -> std::result::Result<Self, String> {
        let pattern = |key: &str, text: &str| match matching {
            Matching::Exact => Ok(Pattern::exact(text)),
            _ => Pattern::regex(text).map_err(|why| format!("`{key}` {why}")),
        };
        let labels =
            |key: &str, text: &str| LabelSelector::parse(text).map_err(|why| format!("`{key}` cannot be read: {why}"));
        Ok(Self {
            group: pattern("group", &config.group)?,
            version: pattern("version", &config.version)?,
            kind: pattern("kind", &config.kind)?,
            name: pattern("name", &config.name)?,
            namespace: pattern("namespace", &config.namespace)?,
            labels: labels("labelSelector", &config.label_selector)?,
            annotations: labels("annotationSelector", &config.annotation_selector)?,
            matching,
        })
    }

    pub fn compile(config: &SelectorConfig, matching: Matching, site: &Site) -> Result<Self> {
        Self::new(config, matching).map_err(|message| site.error(message))
    }

    pub fn of_kind(kind: &str) -> Self {
        Self { kind: Pattern::exact(kind), ..Self::default() }
    }

    /// Selects by the parts of `identity` that are not empty.
    pub fn like(identity: &Identity) -> Self {
        let (group, version) = (Pattern::exact(identity.group()), Pattern::exact(identity.version()));
        let (name, namespace) = (Pattern::exact(&identity.name), Pattern::exact(&identity.namespace));
        Self { group, version, name, namespace, ..Self::of_kind(&identity.kind) }
    }

    fn identity_patterns(&self) -> [(&'static str, &Pattern); 5] {
        [
            ("group", &self.group),
            ("version", &self.version),
            ("kind", &self.kind),
            ("name", &self.name),
            ("namespace", &self.namespace),
        ]
    }

    /// Whether the resource has the group, version, kind, name and namespace; none if none is given.
    pub fn matches_identity(&self, package: &Package, id: ResourceId) -> Option<bool> {
        let is_given = self.identity_patterns().iter().any(|(_, pattern)| !pattern.is_any());
        is_given.then(|| self.identifies(package, package.resource(id)))
    }

    /// Whether the resource has the labels and annotations; none if none is given.
    pub fn matches_metadata(&self, package: &Package, id: ResourceId) -> Option<bool> {
        let tree = &package.tree;
        let under = |key| tree.get(package.root(id), "metadata").and_then(|metadata| tree.get(metadata, key));
        let is_given = !self.labels.is_empty() || !self.annotations.is_empty();
        is_given
            .then(|| self.labels.matches(tree, under("labels")) && self.annotations.matches(tree, under("annotations")))
    }

    fn identifies(&self, package: &Package, resource: &Resource) -> bool {
        let has_type = |of: &Identity| {
            self.kind.matches(&of.kind) && self.group.matches(of.group()) && self.version.matches(of.version())
        };
        let has_name = |of: &Identity| self.name.matches(&of.name);
        let has_namespace = |of: &Identity| self.namespace.is_any() || self.namespace.matches(package.namespace_of(of));
        let current = &resource.identity;
        if self.matching == Matching::PatchTarget {
            let ends = [current, resource.earlier.first().unwrap_or(current)];
            return has_type(current) && ends.iter().any(|of| has_name(of)) && ends.iter().any(|of| has_namespace(of));
        }
        resource.earlier.iter().chain([current]).any(|of| has_name(of) && has_type(of) && has_namespace(of))
    }

    fn may_select(&self, package: &Package, id: ResourceId) -> bool {
        let resource = package.resource(id);
        let is_offered = match resource.role() {
            Role::Ordinary => true,
            Role::Tooling => self.kind.names(&package.identity(id).kind),
            Role::Data => false,
        };
        is_offered && !resource.is_removed() && resource.origin != Origin::Support
    }

    /// Says that nothing was selected, and which field is the likely reason.
    pub fn explain_miss(&self, package: &Package, what: &str) -> Diagnostic {
        let diagnostic = Diagnostic::new(format!("{what} ({self}) selects no resource"));
        // A hint needs a pass over the resources, which thousands of misses must not each make.
        if !package.index.borrow_mut().may_explain() {
            return diagnostic;
        }
        let mut left: Vec<&Identity> =
            package.ids().filter(|&id| self.may_select(package, id)).map(|id| &**package.identity(id)).collect();
        let [group, version, kind, name, namespace] = self.identity_patterns();
        for (key, pattern) in [kind, name, namespace, group, version] {
            let read = |identity| match key {
                "group" => Identity::group(identity),
                "version" => identity.version(),
                "kind" => &identity.kind,
                "name" => &identity.name,
                _ => package.namespace_of(identity),
            };
            let mut present: Vec<&str> = left.iter().map(|identity| read(identity)).collect();
            left.retain(|identity| pattern.matches(read(identity)));
            if left.is_empty() && !pattern.is_any() {
                present.sort_unstable();
                present.dedup();
                return diagnostic.hint(format!(
                    "no {key} matches; {}",
                    did_you_mean(pattern.text(), &present, &format!("{key}s to choose from"))
                ));
            }
        }
        match left.is_empty() {
            true => diagnostic,
            false => diagnostic.hint(format!(
                "check the labels and annotations of {}",
                listing(left.iter().map(|identity| &identity.name))
            )),
        }
    }
}

/// As `kind: Deployment, name: web`.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let patterns = self.identity_patterns().map(|(key, pattern)| (key, pattern.text()));
        let fields = patterns
            .into_iter()
            .chain([("labelSelector", self.labels.text()), ("annotationSelector", self.annotations.text())]);
        let given: Vec<String> =
            fields.filter(|(_, text)| !text.is_empty()).map(|(key, text)| format!("{key}: {text}")).collect();
        f.write_str(&if given.is_empty() { "everything".into() } else { given.join(", ") })
    }
}

impl Package {
    /// The selected resources, in order.
    pub fn select(&self, selector: &Selector) -> Vec<ResourceId> {
        let mut ids = self.candidates(selector);
        ids.retain(|&id| {
            selector.may_select(self, id)
                && selector.identifies(self, self.resource(id))
                && selector.matches_metadata(self, id) != Some(false)
        });
        ids
    }
}
