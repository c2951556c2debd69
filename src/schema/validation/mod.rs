//! The OpenAPI schema of a variable.

mod check;
mod defaults;
mod model;
mod read;
mod unlisted;

pub use defaults::Growth;
pub use model::Schema;
