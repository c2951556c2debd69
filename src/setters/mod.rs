//! Setters: comments such as `# kpt-set: a:${tag}` that say how a field's value is made.

mod apply;
mod create;
mod list;
mod marker;
mod split;
mod values;
mod visit;

pub use apply::{ApplySetters, ApplySettersConfig};
pub use create::CreateSetters;
pub use list::{ListSetters, Setter};
pub use values::Values;

/// The keys that a ConfigMap may have. Only `data` counts.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct ConfigMap {
    #[serde(rename = "data")]
    _data: Option<crate::krm::Raw>,
    #[serde(rename = "immutable")]
    _immutable: Option<bool>,
}
