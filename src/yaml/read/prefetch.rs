//! Asks the processor for nodes and text before they are needed. Lookups leap from node to node,
//! which it cannot foresee, so in a large input each leap would wait for memory.

use std::cell::Cell;

use crate::yaml::{NodeId, Tree};

const CACHE_LINE: usize = 64;
/// In bytes: a few resources.
const REACH: usize = 6 << 10;

/// How far the nodes and the text have been asked for.
#[derive(Default)]
pub struct Reached {
    nodes: Cell<usize>,
    text: Cell<usize>,
}

impl Tree {
    /// A hint, for a pass in document order, that this node and those after it will be read soon.
    pub fn read_ahead(&self, id: NodeId) {
        fetch(&self.nodes, id.index(), &self.reached.nodes);
        fetch(self.text.as_bytes(), self.node(id).start(), &self.reached.text);
    }
}

fn fetch<T>(all: &[T], at: usize, reached: &Cell<usize>) {
    let end = all.len().min(at + REACH / size_of::<T>());
    let start = Some(reached.replace(end)).filter(|known| (at..=end).contains(known)).unwrap_or(at);
    all.get(start..end).unwrap_or_default().iter().step_by(CACHE_LINE / size_of::<T>()).for_each(prefetch);
}

#[cfg(target_arch = "x86_64")]
use safe_arch::prefetch_t0 as prefetch;

/// Elsewhere there is no safe way to ask.
#[cfg(not(target_arch = "x86_64"))]
fn prefetch<T>(_: &T) {}
