//! Reviews a repository by what it deploys: its targets, what a change does to them, and their faults.

mod argocd;
pub mod check;
pub mod diff;
mod flux;
mod gitops;
pub mod impact;
mod overlay_edit;
mod targets;

pub use gitops::Controller;
pub use overlay_edit::plan_edits;
pub use targets::{Deployments, Graph, Role, Supplied, Target, folder_in_name};
