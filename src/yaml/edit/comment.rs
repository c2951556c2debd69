//! Writing a comment beside a value.

use crate::yaml::node::flag;
use crate::yaml::{Data, Error, NodeId, Step, Style, Tree, Value};

impl Tree {
    /// Puts `comment`, with its `#`, beside the value at `path`, over any that is there.
    /// Flow collections around the value become blocks, which gives it a line of its own.
    pub fn set_comment(&mut self, root: NodeId, path: &[Step], comment: &str) -> Result<(), Error> {
        let mut id = self.find(root, path).ok_or(Error::NoSuchPath)?;
        if self.is_root(id) || self.is_in_json(id) {
            return Err(Error::NoRoomForComment);
        }
        if !self.has_room_for_comment(id) {
            let is_flow = |id: &NodeId| self.style(*id) == Style::Flow;
            let levels = self.lineage(id).skip(1).take_while(is_flow).count();
            let outer = self.lineage(id).nth(levels).filter(|&outer| levels > 0 && !self.is_root(outer));
            let (Some(outer), Some(from)) = (outer, path.len().checked_sub(levels)) else {
                return Err(Error::NoRoomForComment);
            };
            let mut value = self.value(outer)?;
            unflow(&mut value, &path[from..]);
            self.replace(outer, &value, Style::Block)?;
            id = self.find(root, path).ok_or(Error::NoSuchPath)?;
        }
        self.notes_mut(id).beside = Some(comment.into());
        self.touch(id);
        Ok(())
    }

    fn is_in_json(&self, id: NodeId) -> bool {
        self.lineage(id)
            .find(|&id| self.is_root(id))
            .is_some_and(|root| self.style(root) == Style::Flow && self.is_json(root))
    }

    fn has_room_for_comment(&self, id: NodeId) -> bool {
        let is_in_block = self.style(self.node(id).parent) != Style::Flow;
        is_in_block && (self.node(id).has(flag::REPLACED) || self.comment_place(id).is_some())
    }
}

/// Makes a block of each collection on the way to the end of `path`.
fn unflow(value: &mut Value, path: &[Step]) {
    let Some((step, rest)) = path.split_first() else { return };
    value.style = Style::Block;
    let child = match (step, &mut value.data) {
        (Step::Index(index), Data::List(items)) => items.get_mut(*index),
        (Step::Key(key), _) => value.get_mut(key),
        _ => None,
    };
    if let Some(child) = child {
        unflow(child, rest);
    }
}
