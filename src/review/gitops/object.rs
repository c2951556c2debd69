//! A Flux Kustomization or an Argo CD Application, and access to the fields of such documents.

use smol_str::SmolStr;

use crate::edit::HIDDEN;
use crate::krm::kustomization::Text;
use crate::kustomize::Built;
use crate::kustomize::model::{KnownSecrets, Resource, scalar};
use crate::yaml::{Origin, Style, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Controller {
    Flux,
    ArgoCd,
}

impl Controller {
    /// The API group of its objects.
    pub fn group(self) -> &'static str {
        match self {
            Self::Flux => "kustomize.toolkit.fluxcd.io",
            Self::ArgoCd => "argoproj.io",
        }
    }

    fn kind(self) -> &'static str {
        match self {
            Self::Flux => "Kustomization",
            Self::ArgoCd => "Application",
        }
    }
}

#[derive(Clone)]
pub struct Object {
    pub controller: Controller,
    pub root: Value,
    /// The object as a resource, if its parent's build has copied a secret into it.
    tainted: Option<Resource>,
}

impl Object {
    pub fn of(root: &Value) -> Option<Self> {
        let is_its = |controller: &Controller| has_type(root, controller.group(), controller.kind());
        let controller = [Controller::Flux, Controller::ArgoCd].into_iter().find(is_its)?;
        Some(Self { controller, root: root.clone(), tainted: None }).filter(|object| !object.name().is_empty())
    }

    pub fn of_built(resource: &Resource) -> Option<Self> {
        Self::of(&resource.root)
            .map(|object| Self { tainted: resource.is_tainted().then(|| resource.clone()), ..object })
    }

    /// Whether one of its values came from a Secret.
    pub fn is_secret(&self, value: &Value) -> bool {
        self.tainted.as_ref().is_some_and(|resource| resource.is_secret(&[], value))
    }

    /// Hides the secrets that the object's fields, such as its patches, may have carried into its build.
    pub fn pass_on_secrets(&self, Built { resources, findings }: Built) -> Built {
        let Some(tainted) = &self.tainted else { return Built { resources, findings } };
        let known = KnownSecrets::of([tainted]);
        let taint = |mut resource: Resource| {
            known.taint_copies(&mut resource, None, &[]);
            // A secret may also stand in a key, or in a value that a later step has replaced.
            tainted.lineage.secret_texts().for_each(|text| resource.taint(text));
            resource
        };
        let hide = |diagnostic| tainted.without_secrets(diagnostic);
        Built {
            resources: resources.map(|resources| resources.into_iter().map(taint).collect()).map_err(hide),
            findings: findings.into_iter().map(hide).collect(),
        }
    }

    /// Returns `NAMESPACE/NAME` without secrets. A name that holds one is given as it was before substitution.
    pub fn public_name(&self) -> String {
        let Some(tainted) = &self.tainted else { return format!("{}/{}", self.namespace(), self.name()) };
        let shown = tainted.redacted_identity();
        let namespace = if shown.namespace == HIDDEN { HIDDEN } else { self.namespace() };
        let mut earlier = tainted.lineage.earlier_names().filter(|_| shown.name == HIDDEN);
        format!("{namespace}/{}", earlier.find(|name| tainted.hide_secrets(name) == *name).unwrap_or(&shown.name))
    }

    pub fn name(&self) -> &str {
        metadata_text(&self.root, "name")
    }

    /// The namespace as it is written, which may be empty.
    pub fn own_namespace(&self) -> &str {
        metadata_text(&self.root, "namespace")
    }

    pub fn namespace(&self) -> &str {
        Some(self.own_namespace()).filter(|namespace| !namespace.is_empty()).unwrap_or("default")
    }

    /// Returns what makes the object unique in its cluster.
    pub fn key(&self) -> (Controller, SmolStr, SmolStr) {
        (self.controller, self.namespace().into(), self.name().into())
    }

    /// Where the object's name was written.
    pub fn origin(&self) -> Origin {
        value_at(&self.root, "metadata.name").unwrap_or(&self.root).origin
    }

    /// Whether it has the fields that a controller needs. A patch for such an object seldom has.
    pub fn is_complete(&self) -> bool {
        let required = if self.controller == Controller::Flux { "spec.sourceRef" } else { "spec" };
        value_at(&self.root, required).is_some()
    }

    /// Whether it could be applied as it stands. One with a variable in its name needs a parent.
    pub fn stands_alone(&self) -> bool {
        self.is_complete() && !self.name().contains("${")
    }

    /// Returns an Application's sources, each of which may have a `repoURL` and a `path`.
    pub fn application_sources(&self) -> &[Value] {
        let one = || value_at(&self.root, "spec.sourceHydrator.drySource").or(value_at(&self.root, "spec.source"));
        match items_at(&self.root, "spec.sources") {
            [] => one().map_or(&[], std::slice::from_ref),
            several => several,
        }
    }
}

pub fn has_type(root: &Value, group: &str, kind: &str) -> bool {
    root.get_text("kind") == Some(kind)
        && root.get_text("apiVersion").is_some_and(|version| version.split_once('/').unwrap_or_default().0 == group)
}

/// Follows keys that dots separate. A null counts as absent.
pub fn value_at<'v>(root: &'v Value, keys: &str) -> Option<&'v Value> {
    keys.split('.').try_fold(root, |value, key| value.get(key)).filter(|value| !value.is_null())
}

pub fn items_at<'v>(root: &'v Value, keys: &str) -> &'v [Value] {
    value_at(root, keys).map_or(&[], Value::items)
}

/// Returns a scalar's text with its origin. An absent one is empty.
pub fn text_at(root: &Value, keys: &str) -> Text {
    value_at(root, keys).map(text_of).unwrap_or_default()
}

pub fn text_of(value: &Value) -> Text {
    Text { is_literal: value.style == Style::Literal, ..Text::new(value.text().unwrap_or_default(), value.origin) }
}

pub fn metadata_text<'v>(root: &'v Value, key: &str) -> &'v str {
    root.get("metadata").and_then(|metadata| metadata.get_text(key)).unwrap_or_default()
}

/// Sets an entry of `metadata.labels` or `metadata.annotations`.
pub fn set_metadata_entry(root: &mut Value, field: &str, key: &str, value: &Text) {
    if let Some(map) = root.get_mut("metadata").and_then(|metadata| scalar::map_under(metadata, field, value.origin)) {
        scalar::set_entry(map, key, scalar::string_of(value));
    }
}
