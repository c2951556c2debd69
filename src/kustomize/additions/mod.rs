//! Inlay's own functions within a build. They run in this process, on an editor that holds a copy of the resources.
//!
//! [`configs`] runs the configs that a kustomization lists as plugins, [`entries`] runs the entries of `patches` and
//! `replacements` that use Inlay's additions, and [`command_line`] runs `--set` and `-c`.

mod candidates;
mod command_line;
mod configs;
mod entries;
mod files;
mod session;
mod source_table;
mod values;

pub use command_line::{prepare_setters, run_on_result};
pub use configs::{generate, transform};
pub use entries::{run_patch, run_replacement};
