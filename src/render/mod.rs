//! Kptfile pipelines, and foreign functions with their answers laid back.
//!
//! Whatever runs, a file changes only where its meaning did. Our functions edit the one tree; any
//! other gets a copy, and the difference between that and its answer goes through the editor.

mod answer;
mod bookkeeping;
mod builtin;
mod choice;
mod commands;
mod files;
mod foreign;
mod function;
pub mod interrupt;
mod kptfile;
mod krmignore;
mod load;
mod package_context;
mod paths;
mod placing;
mod process;
mod request;
mod resource;
mod results;
mod run;
mod set;
mod setter_sources;
mod strays;
mod undone;
mod walk;

#[cfg(any(test, fuzzing))]
pub use answer::lay_back_document;
pub use commands::{eval, render};
pub use files::{File, Files};
pub use foreign::Launcher;
pub use function::{Function, Image};
pub use kptfile::StepConfig;
pub use run::Runner;
pub use undone::keep_set_values;
pub use walk::{Extras, extras};
