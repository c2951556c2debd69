//! Rewrites the list appends and prepends of a class into operations that add one item each.

mod additions;
mod bounds;
mod function;
mod guard;
mod layout;
mod previous_expansion;
mod target;
mod template;

pub use function::{ExpandClusterClass, ExpandClusterClassConfig};
pub use previous_expansion::{LastItems, last_items};
