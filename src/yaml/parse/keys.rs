//! Detects the mappings whose keys are a few different words. A lookup in such a mapping can stop at the
//! first match, since no later key repeats it.

use std::ops::Range;

use super::Parser;
use crate::yaml::NodeId;
use crate::yaml::read::SCAN_LIMIT;

/// What is known of the keys that have been parsed in one mapping.
pub(super) struct SeenKeys {
    /// One bit for each key's hash, which shows most keys to be new without a search.
    hashes: u64,
    pub are_simple: bool,
}

impl SeenKeys {
    pub const NONE: Self = Self { hashes: 0, are_simple: true };
}

impl Parser<'_> {
    /// Records a key, and clears `are_simple` if the key is repeated. Call it before the key's node is
    /// added.
    #[inline(always)]
    pub(super) fn note_key(&self, keys: &mut SeenKeys, map: NodeId, key: Range<usize>) {
        let hash = usize::from(self.cursor.byte(key.start))
            + usize::from(self.cursor.byte(key.end - 1))
            + (key.end - key.start);
        let bit = 1 << (hash % 64);
        if keys.hashes & bit != 0 && keys.are_simple {
            keys.are_simple = self.is_new_among_few(map, key);
        }
        keys.hashes |= bit;
    }

    /// Returns whether the mapping has few keys so far, and none that equals `key`.
    #[cold]
    fn is_new_among_few(&self, map: NodeId, key: Range<usize>) -> bool {
        let text = self.cursor.text.as_bytes();
        let mut at = map.index() + 1;
        for _ in 0..SCAN_LIMIT {
            let Some([earlier, value, ..]) = self.nodes.get(at..) else { return true };
            if text[earlier.span()] == text[key.clone()] {
                return false;
            }
            at = value.after(at + 1);
        }
        false
    }
}
