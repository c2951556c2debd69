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

pub(super) use absent::lacking;
pub(super) use named::find_named;
pub(super) use options::Options;
pub(super) use patch::MergePatch;
pub(super) use state::Merging;
