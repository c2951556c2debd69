//! Strategic merge, as Kubernetes itself does it. `kubectl patch --local` is the reference.

mod directive;
mod keys;
mod list;
mod map;
mod named;
mod order;
mod patch;

pub(super) use named::find_named;
pub(super) use patch::MergePatch;
