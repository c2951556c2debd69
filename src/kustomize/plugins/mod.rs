//! Runs the configs under `generators`, `transformers` and `validators`, and Helm charts.

mod builtin;
mod external;
pub mod helm;
mod options;

use super::context::Context;
use super::load::Folder;
use super::model::{By, Cause, Resource, ResourceSet, RoundTrip, reencode};
use super::{Dialect, additions};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::API_VERSION;

pub use builtin::builtin_kinds;
pub use options::{HelmOptions, PluginOptions};

const BUILTIN: &str = "builtin";

/// Returns the step that a config stands for in the history.
pub fn cause_of(config: &Resource) -> Cause {
    let by = match (config.id.gvk.api_version().as_str(), config.id.gvk.kind.as_str()) {
        (BUILTIN, "ConfigMapGenerator" | "SecretGenerator" | "IAMPolicyGenerator") => By::Generator,
        (BUILTIN, "HelmChartInflationGenerator") => By::Helm,
        (BUILTIN, "AnnotationsTransformer") => By::Annotations,
        (BUILTIN, "LabelTransformer") => By::Labels,
        (BUILTIN, "NamespaceTransformer") => By::Namespace,
        (BUILTIN, "HashTransformer") => By::Hash,
        (BUILTIN, "ImageTagTransformer") => By::Images,
        (BUILTIN, kind) if kind.starts_with("Patch") => By::Patch,
        (API_VERSION, "ApplySetters") => By::Setter,
        // The other builtin transformers record their writes themselves.
        _ => By::Function,
    };
    Cause::new(by, config.origin())
}

/// Returns the resources that a generator makes.
pub fn generate(context: &Context, folder: &Folder, config: &Resource) -> Result<Vec<Resource>> {
    ensure_runs(context, config)?;
    let generated = match config.id.gvk.api_version().as_str() {
        BUILTIN => builtin::generate(context, folder, config),
        API_VERSION => additions::generate(context, folder, config),
        _ => external::generate(context, folder, config),
    };
    generated.map_err(|error| error.at_origin(config.origin()))
}

/// Fails for a config that the controller would not run, whatever flags Inlay has.
fn ensure_runs(context: &Context, config: &Resource) -> Result<()> {
    match (context.options.dialect, config.id.gvk.api_version().as_str()) {
        (_, BUILTIN) => Ok(()),
        (Dialect::Flux, _) => Err(Diagnostic::new(Code::BuildFailed, "Flux runs only kustomize's builtin plugins")
            .at_origin(config.origin())
            .hint("write it with `patches` or `replacements`, or commit its result")),
        // kustomize runs a config of Inlay's as a function, if an annotation names one.
        (dialect @ Dialect::Kustomize, API_VERSION) if external::FunctionSpec::of(context, config)?.is_none() => {
            dialect.ensure_inlay(config.origin())
        }
        _ => Ok(()),
    }
}

pub fn transform(context: &Context, folder: &Folder, config: &Resource, resources: &mut ResourceSet) -> Result<()> {
    run_transformer(context, folder, config, resources, false)
}

fn run_transformer(
    context: &Context,
    folder: &Folder,
    config: &Resource,
    resources: &mut ResourceSet,
    is_validator: bool,
) -> Result<()> {
    ensure_runs(context, config)?;
    let outcome = match config.id.gvk.api_version().as_str() {
        BUILTIN => builtin::transform(context, folder, config, resources),
        API_VERSION => additions::transform(context, folder, config, cause_of(config).by, resources),
        _ => external::transform(context, folder, config, resources, is_validator),
    };
    outcome.map_err(|error| error.at_origin(config.origin()))
}

/// Runs a transformer, and fails if it changes anything but a `validated-by` label.
///
/// A validator need not print the resources again.
pub fn validate(context: &Context, folder: &Folder, config: &Resource, resources: &mut ResourceSet) -> Result<()> {
    let mut copy = resources.clone();
    run_transformer(context, folder, config, &mut copy, true)?;
    let comparable = |resource: &Resource| {
        let mut resource = resource.clone();
        resource.clean_annotations(context);
        if let Some(metadata) = resource.root.get_mut("metadata")
            && let Some(labels) = metadata.get_mut("labels")
        {
            labels.remove("validated-by");
            if labels.children().next().is_none() {
                metadata.remove("labels");
            }
        }
        reencode(context, &resource.root, RoundTrip::Output).map(|printed| printed.unwrap_or(resource.root))
    };
    for validated in copy.into_resources() {
        let same = resources.find(context, Some(&validated.id.name), |it| it.id.key() == validated.id.key())?;
        let original = same.first().and_then(|&position| resources.get(position));
        if original.map(comparable).transpose()? != Some(comparable(&validated)?) {
            return Err(Diagnostic::new(Code::BuildFailed, "this validator changes the resources")
                .at_origin(config.origin())
                .about_built(&validated.id)
                .hint("list it under `transformers`"));
        }
        resources.update(context, same[0], |resource| {
            *resource = validated;
            Ok(())
        })?;
    }
    Ok(())
}
