//! A quick way past the parts of a document that cannot hold a word.

use memchr::memmem::Finder;

use crate::yaml::node::{Syntax, flag};
use crate::yaml::{NodeId, Tree};

/// Past this many, looking for each costs more than reading every node.
const MAX_WORDS: usize = 8;

/// The default may be anywhere.
#[derive(Default)]
pub struct WordFilter<'w>(Vec<Finder<'w>>);

impl<'w> WordFilter<'w> {
    pub fn new(words: impl Iterator<Item = &'w str>) -> Self {
        let words: Vec<&str> = words.take(MAX_WORDS + 1).collect();
        // Folding and quoting spell white space and quotes in other ways.
        let is_spelt_as_read = |word: &&str| !word.contains(|c: char| c.is_whitespace() || c == '\'');
        let is_quick = words.len() <= MAX_WORDS && words.iter().all(is_spelt_as_read);
        if is_quick { Self(words.into_iter().map(Finder::new).collect()) } else { Self::default() }
    }
}

impl Tree {
    /// False only if no scalar at or under the node has any of the words in its text.
    #[inline]
    pub fn may_contain(&self, id: NodeId, WordFilter(words): &WordFilter) -> bool {
        let node = self.node(id);
        if words.is_empty() || node.syntax == Syntax::Inserted || node.has(flag::DIRTY | flag::EDITED) {
            return true;
        }
        // An alias or an escape may spell anything.
        let text = &self.text.as_bytes()[node.span()];
        words.iter().any(|word| word.find(text).is_some()) || memchr::memchr2(b'*', b'\\', text).is_some()
    }
}
