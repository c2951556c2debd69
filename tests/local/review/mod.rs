//! Targets, and their faults.

mod argocd;
mod check;
mod flux;
mod overlay_edit;
mod targets;
