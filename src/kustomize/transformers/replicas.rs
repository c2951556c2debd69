//! `replicas`.

use super::field_mut;
use crate::diagnostic::{Code, Diagnostic, Result, nearest};
use crate::krm::kustomization::Replicas;
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::{Create, FieldSpec};
use crate::kustomize::model::{By, Cause, Resource, ResourceSet, scalar};
use crate::yaml::Shape;

pub fn set(context: &Context, resources: &mut ResourceSet, entry: &Replicas, specs: &[FieldSpec]) -> Result<()> {
    let mut is_found = false;
    for spec in specs {
        let is_named =
            |resource: &Resource| resource.ids().any(|id| id.name == *entry.name && spec.gvk.selects(&id.gvk));
        for position in resources.find(context, Some(&entry.name), is_named)? {
            is_found = true;
            resources.update(context, position, |resource| {
                for location in spec.locate(resource, Create::Scalar(entry.count.origin))? {
                    if let Some(field) = field_mut(resource, &location, Shape::Scalar)? {
                        scalar::assign(field, scalar::typed(&entry.count, entry.count.origin));
                    }
                }
                resource.record(Cause::new(By::Replicas, entry.name.origin));
                Ok(())
            })?;
        }
    }
    if is_found {
        return Ok(());
    }
    let scalable = resources.iter().filter(|resource| specs.iter().any(|spec| spec.gvk.selects(&resource.id.gvk)));
    let hint = match nearest(&entry.name, scalable.map(|resource| &resource.id.name)) {
        Some(near) => format!("did you mean {near:?}?"),
        None => "`replicas` reaches Deployments, StatefulSets and ReplicaSets; use a patch for another kind".into(),
    };
    Err(Diagnostic::new(Code::NoResource, format!("no workload is named {:?}", &*entry.name))
        .at_origin(entry.name.origin)
        .hint(hint))
}
