//! kustomize's generators and transformers. A kustomization's fields and the builtin plugins both call these.

pub mod generator;
pub mod hash;
pub mod images;
pub mod labels;
pub mod names;
pub mod namespace;
pub mod patches;
pub mod references;
pub mod replacements;
pub mod replicas;
mod shared_values;
mod stale_references;
mod usage;
pub mod value_add;
pub mod vars;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::yaml::{Shape, Value};

use super::field_spec::FieldSpec;
use super::model::{Location, Resource};

/// Returns a field that a spec has found, for writing. It must have that shape, or be null.
fn field_mut<'r>(resource: &'r mut Resource, location: &Location, shape: Shape) -> Result<Option<&'r mut Value>> {
    match location.get(&resource.root) {
        Some(field) if field.shape() != shape && !field.is_null() => {
            let message = format!("this field must be {}, not {}", shape.describe(), field.describe());
            Err(Diagnostic::new(Code::TypeMismatch, message)
                .at_origin(field.origin)
                .in_field(location.path(&resource.root))
                .about_built(&resource.id))
        }
        _ => Ok(location.get_mut(&mut resource.root)),
    }
}

/// Whether a write at the spec's path may change what the resource is called.
fn may_rename(spec: &FieldSpec) -> bool {
    matches!(spec.path.trim_start_matches('/'), "metadata/name" | "metadata/namespace" | "kind" | "apiVersion")
}
