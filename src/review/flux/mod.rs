//! Builds a Flux Kustomization as kustomize-controller does.
//!
//! The steps are the source, the kustomization with the spec merged into it, substitution, and the labels. Nothing is
//! decrypted, and a HelmRelease is a resource like any other.

mod amend;
pub mod envsubst;
mod plan;
mod source;
mod substitute;
mod variables;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::krm::kustomization::{GROUP, Text};
use crate::kustomize::history::{By, Cause};
use crate::kustomize::model::Resource;
use crate::kustomize::{Amendment, Builder, Built, Dialect, Options};
use crate::review::gitops::{Object, set_metadata_entry, skipped, text_at, text_of, value_at};
use crate::system::FileSystem;
use crate::yaml::{Origin, Value};
use amend::Amendments;
use substitute::Substituter;

pub use plan::plan;
pub use source::{BOOTSTRAP, GENERATOR_GROUP, Resolver, SOURCE_GROUP, SourceRef, Views};
pub use source::{is_artifact_generator, is_git_repository};
pub use variables::{Found, VariableSource, Variables};

/// What kustomize is to build for a Flux Kustomization.
pub struct Plan {
    files: Arc<dyn FileSystem>,
    /// The folder among those files.
    folder: PathBuf,
    /// The line of `spec.path`.
    origin: Origin,
    amendments: Amendments,
    includes_others: bool,
}

impl Plan {
    /// Runs kustomize, which is the part of the build that needs no variables.
    pub fn kustomize(&self, builder: &Builder) -> Built {
        let amendments = self.amendments.clone();
        let apply = Arc::new(move |own: &mut _| {
            amendments.apply(own);
            Ok(())
        });
        let options = Options {
            dialect: Dialect::Flux,
            file_system: self.files.clone(),
            restricts_loading: false,
            keeps_order: true,
            amendment: Some(Amendment { origin: self.origin, apply }),
            // The controller runs no helm.
            plugins: Arc::default(),
            ..builder.options().clone()
        };
        let mut built = builder.build_with(&self.folder, &options);
        if let Err(error) = &mut built.resources
            && error.code == Code::MissingFile
            && self.includes_others
        {
            *error = skipped(format!("{}; its source includes other repositories", error.message), error.origin());
        }
        built
    }
}

/// Runs the steps that follow kustomize. Without `is_spec_final`, an unknown parent may yet patch the object.
pub fn finish(
    builder: &Builder,
    object: &Object,
    variables: &Result<Variables>,
    is_spec_final: bool,
    built: Built,
) -> Built {
    let Built { resources, mut findings } = built;
    let resources = resources.and_then(|mut resources| {
        let variables = variables.as_ref().map_err(Diagnostic::clone)?;
        resources.retain(|resource| resource.id.gvk.group != GROUP);
        resources.iter().try_for_each(ensure_api_version)?;
        if let Some(post_build) = value_at(&object.root, "spec.postBuild").filter(|_| variables.is_active()) {
            let mut substituter = Substituter::new(builder, variables, post_build.origin);
            let apply =
                |resource: &mut Resource| substituter.apply(resource).map_err(|error| error.about_built(&resource.id));
            let errors: Vec<Diagnostic> = resources.iter_mut().map(apply).filter_map(Result::err).collect();
            findings.append(&mut substituter.findings);
            if let Some((first, others)) = errors.split_first() {
                findings.extend_from_slice(others);
                return Err(first.clone());
            }
            ensure_unique(&resources)?;
        }
        if is_spec_final && value_at(&object.root, "spec.decryption").is_none() {
            findings.extend(resources.iter().filter_map(undecrypted_secret));
        }
        for resource in &mut resources {
            add_metadata(object, resource);
        }
        Ok(resources)
    });
    Built { resources, findings }
}

fn ensure_api_version(resource: &Resource) -> Result<()> {
    if !resource.id.gvk.version.is_empty() {
        return Ok(());
    }
    Err(Diagnostic::new(Code::NotAResource, "this document has no `apiVersion`, which Flux needs")
        .at_origin(resource.root.origin)
        .hint("add one, or name the file in a .sourceignore"))
}

/// Fails if variables have given two resources one identity.
fn ensure_unique(resources: &[Resource]) -> Result<()> {
    let mut seen = FxHashSet::default();
    let Some(second) = resources.iter().find(|resource| !seen.insert(resource.id.key())) else { return Ok(()) };
    let error = Diagnostic::new(Code::DuplicateResource, "with the variables' values, two resources have this name")
        .at_origin(second.origin())
        .about_built(&second.id)
        .hint("give each its own name or namespace");
    Err(second.without_secrets(error))
}

fn undecrypted_secret(resource: &Resource) -> Option<Diagnostic> {
    let mac = value_at(&resource.root, "sops.mac").filter(|_| resource.id.gvk.kind == "Secret")?;
    let warning =
        Diagnostic::new(Code::Encrypted, "Flux refuses this Secret, as its Kustomization does not decrypt it");
    Some(
        warning.with_severity(Severity::Warning).at_origin(mac.origin).hint("give the Kustomization `spec.decryption`"),
    )
}

/// Adds `commonMetadata`, and the labels that name the owner.
fn add_metadata(object: &Object, resource: &mut Resource) {
    for field in ["labels", "annotations"] {
        let common = value_at(&object.root, "spec.commonMetadata").and_then(|metadata| metadata.get(field));
        for (key, value) in common.into_iter().flat_map(Value::entries) {
            set_metadata_entry(&mut resource.root, field, key, &text_of(value));
        }
    }
    let name = text_at(&object.root, "metadata.name");
    let namespace = text_at(&object.root, "metadata.namespace").or(&Text::new(object.namespace(), name.origin)).clone();
    set_metadata_entry(&mut resource.root, "labels", "kustomize.toolkit.fluxcd.io/name", &name);
    set_metadata_entry(&mut resource.root, "labels", "kustomize.toolkit.fluxcd.io/namespace", &namespace);
    resource.record(Cause::new(By::Flux, name.origin));
}
