//! Finding a list's items by what they hold.

use std::borrow::Cow;

use super::node::Syntax;
use super::{NodeId, Tree};

impl Tree {
    /// The text of an item's value under `key`; with an empty key, of the item itself.
    pub fn text_under(&self, item: NodeId, key: &str) -> Option<Cow<'_, str>> {
        self.text(if key.is_empty() { item } else { self.get(item, key)? })
    }

    /// The indexes of the items whose [`Self::text_under`] is `text`.
    pub fn items_with(&self, list: NodeId, key: &str, text: &str) -> Vec<usize> {
        let is_equal = |item| self.text_under(item, key).is_some_and(|found| found == text);
        self.items(list).enumerate().filter(|&(_, item)| is_equal(item)).map(|(index, _)| index).collect()
    }

    /// Whether a list is that of several documents.
    pub fn is_stream(&self, list: NodeId) -> bool {
        self.node(list).syntax == Syntax::Stream
    }
}
