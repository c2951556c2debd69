//! What a plugin may ask for on a resource that it generates.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::model::{Behavior, Resource};

/// The annotations by which a generator asks for a hash suffix, and for a `behavior`.
const NEEDS_HASH: &str = "kustomize.config.k8s.io/needs-hash";
const BEHAVIOR: &str = "kustomize.config.k8s.io/behavior";

/// Moves those annotations into the resource's history.
pub fn absorb_generator_annotations(context: &Context, resource: &mut Resource) -> Result<()> {
    let behavior = resource.take_annotation(BEHAVIOR).map(|word| Behavior::named(&word.text));
    resource.history.behavior = Some(behavior.unwrap_or_default());
    resource.history.needs_hash |= match resource.take_annotation(NEEDS_HASH).as_ref().map(|it| it.text.as_str()) {
        Some("1" | "t" | "T" | "true" | "True" | "TRUE") => true,
        Some("0" | "f" | "F" | "false" | "False" | "FALSE") | None => false,
        Some(_) => {
            let message = format!("the plugin gives {NEEDS_HASH} a value other than true or false");
            return Err(Diagnostic::new(Code::InvalidFunctionOutput, message).about_built(&resource.id));
        }
    };
    resource.normalize_annotations(context);
    Ok(())
}
