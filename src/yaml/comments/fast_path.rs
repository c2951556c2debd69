//! A fast path to the values that have comments. It searches the text for `#` instead of walking the
//! tree.

use smallvec::SmallVec;

use crate::yaml::node::{Syntax, flag};
use crate::yaml::read::SCAN_LIMIT;
use crate::yaml::{NodeId, Tree};

/// The deepest nesting that the fast path handles, since it checks each value's ancestors.
const MAX_LEVELS: usize = 16;

impl Tree {
    /// Returns the scalars under `root` that have a comment beside them, in document order.
    ///
    /// Returns `None` if the caller must walk the tree instead: a collection has a comment, a scalar has
    /// a `#` in its text, or `is_irrelevant` is false for a comment that has a line of its own in or above
    /// `root`.
    pub fn commented_scalars(
        &self,
        root: NodeId,
        is_irrelevant: impl Fn(&str) -> bool,
    ) -> Option<SmallVec<[NodeId; 8]>> {
        let top = self.node(root);
        if top.syntax != Syntax::BlockMap || top.has(flag::DIRTY) || self.comment(root).is_some() {
            return None;
        }
        let text = &self.text.as_bytes()[..self.line_end(top.end())];
        let nodes = &self.nodes[..top.link as usize];
        let mut found = SmallVec::new();
        let mut at = self.parsed_lines_start(root);
        let mut passed = root.index();
        // A backslash may spell a `#`.
        while let Some(offset) = memchr::memchr2(b'#', b'\\', &text[at..]) {
            let mark = at + offset;
            if text[mark] != b'#' {
                return None;
            }
            at = self.line_end(mark);
            passed += nodes[passed..].partition_point(|node| node.start() <= mark);
            let before = (passed > root.index()).then(|| NodeId::at(passed - 1));
            match before.map(|id| (id, self.node(id).end())) {
                Some((_, end)) if end > mark => return None,
                Some((id, end)) if self.skip_blanks(end) == mark => {
                    if !self.has_simple_path(id, root) {
                        return None;
                    }
                    found.push(id);
                }
                _ if self.starts_line(mark) && is_irrelevant(&self.text[mark..at]) => {}
                _ => return None,
            }
        }
        Some(found)
    }

    /// Returns whether the node is a written scalar whose path from `root` has only unquoted, visible
    /// keys and short block lists.
    fn has_simple_path(&self, mut id: NodeId, root: NodeId) -> bool {
        let node = self.node(id);
        if node.is_blank() || !matches!(node.syntax, Syntax::Plain | Syntax::Single | Syntax::Double) {
            return false;
        }
        for _ in 0..MAX_LEVELS {
            let parent = self.node(id).parent;
            let is_plain = match self.node(parent).syntax {
                Syntax::BlockList => self.parsed_children(parent).take(SCAN_LIMIT).any(|item| item == id),
                _ => self.has_simple_keys(parent) && !self.is_hidden(NodeId::at(id.index() - 1)),
            };
            if !is_plain || parent == root {
                return is_plain;
            }
            id = parent;
        }
        false
    }

    /// Panics unless [`Self::commented_scalars`] agrees with a visit to every node, for each mapping.
    /// Returns how many scalars it found.
    #[cfg(any(test, fuzzing))]
    pub fn check_commented_scalars(&self) -> usize {
        let check = |root: NodeId| {
            let found = self.commented_scalars(root, |_| true)?;
            let all = || (root.index()..self.node(root).link as usize).map(NodeId::at);
            let commented: Vec<NodeId> = all().filter(|&id| self.comment(id).is_some()).collect();
            assert_eq!(found[..], commented, "{:?}", self.text);
            let mut texts = all().filter(|&id| !self.is_alias(id)).filter_map(|id| self.text(id));
            assert!(texts.all(|text| !text.contains('#')), "{:?}", self.text);
            Some(found.len())
        };
        (0..self.nodes.len()).map(NodeId::at).filter_map(check).sum()
    }
}
