//! Runs an `inlay.krm/v1` config of `generators`, `transformers` or `validators`.
//!
//! The result is the one that kustomize gets from Inlay's binary as an exec function. So the config and the resources
//! first take the changes that kustomize causes by printing them.

use rustc_hash::FxHashMap;

use super::session::{Outcome, Session, annotated, edited_resource};
use super::values::as_printed;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::load::Folder;
use crate::kustomize::model::absorb_generator_annotations;
use crate::kustomize::model::{By, KnownSecrets, Resource, ResourceSet, RoundTrip, reencode};
use crate::yaml::{Value, canonical};

pub fn generate(context: &Context, folder: &Folder, config: &Resource) -> Result<Vec<Resource>> {
    let (_, mut generated) = run(context, folder, config, &[], &KnownSecrets::default())?;
    for resource in &mut generated {
        absorb_generator_annotations(context, resource)?;
    }
    Ok(generated)
}

pub fn transform(
    context: &Context,
    folder: &Folder,
    config: &Resource,
    by: By,
    resources: &mut ResourceSet,
) -> Result<()> {
    let mut sent: Vec<Resource> = std::mem::take(resources).into_resources().collect();
    for resource in &mut sent {
        resource.normalize_annotations(context);
        resource.root = as_printed(context, &resource.root).map_err(|error| error.about_built(&resource.id))?;
        resource.shared_keys.clear();
    }
    let with_provenance = |resource: &Resource| {
        let mut resource = resource.clone();
        resource.expose_provenance();
        annotated(&resource)
    };
    let roots: Vec<Value> = sent.iter().map(with_provenance).collect();
    let secrets = KnownSecrets::of(&sent);
    let (outcomes, generated) = run(context, folder, config, &roots, &secrets)?;
    let ids: Vec<_> = sent.iter().map(|resource| resource.id.clone()).collect();
    let mut returned = Vec::with_capacity(sent.len() + generated.len());
    for (old, outcome) in sent.into_iter().zip(outcomes) {
        match outcome {
            Outcome::Unchanged => returned.push(old),
            Outcome::Edited(edit) => {
                let mut new = edited_resource(context, &old, edit, by, &secrets)?;
                new.absorb_provenance();
                returned.push(new);
            }
            Outcome::Deleted => {}
        }
    }
    returned.extend(generated);
    // kustomize puts each resource where its present identity stood before, and any other last.
    let positions: FxHashMap<_, usize> = ids.iter().enumerate().map(|(position, id)| (id.key(), position)).collect();
    returned.sort_by_cached_key(|resource| positions.get(&resource.id.key()).copied().unwrap_or(usize::MAX));
    for mut resource in returned {
        resource.normalize_annotations(context);
        resources.push(resource)?;
    }
    resources.ensure_unique(context, |_, _| config.origin())
}

/// Returns what has become of each of `roots`, and the resources that the config adds.
fn run(
    context: &Context,
    folder: &Folder,
    config: &Resource,
    roots: &[Value],
    secrets: &KnownSecrets,
) -> Result<(Vec<Outcome>, Vec<Resource>)> {
    let printed = reencode(context, &config.root, RoundTrip::Output)?.unwrap_or_else(|| config.root.clone());
    report_changed_numbers(context, &config.root, &printed, false);
    let mut text = String::new();
    canonical::write(&printed, &mut text);
    let mut session = Session::in_folder(context, folder, config.origin());
    session.returns_to_kustomize = true;
    let outcome = session.load(roots, roots.to_vec()).and_then(|()| session.run_config(&printed, text));
    context.report_all(session.finish(outcome)?);
    Ok((session.outcomes()?, session.generated(secrets)?))
}

/// Reports each number that Inlay reads as text, such as the setter `tag: 1.10`, and that kustomize's printing changes.
fn report_changed_numbers(context: &Context, written: &Value, printed: &Value, is_text: bool) {
    if is_text && written.as_scalar().is_some_and(|scalar| scalar.kind.is_number()) && written.text() != printed.text()
    {
        let message = "kustomize respells this number before a function sees it, so its text changes";
        context.hazard(Diagnostic::new(Code::ValueChanged, message).at_origin(written.origin).hint("put it in quotes"));
    }
    for (position, (child, printed)) in written.children().zip(printed.children()).enumerate() {
        let key = written.as_map().map(|entries| entries[position].0.text.as_str());
        report_changed_numbers(context, child, printed, is_text || matches!(key, Some("setters" | "newTag")));
    }
}
