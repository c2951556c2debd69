//! The OpenAPI schema of a variable.

mod check;
mod defaults;
mod model;
mod read;
mod unlisted;

pub use self::defaults::Growth;
pub use self::model::Schema;
