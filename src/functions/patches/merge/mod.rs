//! Strategic merge, as Kubernetes itself does it. `kubectl patch --local` is the reference.

mod absent;
mod directive;
mod keys;
mod list;
mod map;
mod named;
mod options;
mod order;
mod patch;
mod state;
mod unkeyed;

pub use absent::lacking;
pub use named::find_named;
pub use options::Options;
pub use patch::MergePatch;
pub use state::Merging;
