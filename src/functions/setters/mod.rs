//! Setters: comments such as `# kpt-set: a:${tag}` that say how a field's value is made.

mod apply;
mod create;
mod declared;
mod flux;
mod list;
mod marker;
mod packages;
mod split;
mod values;
mod visit;

pub use apply::ApplySetters;
pub use create::CreateSetters;
pub use declared::{ensure_valid, texts_in};
pub use list::{ListSetters, Setter};
pub use marker::{Part, Pattern};
pub use values::{ApplySettersConfig, ConfigMap, Values, are_same, values_key};
