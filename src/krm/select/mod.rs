//! kustomize's selectors: which resources a patch or a replacement is about.

mod fields;
mod file;
mod index;
mod labels;
mod miss;
mod pattern;
mod typos;

use std::fmt;
use std::path::Path;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use smol_str::SmolStr;

use super::{Disposition, GROUP, Identity, Resource, ResourceId, Resources, Role};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::yaml::{NodeId, SharedCounter, Tree};
use file::FileGlob;

pub use fields::FieldTest;
pub use index::Index;
pub use labels::LabelSelector;
pub use pattern::{Pattern, needs_regex, strip_dotted};
pub use typos::{Purpose, Typo};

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
    /// Fields that are equal, differ, exist or don't: `a.b=c,a.d!=e,f,!g`.
    pub field_selector: String,
    /// A glob for the resource's file, from the config's folder or the package's root.
    pub file: String,
}

/// How a selector's fields are matched. kustomize matches a little differently in each place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Matching {
    /// The fields are regexes. The name and the namespace may each be the resource's first or its current one.
    PatchTarget,
    /// The fields are regexes, which must all match one of the identities that the resource has had.
    ReplacementTarget,
    /// The fields are plain text, which must all equal one of the identities that the resource has had.
    #[default]
    Exact,
}

/// A compiled [`SelectorConfig`].
#[derive(Debug, Default)]
pub struct Selector {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    labels: LabelSelector,
    annotations: LabelSelector,
    /// The `fieldSelector`, as text and parsed.
    fields: Option<Box<(String, Vec<FieldTest>)>>,
    file: Option<Box<FileGlob>>,
    matching: Matching,
    /// The namespaces that builds put documents in, which count in place of their own. With none, a document may be in any.
    namespaces: Option<Box<FxHashMap<NodeId, Vec<SmolStr>>>>,
}

impl Selector {
    /// Compiles a selector from the command line.
    pub fn new(config: &SelectorConfig, matching: Matching) -> std::result::Result<Self, String> {
        Self::in_folder(config, matching, Path::new(""), &SharedCounter::default())
    }

    fn in_folder(
        config: &SelectorConfig,
        matching: Matching,
        folder: &Path,
        regex_bytes: &SharedCounter,
    ) -> std::result::Result<Self, String> {
        let tests = fields::parse(&config.field_selector)
            .map_err(|reason| format!("`fieldSelector` cannot be read: {reason}"))?;
        let file = (!config.file.is_empty()).then(|| FileGlob::new(&config.file, folder).map(Box::new));
        let pattern = |key: &str, text: &str| match matching {
            Matching::Exact => Ok(Pattern::exact(text)),
            _ => Pattern::regex(text, regex_bytes).map_err(|reason| format!("`{key}` {reason}")),
        };
        let labels = |key: &str, text: &str| {
            LabelSelector::parse(text).map_err(|reason| format!("`{key}` cannot be read: {reason}"))
        };
        Ok(Self {
            group: pattern("group", &config.group)?,
            version: pattern("version", &config.version)?,
            kind: pattern("kind", &config.kind)?,
            name: pattern("name", &config.name)?,
            namespace: pattern("namespace", &config.namespace)?,
            labels: labels("labelSelector", &config.label_selector)?,
            annotations: labels("annotationSelector", &config.annotation_selector)?,
            fields: (!tests.is_empty()).then(|| Box::new((config.field_selector.clone(), tests))),
            file: file.transpose().map_err(|reason| format!("`file` {reason}"))?,
            matching,
            namespaces: None,
        })
    }

    /// Compiles a selector that stands at `location` in a config.
    pub fn compile(
        tree: &Tree,
        config: &SelectorConfig,
        matching: Matching,
        location: &ConfigLocation,
    ) -> Result<Self> {
        Self::in_folder(config, matching, location.folder(), &tree.budget.regex_bytes)
            .map_err(|message| location.diagnostic(Code::InvalidSelector, message))
    }

    pub fn of_kind(kind: &str) -> Self {
        Self { kind: Pattern::exact(kind), ..Self::default() }
    }

    /// Returns a selector for the parts of `identity` that are not empty.
    pub fn from_identity(identity: &Identity) -> Self {
        Self {
            group: Pattern::exact(identity.group()),
            version: Pattern::exact(identity.version()),
            name: Pattern::exact(&identity.name),
            namespace: Pattern::exact(&identity.namespace),
            ..Self::of_kind(&identity.kind)
        }
    }

