//! The steps that only the top kustomization runs: hashes, references, vars, the order, and cleaning up.

use rustc_hash::FxHashMap;

use super::{Accumulation, provenance};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::LOCAL_CONFIG;
use crate::krm::kustomization::{Gvk, Kustomization, SortOptions};
use crate::kustomize::additions;
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::Section;
use crate::kustomize::history::{By, Cause, record_step};
use crate::kustomize::model::{KindOrder, Resource, ResourceSet, scalar};
use crate::kustomize::transformers::{hash, references, vars};
use crate::yaml::Origin;

/// The value of the managed-by label. It names the release whose bytes a build gives.
const MANAGER: &str = "kustomize-v5.8.1";

pub fn finish(context: &Context, top: &Kustomization, all: Accumulation) -> Result<Vec<Resource>> {
    let Accumulation { mut resources, config, vars } = all;
    let config = config.unwrap_or_default();
    let record = |resources: &mut ResourceSet, by| record_step(context, resources, &Cause::new(by, Origin::UNKNOWN));
    hash::add_suffixes(context, &mut resources)?;
    record(&mut resources, By::Hash)?;
    references::follow_renames(context, &mut resources, &config.name_references)?;
    record(&mut resources, By::Reference)?;
    vars::substitute(context, &mut resources, &vars, config.specs(Section::VarReference))?;
    record(&mut resources, By::Var)?;
    resources.ensure_unique(context, |_, resource| {
        resource.metadata("name").map_or(resource.origin(), |name| name.origin)
    })?;
    let mut resources = deployed(resources)?;
    if let Some(order) = kind_order(context, top.sort_options.as_ref())? {
        sort(&mut resources, &order);
    }
    let adds_label = context.options.adds_managed_by_label || provenance::asks_for(top, "managedByLabel");
    for resource in &mut resources {
        let origin = top.build_metadata.first().map_or(resource.root.origin, |word| word.origin);
        if adds_label
            && let Some(labels) =
                resource.root.get_mut("metadata").and_then(|it| scalar::map_under(it, "labels", origin))
        {
            scalar::set_entry(labels, "app.kubernetes.io/managed-by", scalar::string(MANAGER, origin));
            resource.record(Cause::new(By::Labels, origin));
        }
        provenance::annotate(top, resource);
        resource.clean_annotations(context);
        resource.record(Cause::new(By::Annotations, origin));
    }
    additions::run_on_result(context, resources)
}

/// Returns the resources that are not marked as local config.
fn deployed(resources: ResourceSet) -> Result<Vec<Resource>> {
    let mut kept = Vec::with_capacity(resources.end());
    for resource in resources.into_resources() {
        resource.ensure_named()?;
        if resource.annotation(LOCAL_CONFIG).is_none_or(|value| value == "false") {
            kept.push(resource);
        }
    }
    Ok(kept)
}

/// Returns the order to sort by, or none if the resources stay as they were loaded.
fn kind_order<'k>(context: &Context, options: Option<&'k SortOptions>) -> Result<Option<KindOrder<'k>>> {
    let Some(options) = options else { return Ok((!context.options.keeps_order).then(KindOrder::default)) };
    let invalid = |message| Err(Diagnostic::new(Code::InvalidConfig, message).at_origin(options.origin));
    match (&*options.order, &options.kinds) {
        ("legacy", kinds) => Ok(Some(kinds.as_ref().map(KindOrder::new).unwrap_or_default())),
        ("fifo", None) => Ok(None),
        ("fifo", Some(_)) => invalid("`legacySortOptions` needs `order: legacy`"),
        _ => invalid("`sortOptions` needs an `order`, which is legacy or fifo"),
    }
}

fn sort(resources: &mut [Resource], order: &KindOrder) {
    let mut ranks: FxHashMap<Gvk, usize> = resources.iter().map(|resource| (resource.id.gvk.clone(), 0)).collect();
    let mut kinds: Vec<Gvk> = ranks.keys().cloned().collect();
    // Kubernetes' own Namespace comes before the kinds of that name in other groups.
    kinds.sort_by_cached_key(|gvk| order.key(gvk));
    let namespaces: Vec<usize> = (0..kinds.len()).filter(|&at| kinds[at].kind == "Namespace").collect();
    if let (Some(&first), Some(&core)) = (namespaces.first(), namespaces.iter().find(|&&at| kinds[at].group.is_empty()))
    {
        kinds[first..=core].rotate_right(1);
    }
    ranks.extend(kinds.into_iter().enumerate().map(|(rank, gvk)| (gvk, rank)));
    resources.sort_by_cached_key(|Resource { id, .. }| {
        let namespace = if id.namespace.is_empty() { "~X" } else { &id.namespace };
        let name = if id.name.is_empty() { "~N" } else { &id.name };
        (ranks.get(&id.gvk).copied(), [namespace, "|", name].concat())
    });
}
