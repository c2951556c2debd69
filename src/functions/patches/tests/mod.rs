//! Tests of patches, in memory.

mod conditions;
mod json;
mod lists;
mod merges;
mod selectors;

use crate::diagnostic::Code;
use crate::functions::testing::{Outcome, run};

/// Applies `patches`, which is the inside of a flow list.
fn apply(resources: &str, patches: &str) -> Outcome {
    run(resources, &format!("kind: ApplyPatches\npatches: [{patches}]\n"))
}

fn resource(kind: &str, spec: &str) -> String {
    format!("{{kind: {kind}, metadata: {{name: a}}, spec: {spec}}}\n")
}

/// Merges `patch` into the `spec` of one resource.
fn merge(kind: &str, spec: &str, patch: &str) -> Outcome {
    merge_with("", kind, spec, patch)
}

/// Merges as [`merge`] does, with `schemas` as a further line of the config.
fn merge_with(schemas: &str, kind: &str, spec: &str, patch: &str) -> Outcome {
    let config = format!("kind: ApplyPatches\n{schemas}\npatches: [{{target: {{}}, patch: {{spec: {patch}}}}}]\n");
    run(&resource(kind, spec), &config)
}