    pub fn name(&self) -> &Pattern {
        &self.name
    }

    pub fn namespace(&self) -> &Pattern {
        &self.namespace
    }

    /// Whether it tests the namespace, and has not been given those of the builds.
    pub fn needs_namespaces(&self) -> bool {
        !self.namespace.is_any() && self.namespaces.is_none()
    }

    pub fn set_namespaces(&mut self, by_document: FxHashMap<NodeId, Vec<SmolStr>>) {
        self.namespaces = Some(Box::new(by_document));
    }

    fn built_namespaces(&self, resource: &Resource) -> Option<&[SmolStr]> {
        self.namespaces.as_ref()?.get(&resource.root).map(Vec::as_slice)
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

    /// Returns the tests of the `fieldSelector`. The editor applies them, since their paths are queries.
    pub fn field_tests(&self) -> &[FieldTest] {
        self.fields.as_ref().map_or(&[], |fields| &fields.1)
    }

    /// Returns whether the selector spells out this kind, and has no group or file to tell two such kinds apart.
    pub fn names_only_kind(&self, kind: &str) -> bool {
        self.kind.names(kind) && self.group.is_any() && self.file.is_none()
    }

    pub fn names_kind(&self, kind: &str) -> bool {
        self.kind.names(kind)
    }

    /// Returns whether whatever `other` selects is sure to match this selector's identity, or else its labels and
    /// annotations.
    pub fn has_a_part_implied_by(&self, other: &Self) -> bool {
        let mut patterns = self.identity_patterns().into_iter().zip(other.identity_patterns());
        let has_identity = patterns.all(|((_, own), (_, other))| own.is_any() || own.text() == other.text());
        let repeats = |own: &LabelSelector, other: &LabelSelector| own.is_empty() || own.text() == other.text();
        (has_identity && self.file.is_none())
            || (repeats(&self.labels, &other.labels) && repeats(&self.annotations, &other.annotations))
    }

    /// Returns whether the selector spells out the resource's name or file, and so is meant for that very resource.
    pub fn names(&self, resource: &Resource) -> bool {
        self.name.names(&resource.identity.name)
            || self.file.as_ref().zip(resource.file.as_ref()).is_some_and(|(glob, file)| glob.names(file))
    }

    /// Fails if a label test has a key or a value that Kubernetes would refuse and that no resource has.
    pub fn validate(&self, resources: &Resources) -> Result<()> {
        for (key, selector, path) in self.label_selectors() {
            for text in selector.invalid_texts(key == "labelSelector") {
                resources.tree.budget.charge(4 * resources.count())?;
                let mut maps = resources.ids().filter_map(|id| resources.tree.get_dotted(resources.root(id), path));
                if !maps.any(|map| labels::contains(&resources.tree, map, text)) {
                    let message = format!("`{key}` has {text:?}, which Kubernetes would refuse");
                    let hint = "write keys and values without quotes; a label has only letters, digits, `-`, `_` and `.`, and is no pattern";
                    return Err(Diagnostic::new(Code::InvalidSelector, message).hint(hint));
                }
            }
        }
        Ok(())
    }

    /// Returns the label and the annotation tests, each with its key in a config and the path that it tests.
    fn label_selectors(&self) -> [(&'static str, &LabelSelector, &'static str); 2] {
        [
            ("labelSelector", &self.labels, "metadata.labels"),
            ("annotationSelector", &self.annotations, "metadata.annotations"),
        ]
    }

    /// Returns whether the resource has the group, version, kind, name, namespace and file, or `None` if none is given.
    pub fn matches_identity(&self, resources: &Resources, id: ResourceId) -> Result<Option<bool>> {
        if self.identity_patterns().iter().all(|(_, pattern)| pattern.is_any()) && self.file.is_none() {
            return Ok(None);
        }
        self.identifies(resources, resources.resource(id)).map(Some)
    }

    /// Returns whether the resource has the labels and annotations, or `None` if none is given.
    pub fn matches_metadata(&self, resources: &Resources, id: ResourceId) -> Result<Option<bool>> {
        if self.labels.is_empty() && self.annotations.is_empty() {
            return Ok(None);
        }
        let tree = &resources.tree;
        tree.budget.charge(self.labels.effort() + self.annotations.effort())?;
        let map = |key| tree.get(resources.root(id), "metadata").and_then(|metadata| tree.get(metadata, key));
        Ok(Some(self.labels.matches(tree, map("labels")) && self.annotations.matches(tree, map("annotations"))))
    }

    /// Returns whether the resource matches the identity fields and the file.
    fn identifies(&self, resources: &Resources, resource: &Resource) -> Result<bool> {
        if self.file.as_ref().is_some_and(|glob| resource.file.as_ref().is_none_or(|file| !glob.matches(file))) {
            return Ok(false);
        }
        let budget = &resources.tree.budget;
        let has_type = |identity: &Identity| -> Result<bool> {
            let is_any_api = self.group.is_any() && self.version.is_any();
            Ok(self.kind.matches(&identity.kind, budget)?
                && (is_any_api
                    || (self.group.matches(identity.group(), budget)?
                        && self.version.matches(identity.version(), budget)?)))
        };
        let has_name = |identity: &Identity| self.name.matches(&identity.name, budget);
        let has_namespace = |identity: &Identity| -> Result<bool> {
            if let Some(built) = self.built_namespaces(resource) {
                return Ok(built.is_empty() || built.iter().any(|namespace| self.namespace.is_match(namespace)));
            }
            Ok(self.namespace.is_any() || self.namespace.matches(resources.namespace_of(identity), budget)?)
        };
        let has_all = |identity: &Identity| -> Result<bool> {
            Ok(has_name(identity)? && has_type(identity)? && has_namespace(identity)?)
        };
        // By its kind alone, a kustomization with no apiVersion could not be told from Flux's kind.
        if (!self.group.is_any() || self.file.is_some())
            && let Some(implied) = resource.implied_identity()
        {
            return has_all(&implied);
        }
        let current = &resource.identity;
        if let (Matching::PatchTarget, Some(first)) = (self.matching, resource.previous_identities.first()) {
            return Ok(has_type(current)?
                && (has_name(current)? || has_name(first)?)
                && (has_namespace(current)? || has_namespace(first)?));
        }
        for identity in resource.previous_identities.iter().chain([current]) {
            if has_all(identity)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns whether the resource's role lets this selector find it at all, even just to read it.
    fn may_select(&self, resources: &Resources, id: ResourceId) -> bool {
        let resource = resources.resource(id);
        let is_visible = match resource.role() {
            Role::Tooling => {
                self.kind.names(&resource.identity.kind) || (resource.is_named && resource.identity.kind == "Kptfile")
            }
            role => role != Role::Data,
        };
        is_visible && !resource.is_removed() && resource.disposition != Disposition::Support
    }

    /// Returns whether the role of a matching resource lets this selector edit it.
    pub fn may_edit(&self, resource: &Resource) -> bool {
        let by_file = resource.is_named || self.file.is_some();
        match resource.role() {
            Role::Kustomize => by_file || self.kind.names(&resource.identity.kind) || self.group.names(GROUP),
            Role::Fragment | Role::Kindless => by_file,
            _ => true,
        }
    }

    /// Returns each given field as text, such as `kind: Deployment`.
    fn terms(&self) -> Vec<String> {
        let patterns = self.identity_patterns().map(|(key, pattern)| (key, pattern.text()));
        let fields = patterns
            .into_iter()
            .chain([("labelSelector", self.labels.text()), ("annotationSelector", self.annotations.text())])
            .chain(self.fields.as_ref().map(|fields| ("fieldSelector", fields.0.as_str())))
            .chain(self.file.as_ref().map(|file| ("file", &*file.text)));
        fields.filter(|(_, text)| !text.is_empty()).map(|(key, text)| format!("{key}: {text}")).collect()
    }
}

/// Formats the selector as `kind: Deployment, name: web`.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = self.terms();
        f.write_str(&if terms.is_empty() { "everything".into() } else { terms.join(", ") })
    }
}

impl Resources {
    /// Returns the resources that match, in order. [`Selector::may_edit`] and the `fieldSelector` are left to the caller.
    pub fn select(&self, selector: &Selector) -> Result<Vec<ResourceId>> {
        let candidates = self.candidates(selector);
        self.tree.budget.charge(candidates.len())?;
        let mut ids = Vec::with_capacity(candidates.len());
        for id in candidates {
            if selector.may_select(self, id)
                && selector.identifies(self, self.resource(id))?
                && selector.matches_metadata(self, id)? != Some(false)
            {
                ids.push(id);
            }
        }
        Ok(ids)
    }
}
