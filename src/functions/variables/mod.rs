//! The variables of parametric patches and declared setters, as in Cluster API's ClusterClass.
//!
//! No message holds a variable's value, because the value may be bound for a Secret.

mod config;
mod path;
mod resolve;
mod typos;

pub use config::Variable;
pub use path::{VariablePath, VariableStep};
pub use resolve::{Declaration, Variables};
pub use typos::{intended_name, misspelt_properties};
