//! Keeps the comment lines around an entry that is about to be removed.

use crate::yaml::node::Syntax;
use crate::yaml::{NodeId, Tree};

impl Tree {
    /// Makes the comment lines above and below a value's entry stay where they are if the entry is removed.
    pub fn detach_comments(&mut self, value: NodeId) {
        self.detached.push(value);
    }

    /// Whether the comment lines that would be removed with a list's item seem to be about other items too.
    ///
    /// ```text
    /// # A heading, above a paragraph of items.
    /// - a
    /// # - an item that is commented out
    /// - b
    /// ```
    pub fn has_shared_comments(&self, item: NodeId) -> bool {
        let list = self.node(item).parent;
        if self.node(list).syntax != Syntax::BlockList {
            return false;
        }
        let entries = self.block_entries(list);
        let Some(index) = entries.iter().position(|block| block.entry.value == item) else { return false };
        let own = &entries[index];
        let above = &self.text[own.lines.start..own.start];
        let below = self.text.get(self.next_line(self.node(item).end())..own.lines.end).unwrap_or_default();
        let is_item = |line: &str| line.trim_start_matches([' ', '\t', '#']).starts_with("- ");
        let starts_paragraph = index == 0 || entries[index - 1].lines.end < own.lines.start;
        let is_followed = entries.get(index + 1).is_some_and(|next| self.line_start(next.start) == own.lines.end);
        // A comment above a mapping, such as a patch, describes just that one.
        let is_heading = starts_paragraph && is_followed && !self.node(item).syntax.has_children();
        is_heading || above.lines().chain(below.lines()).any(is_item)
    }
}
