//! Kptfile pipelines, and foreign functions with their answers laid back.
//!
//! Whatever runs, a file changes only where its meaning did. Our functions edit the one tree; any
//! other gets a copy, and the difference between that and its answer goes through the editor.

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

pub use files::{PackageFile, PackageFiles};
pub use package::PackageLayout;
pub use pipeline::{FunctionImage, StepConfig, StepFunction};
#[cfg(any(test, fuzzing))]
pub use reconcile::reconcile_document;
pub use render::{eval, render};
pub use runner::{ProcessLauncher, Runner};
pub use setters::keep_set_values;
