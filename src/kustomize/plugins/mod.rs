//! Runs the configs under `generators`, `transformers` and `validators`, and Helm charts.

mod builtin;
mod external;
pub mod helm;
pub mod inlay;
mod origins;

use super::context::Context;
use super::load::Folder;
use super::model::{Resource, ResourceSet};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::API_VERSION;

const BUILTIN: &str = "builtin";

/// Returns the resources that a generator makes.
pub fn generate(context: &Context, folder: &Folder, config: &Resource) -> Result<Vec<Resource>> {
    let generated = match config.id.gvk.api_version().as_str() {
        BUILTIN => builtin::generate(context, folder, config),
        API_VERSION => inlay::generate(context, folder, config),
        _ => external::generate(context, folder, config),
    };
    generated.map_err(|error| error.at_origin(config.origin()))
}

pub fn transform(context: &Context, folder: &Folder, config: &Resource, resources: &mut ResourceSet) -> Result<()> {
    let outcome = match config.id.gvk.api_version().as_str() {
        BUILTIN => builtin::transform(context, folder, config, resources),
        API_VERSION => inlay::transform(context, folder, config, resources),
        _ => external::transform(context, folder, config, resources),
    };
    outcome.map_err(|error| error.at_origin(config.origin()))
}

/// Runs a transformer on a copy of the resources, and fails if it changes anything but a `validated-by` label.
pub fn validate(context: &Context, folder: &Folder, config: &Resource, resources: &ResourceSet) -> Result<()> {
    let mut copy = resources.clone();
    transform(context, folder, config, &mut copy)?;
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
        resource.root
    };
    if resources.iter().map(comparable).eq(copy.iter().map(comparable)) {
        return Ok(());
    }
    Err(Diagnostic::new(Code::BuildFailed, "this validator changes the resources")
        .at_origin(config.origin())
        .hint("list it under `transformers`"))
}
