//! The limits on what a tree may hold. Together they keep a run within 2 GiB of memory.

use super::{Error, Tree};

pub use crate::system::MAX_INPUT;

/// The most bytes in all inputs together, counting the documents in their strings again.
pub(super) const MAX_TEXT: usize = 640 << 20;
/// The most keys, values and collections. Manifests have about one in ten bytes.
pub(super) const MAX_NODES: usize = 20_000_000;
/// The most nodes in one copied value. A larger one could not be written within the growth limit.
pub(super) const MAX_COPIED: usize = 4_000_000;
pub const MAX_DOCUMENTS: usize = 1_000_000;
/// The most anchors, tags and merge keys, each of which costs several times what a node does.
pub(super) const MAX_PROPERTIES: usize = 500_000;
/// The most levels of collections within one document.
pub const MAX_DEPTH: usize = 256;
/// The most levels of documents held in strings.
pub const MAX_EMBEDDING: usize = 8;
/// The most mappings that one mapping may merge through `<<`, directly or indirectly.
pub(super) const MAX_MERGED: usize = 256;

/// The bytes of memory that edits and aliases may add, whatever the size of the input.
const BASE_GROWTH: usize = 128 << 20;
/// The further bytes of memory that edits and aliases may add for each byte of input.
const GROWTH_PER_BYTE: usize = 256;
const MAX_GROWTH: usize = 640 << 20;
/// The memory that a new node takes, apart from its text.
pub(super) const NODE_COST: usize = 160;

/// The running totals that are checked against the limits.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// The bytes of input, without embedded documents.
    pub input: usize,
    pub documents: usize,
    /// The anchors, tags and merge keys that were parsed.
    pub properties: usize,
}

impl Tree {
    /// Counts memory that is about to be used against the growth limit.
    pub fn spend(&self, bytes: usize) -> Result<(), Error> {
        let allowed = self.used.input.saturating_mul(GROWTH_PER_BYTE).saturating_add(BASE_GROWTH).min(MAX_GROWTH);
        let grown = self.grown.get().saturating_add(bytes);
        if grown > allowed {
            return Err(Error::TooMuchGrowth(allowed));
        }
        self.grown.set(grown);
        Ok(())
    }
}

/// Returns the capacity to add to a buffer of `length` so that `more` fits. The buffer grows by a
/// quarter, because doubling a large input would exhaust the address space that a run may use.
pub(super) fn extra_capacity(length: usize, more: usize) -> usize {
    more.max(length / 4)
}
