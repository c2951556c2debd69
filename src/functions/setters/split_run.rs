//! A run whose input is split among several editors, as a build sets each file on its own.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::krm::Config;

/// The editor's extension in such a run. Only the last editor can tell that a setter is unused.
#[derive(Default)]
pub struct SplitRun {
    /// The configs of setters that this editor has read, in order.
    pub configs: Vec<Config>,
    /// The setters that markers name, in this editor's input and in that of the earlier ones.
    pub marked: FxHashSet<SmolStr>,
    /// Whether this is the last editor. Its items are made from what the others have set, so setters pass over them.
    pub(super) is_last: bool,
}

impl SplitRun {
    /// Returns the state of the last editor, given the setters that the others have found in markers.
    pub fn last(marked: FxHashSet<SmolStr>) -> Self {
        Self { configs: Vec::new(), marked, is_last: true }
    }
}
