//! Queries on the source text itself: its lines, its indentation and the spans of its nodes.

mod json;
mod layout;
mod position;
mod restructure;
mod scan;
mod spans;

pub use layout::{BOM, BlockEntry, CollectionEntry};
pub use position::{LineIndex, Position};
pub use scan::{skip_flow_word, skip_spaces, skip_to_break, skip_word};
