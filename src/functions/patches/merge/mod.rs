//! Strategic merge, as Kubernetes itself does it. `kubectl patch --local` is the reference.

mod context;
mod directive;
mod keys;
mod list;
mod loss;
mod map;
mod named;
mod order;
mod patch;
mod shape;
mod unkeyed;

pub use context::MergeContext;
pub use list::missing_items;
pub use named::find_named;
pub use patch::{MergeOptions, MergePatch};
