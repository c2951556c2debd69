//! The OpenAPI schema of a variable.

mod check;
mod defaults;
mod model;
mod read;
mod unlisted;

pub use defaults::ValidationBudget;
pub use model::Validator;
