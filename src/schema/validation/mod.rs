//! Checks values against an OpenAPI schema and fills in its defaults, for variables and for Cluster API's templates.
//! [`resource`] checks whole resources, as the API server does.

mod budget;
mod check;
mod defaults;
mod model;
mod read;
mod resource;
mod strict;
mod violation;

pub use budget::ValidationBudget;
pub use model::Validator;
pub use resource::{Catalog, Definition, FieldError, FieldErrorKind};
use violation::Violation;
