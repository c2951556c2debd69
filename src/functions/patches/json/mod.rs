//! JSON patch: RFC 6902 to the letter, with additions that change the meaning of no valid patch.

mod apply;
mod operation;
pub mod schema;

pub use operation::Operation;
