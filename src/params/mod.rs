//! Variables and Go templates for parametric patches, as in Cluster API's ClusterClass.
//!
//! No message holds a variable's value, because the value may be bound for a Secret.

mod config;
mod datum;
mod hint;
mod path;
mod schema;
mod template;
mod typos;
mod variables;
mod version;

pub use config::Variable;
pub use path::{Step as VariableStep, VariablePath};
pub use schema::{Growth, Schema};
pub use template::{Placeholder, Remark, Scope, StockTemplate, Template};
pub use typos::{intended_name, misspelt_properties};
pub use variables::{Declaration, Variables};
pub use version::is_version_range;

/// The first document of a YAML text.
#[cfg(test)]
fn yaml(text: &str) -> crate::yaml::Value {
    let mut tree = crate::yaml::Tree::default();
    let source = tree.parse(text.to_owned()).unwrap();
    let root = tree.documents(source).next().unwrap();
    tree.value(root).unwrap()
}
