//! Setters: comments such as `# kpt-set: a:${tag}` that say how a field's value is made.

mod apply;
mod create;
mod declared;
mod flux;
mod list;
mod marker;
mod packages;
mod run_setters;
mod split;
mod values;
mod visit;

pub use apply::ApplySetters;
pub use create::CreateSetters;
pub use declared::{configured_values, ensure_declaration_allows};
pub use list::{ListSetters, Setter};
pub use marker::{Pattern, PatternPart};
pub use run_setters::RunSetters;
pub use values::{ApplySettersConfig, ConfigMap, SetterValues, is_same_value, values_key};
