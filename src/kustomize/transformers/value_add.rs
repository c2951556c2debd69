//! The builtin `ValueAddTransformer`, which writes one value into fields, or into the paths that they hold.

use super::field_mut;
use super::namespace::{Namespace, Subjects};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{Fields, Gvk, Target, Text};
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::{Create, FieldSpec};
use crate::kustomize::model::{Resource, ResourceSet, Selector, scalar};
use crate::system::normalize;
use crate::yaml::{Origin, Shape};

pub struct ValueTarget {
    selector: Option<Target>,
    field_path: Text,
    /// The position, from 1, at which the value joins the parts of the field's path. With 0 it replaces the field.
    path_position: i64,
    origin: Origin,
}

impl ValueTarget {
    pub fn read(fields: &Fields) -> Self {
        Self {
            selector: fields.nested("selector", Target::read),
            field_path: fields.text("fieldPath"),
            path_position: fields.integer("filePathPosition"),
            origin: fields.origin(),
        }
    }

    pub fn apply(&self, context: &Context, resources: &mut ResourceSet, value: &Text) -> Result<()> {
        let Some(position) = usize::try_from(self.path_position).ok().filter(|_| !self.field_path.is_empty()) else {
            let message = "a target needs a `fieldPath`, and its `filePathPosition` cannot be negative";
            return Err(Diagnostic::new(Code::InvalidConfig, message).at_origin(self.origin));
        };
        let selector = Selector::new(context, &self.selector.clone().unwrap_or_default())?;
        let spec = FieldSpec::new(Gvk::default(), &self.field_path, true);
        let namespace = Namespace { name: value, specs: &[], is_only_for_unset: false, subjects: Subjects::default() };
        for found in resources.find(context, selector.literal_name(), |resource| selector.is_patch_target(resource))? {
            resources.update(context, found, |resource| match &*self.field_path {
                "metadata/namespace" => namespace.set_in(resource),
                _ => add(resource, &spec, value, position),
            })?;
        }
        Ok(())
    }
}

fn add(resource: &mut Resource, spec: &FieldSpec, value: &Text, position: usize) -> Result<()> {
    for location in spec.locate(resource, Create::Scalar(value.origin))? {
        let Some(field) = field_mut(resource, &location, Shape::Scalar)? else { continue };
        let old = field.text().unwrap_or_default();
        let mut parts: Vec<&str> = old.split('/').filter(|part| !part.is_empty()).collect();
        let new = match position.checked_sub(1) {
            None => value.to_string(),
            Some(index) => {
                parts.insert(index.min(parts.len()), value);
                let root = if old.starts_with('/') { "/" } else { "" };
                normalize(format!("{root}{}", parts.join("/")).as_ref()).to_string_lossy().into_owned()
            }
        };
        scalar::assign(field, scalar::untagged(&new, value.origin));
    }
    Ok(())
}
