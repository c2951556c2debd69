//! Renders kpt packages, and runs single functions on files.
//!
//! Whichever function runs, a file changes only where its meaning did. A built-in function edits the tree directly.
//! An external one gets a copy, and the `reconcile` module makes the difference between that copy and its output
//! through the editor.

mod annotations;
mod files;
mod item;
mod package;
mod paths;
mod pipeline;
mod reconcile;
mod render;
mod runner;
mod setters;
#[cfg(test)]
mod tests;

pub use files::{PackageFile, PackageFiles};
pub use package::PackageLayout;
pub use pipeline::{FunctionImage, StepConfig, StepFunction};
#[cfg(any(test, fuzzing))]
pub use reconcile::reconcile_document;
pub use render::{eval, render};
pub use runner::{ContainerOptions, ProcessLauncher, RawOutput, Runner};
pub use setters::keep_set_values;
