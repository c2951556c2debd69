//! Predicts whether kpt and kustomize would damage an edit when they restore comments and the order of keys.
//!
//! This repair pass walks each output item beside its input, to copy comments and restore the order of keys. It pairs
//! mappings by key and lists by position. After some edits it fails, or puts a comment in the wrong place.

use crate::yaml::{NodeId, Shape, Style, Tree};

/// Returns whether the pass would fail on the edited item, or misplace one of its comments.
pub(super) fn would_damage(tree: &mut Tree, root: NodeId) -> bool {
    if !tree.is_restructured(root) {
        return false;
    }
    let original = tree.original(root);
    RepairPass { tree, pairs_left: 1 << 22 }.damages(original, root)
}

struct RepairPass<'t> {
    tree: &'t Tree,
    /// How many more pairs of nodes are compared. Aliases can make a small item huge, and one that large counts as
    /// damaged.
    pairs_left: usize,
}

impl RepairPass<'_> {
    /// Compares two nodes that the pass pairs.
    fn damages(&mut self, old: NodeId, new: NodeId) -> bool {
        let tree = self.tree;
        if tree.comment(old).is_some() && self.has_comment_on_key(old) != self.has_comment_on_key(new) {
            return true;
        }
        if tree.is_alias(old) || tree.is_alias(new) {
            // To the pass an alias is a kind of node of its own.
            return tree.is_alias(old) != tree.is_alias(new);
        }
        if tree.is_null(old) || tree.is_null(new) {
            return tree.is_blank(old) && !tree.is_blank(new) && tree.comment(old).is_some();
        }
        self.pairs_left = self.pairs_left.saturating_sub(1);
        if tree.shape(old) != tree.shape(new) || self.pairs_left == 0 {
            return true;
        }
        let mut items = tree.items(old).zip(tree.items(new));
        items.any(|(old, new)| self.damages(old, new) || self.confuses(old, new)) || self.damages_entries(old, new)
    }

    fn damages_entries(&mut self, old: NodeId, new: NodeId) -> bool {
        let tree = self.tree;
        let mut entries =
            tree.written_entries(old).filter_map(|(key, old)| Some((old, tree.get(new, &tree.text(key)?)?)));
        entries.any(|(old, new)| self.damages(old, new))
    }

    /// Returns whether go-yaml attaches the node's line comment to its key, as it does for a block collection.
    fn has_comment_on_key(&self, id: NodeId) -> bool {
        self.tree.style(id) == Style::Block
            && (self.tree.items(id).next().is_some() || self.tree.entries(id).next().is_some())
    }

    /// Returns whether the pass confuses an item with the one that was at its position, and gives it that one's
    /// comments or order of keys.
    fn confuses(&self, old: NodeId, new: NodeId) -> bool {
        let tree = self.tree;
        if tree.is_original_of(old, new) {
            return false;
        }
        if tree.shape(old) == Shape::Scalar {
            // Scalars are paired only if they are equal, as a repeated flag in `args` is.
            let has_its_comment = tree.comment(old).is_some() && tree.comment(old) == tree.comment(new);
            return tree.text(old) == tree.text(new) && tree.has_comments(old) && !has_its_comment;
        }
        tree.has_comments(old) || self.reorders(old, new)
    }

    /// Returns whether the pass would change the order of keys, here or in a mapping below.
    fn reorders(&self, old: NodeId, new: NodeId) -> bool {
        let tree = self.tree;
        if tree.is_alias(old) {
            return false;
        }
        let shared = tree.written_entries(old).filter_map(|(key, old)| {
            let key = tree.text(key)?;
            Some((old, tree.get(new, &key)?, key))
        });
        let written = tree.entries(new).filter_map(|(key, _)| tree.text(key));
        shared.zip(written).any(|((old, new, restored), written)| restored != written || self.reorders(old, new))
    }
}
