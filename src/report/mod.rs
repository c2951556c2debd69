//! The reports of a run: views of the editor's journal, and the trace.

mod explain;
mod json;
mod results;
mod stderr;
mod summary;
mod trace;

pub use explain::{ExplainedChange, explain, explained_changes};
pub use json::{write_json, write_json_with};
pub use results::print_resource_list;
pub use stderr::print_diagnostics;
#[cfg(any(test, fuzzing))]
pub use stderr::render;
pub use summary::{changed_count, skipped_summary};
pub use trace::start_tracing;
