//! The OpenAPI schema of a variable.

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
