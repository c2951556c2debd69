//! A text search that lets a walk skip the parts of a document that cannot contain any of some words.

use memchr::memmem::Finder;

use crate::yaml::node::{Syntax, flag};
use crate::yaml::{NodeId, Tree};

/// The most words that are searched for. With more, the searches cost more than visiting every node.
const MAX_WORDS: usize = 8;

/// The words that a walk is looking for. The default filter skips nothing.
#[derive(Default)]
pub struct WordFilter<'w>(Vec<Finder<'w>>);

impl<'w> WordFilter<'w> {
    pub fn new(words: impl Iterator<Item = &'w str>) -> Self {
        let words: Vec<&str> = words.take(MAX_WORDS + 1).collect();
        // The source may spell a word with white space or a quote differently, so a search could miss
        // it.
        let is_spelt_as_read = |word: &&str| !word.contains(|c: char| c.is_whitespace() || c == '\'');
        let is_quick = words.len() <= MAX_WORDS && words.iter().all(is_spelt_as_read);
        if is_quick { Self(words.into_iter().map(Finder::new).collect()) } else { Self::default() }
    }
}

impl Tree {
    /// Returns false only if no scalar at or under the node has any of the words in its text.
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
