//! Setters: comments such as `# kpt-set: a:${tag}` that say how a field's value is made.

mod apply;
mod create;
mod declarations;
mod find_markers;
mod flux;
mod known_setters;
mod list;
mod packages;
mod pattern;
mod split;
mod split_run;
#[cfg(test)]
mod tests;
mod values;

pub use apply::ApplySetters;
pub use create::CreateSetters;
pub use declarations::{configured_values, ensure_declaration_allows};
pub use find_markers::may_hold_marker;
pub use known_setters::KnownSetters;
pub use list::{ListSetters, Setter};
pub use pattern::{Pattern, PatternPart};
pub use split_run::SplitRun;
pub use values::{ApplySettersConfig, ConfigMap, SetterValues, is_same_value, values_key};
