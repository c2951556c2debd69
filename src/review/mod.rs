//! Reviews a repository by what it deploys: its targets, what a change does to them, and their faults.

pub mod check;
pub mod diff;
mod targets;

pub use targets::{Deployments, Target};
