//! `namePrefix` and `nameSuffix`.

use super::{field_mut, may_rename};
use crate::diagnostic::Result;
use crate::krm::kustomization::{Gvk, Text};
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::{Create, FieldSpec};
use crate::kustomize::model::{By, Cause, ResourceSet, scalar};
use crate::yaml::Shape;

#[derive(Clone, Copy, PartialEq)]
pub enum Affix {
    Prefix,
    Suffix,
}

pub fn add(
    context: &Context,
    resources: &mut ResourceSet,
    affix: Affix,
    text: &Text,
    specs: &[FieldSpec],
) -> Result<()> {
    for resource in resources.iter_mut(context)? {
        let original = resource.original_id().gvk;
        if has_fixed_name(&original) {
            continue;
        }
        for spec in specs.iter().filter(|spec| spec.gvk.selects(&original)) {
            if spec.path == "metadata/name" && !text.is_empty() {
                let history = &mut resource.history;
                let added = if affix == Affix::Prefix { &mut history.prefixes } else { &mut history.suffixes };
                added.push(text.text.clone());
                resource.remember_id();
            }
            for location in spec.locate(resource, Create::Scalar(text.origin))? {
                let Some(field) = field_mut(resource, &location, Shape::Scalar)? else { continue };
                let old = field.text().unwrap_or_default();
                let new = if affix == Affix::Prefix { [text, old].concat() } else { [old, text].concat() };
                context.charge(new.len() / 8)?;
                let origin = if text.is_empty() { field.origin } else { text.origin };
                scalar::assign(field, scalar::untagged(&new, origin));
            }
            if may_rename(spec) {
                resource.refresh_id(context);
            }
        }
        resource.record(Cause::new(if affix == Affix::Prefix { By::NamePrefix } else { By::NameSuffix }, text.origin));
    }
    Ok(())
}

/// Whether Kubernetes gives the name a meaning, so that kustomize never extends it.
fn has_fixed_name(gvk: &Gvk) -> bool {
    matches!(gvk.kind.as_str(), "Namespace" | "CustomResourceDefinition")
        || (gvk.kind == "APIService" && gvk.group == "apiregistration.k8s.io")
}
