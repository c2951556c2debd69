//! Checks values against an OpenAPI schema and fills in its defaults, for variables and for Cluster API's templates.

mod budget;
mod check;
mod defaults;
mod model;
mod read;
mod strict;
mod violation;

pub use budget::ValidationBudget;
pub use model::Validator;
use violation::Violation;
