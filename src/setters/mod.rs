//! Setters: comments such as `# kpt-set: a:${tag}` that say how a field's value is made.

mod apply;
mod create;
mod list;
mod marker;
mod split;
mod values;
mod visit;

pub use apply::ApplySetters;
pub use create::CreateSetters;
pub use list::{ListSetters, Setter};
pub use values::{ApplySettersConfig, ConfigMap, Values};
