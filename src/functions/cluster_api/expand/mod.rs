//! Rewrites the list appends and prepends of a class into operations that add one item each.

mod additions;
mod bounds;
mod earlier;
mod function;
mod guard;
mod layout;
mod target;
mod template;

pub use earlier::{LastItems, last_items};
pub use function::{ExpandClusterClass, ExpandClusterClassConfig};
