//! Brings nodes and their text into the processor's cache. Lookups leap from node to node and wait
//! for memory at each leap, whereas reads that do not depend on one another all wait at once.

use super::node::Node;
use super::{NodeId, Tree};

const CACHE_LINE: usize = 64;
/// About what a manifest has.
const TEXT_PER_NODE: usize = 12;

impl Tree {
    /// For a collection that is about to be gone through.
    pub fn preload(&self, id: NodeId) {
        self.preload_first(id, 192);
    }

    /// For one of which only the first few entries will be read.
    pub fn preload_start(&self, id: NodeId) {
        self.preload_first(id, 20);
    }

    fn preload_first(&self, id: NodeId, count: usize) {
        let node = self.node(id);
        let nodes = &self.nodes[id.index()..node.after(id.index()).min(id.index() + count)];
        let text = &self.text.as_bytes()[node.start()..node.end().min(node.start() + count * TEXT_PER_NODE)];
        let sum = nodes.chunks(CACHE_LINE / size_of::<Node>()).fold(0, |sum, line| sum ^ line[0].start as u8);
        std::hint::black_box(text.chunks(CACHE_LINE).fold(sum, |sum, line| sum ^ line[0]));
    }
}
