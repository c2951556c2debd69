//! Builds an Argo CD Application that has kustomize or directory sources.
//!
//! The rules are from Argo CD's documentation and source. No test runs Argo CD itself.

mod directory;
mod environment;
mod kustomize;
mod plan;
mod settings;

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::krm::is_cluster_scoped;
use crate::krm::kustomization::Text;
use crate::kustomize::history::{By, Cause};
use crate::kustomize::model::{Resource, scalar};
use crate::kustomize::{Builder, Built};
use crate::review::gitops::{Object, has_type, set_metadata_entry, text_at};
use kustomize::KustomizeSource;

pub use plan::plan;
pub use settings::{Settings, SettingsFiles};

/// The sources of an Application that are in this repository.
pub struct Plan {
    sources: Vec<Source>,
    settings: Settings,
    /// A note for each source that is left out.
    notes: Vec<Diagnostic>,
}

enum Source {
    Kustomize(Box<KustomizeSource>),
    /// The canonical paths of its files.
    Directory(Vec<PathBuf>),
}

impl Plan {
    pub fn build(&self, builder: &Builder, object: &Object) -> Built {
        let mut findings = self.notes.clone();
        let resources = self.joined(builder, &mut findings).map(|mut resources| {
            let scopes = cluster_scoped_kinds(&resources);
            for resource in &mut resources {
                self.finish(builder, object, &scopes, resource);
            }
            without_repeats(resources, &mut findings)
        });
        Built { resources, findings }
    }

    fn joined(&self, builder: &Builder, findings: &mut Vec<Diagnostic>) -> Result<Vec<Resource>> {
        let mut resources = Vec::new();
        for source in &self.sources {
            let mut built = match source {
                Source::Kustomize(source) => source.build(builder),
                Source::Directory(files) => directory::build(builder, files),
            };
            findings.append(&mut built.findings);
            resources.append(&mut built.resources?);
        }
        Ok(resources)
    }

    /// Settles the resource's namespace, and marks it as the Application's.
    fn finish(
        &self,
        builder: &Builder,
        object: &Object,
        scopes: &FxHashSet<(String, String)>,
        resource: &mut Resource,
    ) {
        let destination = text_at(&object.root, "spec.destination.namespace");
        let gvk = resource.id.gvk.clone();
        let is_global = is_cluster_scoped(&gvk.group, &gvk.kind)
            .unwrap_or_else(|| scopes.contains(&(gvk.group.to_string(), gvk.kind.to_string())));
        if let Some(metadata) = resource.root.get_mut("metadata") {
            if is_global {
                metadata.remove("namespace");
            } else if resource.id.namespace.is_empty() && !destination.is_empty() {
                scalar::set_entry(metadata, "namespace", scalar::string_of(&destination));
            }
        }
        resource.refresh_id(&builder.context());
        if gvk.kind != "CustomResourceDefinition" {
            let application = self.settings.instance_name(object);
            let namespace = if resource.id.namespace.is_empty() { &destination.text } else { &resource.id.namespace };
            let id = format!("{application}:{}/{}:{namespace}/{}", gvk.group, gvk.kind, resource.id.name);
            if self.settings.tracks_by_annotation() {
                let id = Text::new(id, object.origin());
                set_metadata_entry(&mut resource.root, "annotations", "argocd.argoproj.io/tracking-id", &id);
            }
            if let Some(label) = self.settings.tracking_label() {
                set_metadata_entry(&mut resource.root, "labels", label, &Text::new(application, object.origin()));
            }
        }
        resource.record(Cause::new(By::Argocd, object.origin()));
    }
}

/// Returns the group and the kind of each CRD among the resources whose objects have no namespace.
fn cluster_scoped_kinds(resources: &[Resource]) -> FxHashSet<(String, String)> {
    let roots = resources.iter().map(|resource| &resource.root);
    roots
        .filter(|root| has_type(root, "apiextensions.k8s.io", "CustomResourceDefinition"))
        .filter(|root| &*text_at(root, "spec.scope") == "Cluster")
        .map(|root| (text_at(root, "spec.group").to_string(), text_at(root, "spec.names.kind").to_string()))
        .collect()
}

/// Keeps the last of the resources that have one identity.
fn without_repeats(resources: Vec<Resource>, findings: &mut Vec<Diagnostic>) -> Vec<Resource> {
    let key = |Resource { id, .. }: &Resource| [&id.gvk.group, &id.gvk.kind, &id.namespace, &id.name].map(Clone::clone);
    let last: FxHashMap<_, usize> = resources.iter().enumerate().map(|(at, resource)| (key(resource), at)).collect();
    let mut kept = Vec::with_capacity(last.len());
    for (at, resource) in resources.into_iter().enumerate() {
        if last[&key(&resource)] == at || resource.id.name.is_empty() {
            kept.push(resource);
            continue;
        }
        let warning =
            Diagnostic::new(Code::DuplicateResource, "Argo CD drops this resource for a later one of its name");
        findings.push(warning.with_severity(Severity::Warning).at_origin(resource.origin()).about_built(&resource.id));
    }
    kept
}
