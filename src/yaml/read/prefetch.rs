//! CPU prefetching of nodes and text. Lookups jump from node to node in a way that the processor cannot
//! predict, so in a large input each jump would wait for memory.

use std::cell::Cell;

use crate::yaml::{NodeId, Tree};

const CACHE_LINE: usize = 64;
/// How many bytes are prefetched ahead, which is about a few resources.
const DISTANCE: usize = 6 << 10;

/// The index up to which the nodes, and the text, have been prefetched.
#[derive(Default)]
pub struct PrefetchProgress {
    nodes: Cell<usize>,
    text: Cell<usize>,
}

impl Tree {
    /// Prefetches a node and those after it. Call it during a pass in document order.
    pub fn prefetch(&self, id: NodeId) {
        prefetch_slice(&self.nodes, id.index(), &self.prefetched.nodes);
        prefetch_slice(self.text.as_bytes(), self.node(id).start(), &self.prefetched.text);
    }
}

fn prefetch_slice<T>(all: &[T], at: usize, prefetched: &Cell<usize>) {
    let end = all.len().min(at + DISTANCE / size_of::<T>());
    let start = Some(prefetched.replace(end)).filter(|known| (at..=end).contains(known)).unwrap_or(at);
    for line in all.get(start..end).unwrap_or_default().iter().step_by(CACHE_LINE / size_of::<T>()) {
        prefetch_line(line);
    }
}

#[cfg(target_arch = "x86_64")]
use safe_arch::prefetch_t0 as prefetch_line;

/// Does nothing, since other architectures have no safe prefetch instruction in Rust.
#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line<T>(_: &T) {}
