//! Strategic merge, as Kubernetes itself does it. `kubectl patch --local` is the reference.

mod absent;
mod context;
mod directive;
mod keys;
mod list;
mod loss;
mod map;
mod named;
mod options;
mod order;
mod patch;
mod shape;
mod unkeyed;

pub use absent::missing_items;
pub use context::MergeContext;
pub use named::find_named;
pub use options::MergeOptions;
pub use patch::MergePatch;
