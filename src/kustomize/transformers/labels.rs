//! Adds labels or annotations to the mappings that field specs name.

use super::field_mut;
use super::shared_values::SharedWrites;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{Gvk, Labels, Pair};
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::{Create, FieldSpec, FieldSpecs, Locations, Section, TransformerConfig};
use crate::kustomize::model::{Resource, ResourceSet, scalar};
use crate::yaml::{Key, Scalar, Shape};

/// Returns the field specs of one entry of `labels`.
pub fn specs_of(
    context: &Context,
    entry: &Labels,
    config: &TransformerConfig,
    resources: &ResourceSet,
) -> Result<FieldSpecs> {
    let own_labels = [FieldSpec::new(Gvk::default(), "metadata/labels", true)];
    let defaults: [&[FieldSpec]; 2] = match entry {
        Labels { includes_selectors: true, .. } => [config.specs(Section::CommonLabels), &[]],
        Labels { includes_templates: true, .. } => [config.specs(Section::TemplateLabels), &own_labels],
        _ => [&[], &own_labels],
    };
    let mut specs = FieldSpecs::from_configs(&entry.fields);
    let given = specs.0.len();
    for spec in config.specs(Section::Labels).iter().chain(defaults.into_iter().flatten()) {
        let narrower = specs.add(spec)?.map(|narrower| (narrower.origin, narrower.gvk.clone()));
        let is_given = |origin| specs.0[..given].iter().any(|spec| spec.origin == origin);
        if let Some((origin, kinds)) = narrower
            && spec.gvk.kind.is_empty()
            && is_given(origin)
            && let Some(other) = resources.iter().find(|resource| !kinds.selects(&resource.id.gvk))
        {
            let message = format!(
                "because of this field spec, kustomize leaves {} of {} unlabelled",
                spec.path,
                other.id.identity()
            );
            let hint = "remove the field spec; every kind gets that field without it";
            context.hazard(Diagnostic::new(Code::FieldLost, message).at_origin(origin).hint(hint));
        }
    }
    Ok(specs)
}

pub fn add(context: &Context, resources: &mut ResourceSet, pairs: &[Pair], specs: &[FieldSpec]) -> Result<()> {
    let Some(first) = pairs.first() else { return Ok(()) };
    for resource in resources.iter_mut(context)? {
        let mut maps = Locations::new();
        for spec in specs {
            maps.extend(spec.locate(resource, Create::Map(first.key.origin))?);
        }
        context.charge(4 * pairs.len() * maps.len())?;
        add_to(context, resource, pairs, &maps)?;
    }
    Ok(())
}

fn add_to(context: &Context, resource: &mut Resource, pairs: &[Pair], maps: &Locations) -> Result<()> {
    let mut shared = std::mem::take(&mut resource.shared_keys);
    let mut writes = SharedWrites::default();
    for Pair { key, value } in pairs {
        let value = scalar::string_of(value);
        let mut added = 0;
        for location in maps {
            let Some(map) = field_mut(resource, location, Shape::Map)? else { continue };
            match map.as_map().map(|entries| entries.iter().find(|(old, _)| old.text == **key)) {
                Some(Some((old_key, _))) => {
                    writes.record(&shared, old_key, &value);
                    scalar::set_entry(map, key, value.clone());
                }
                Some(None) => {
                    // kustomize writes a new key bare, so one that looks like a number is a number.
                    map.push_entry(Key { scalar: Scalar::plain(key), origin: key.origin }, value.clone());
                    added += 1;
                }
                None => {}
            }
        }
        resource.size += added;
        if added > 1 {
            shared.push(key.origin);
        }
    }
    resource.shared_keys = shared;
    writes.spread(context, resource);
    Ok(())
}
