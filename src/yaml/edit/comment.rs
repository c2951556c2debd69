//! Writes a comment beside a value, or above its entry.

use crate::yaml::node::{Syntax, flag};
use crate::yaml::scalar::quote;
use crate::yaml::{Data, Error, NodeId, Step, Style, Tree, Value, is_directive};

impl Tree {
    /// Puts `comment`, which includes its `#`, beside the value at `path`, replacing any that is there.
    /// Flow collections around the value become blocks, which gives the value a line of its own. A path
    /// through an alias leads to the anchored value, since that is where the text is.
    ///
    /// ```text
    /// a: {b: 1, c: 2}   ->   a:
    ///                          b: 1 # new
    ///                          c: 2
    /// ```
    pub fn set_comment(&mut self, root: NodeId, path: &[Step], comment: &str) -> Result<(), Error> {
        let mut id = self.find(root, path).ok_or(Error::NoSuchPath)?;
        let is_one_line = comment.starts_with('#') && !comment.contains('\n') && quote::is_printable(comment);
        if !is_one_line || self.is_root(id) || self.is_in_json(id) {
            return Err(Error::NoRoomForComment);
        }
        if !self.has_room_for_comment(id) {
            let is_flow = |id: &NodeId| self.style(*id) == Style::Flow;
            let outer = self.ancestors(id).skip(1).take_while(is_flow).last().filter(|&outer| !self.is_root(outer));
            let outer = outer.filter(|&outer| !self.has_loose_comment(outer)).ok_or(Error::NoRoomForComment)?;
            // `path` may lead through an alias, and so not pass through `outer`.
            let steps = self.steps_to(outer, id).ok_or(Error::NoRoomForComment)?;
            let mut value = self.value(outer)?;
            unflow(&mut value, &steps);
            self.replace(outer, &value, Style::Block)?;
            id = self.find(outer, &steps).ok_or(Error::NoSuchPath)?;
        }
        self.trivia_mut(id).beside = Some(comment.into());
        self.mark_dirty(id);
        Ok(())
    }

    /// Puts comment lines above the entry at `path`. Prose goes above the entry's directives. If the
    /// entry has no line of its own, the enclosing entry gets the lines, and for a whole document its
    /// first entry does.
    ///
    /// ```text
    /// a: 1   ->   a: 1
    /// b: 2        # new
    ///             b: 2
    /// ```
    pub fn add_comments_above(&mut self, root: NodeId, path: &[Step], comments: &[String]) -> Result<(), Error> {
        let mut id = self.find(root, path).ok_or(Error::NoSuchPath)?;
        if id == root {
            id = self.own_entries(root).next().ok_or(Error::NoRoomForComment)?.1;
        }
        let is_one_line = |line: &String| line.starts_with('#') && !line.contains('\n') && quote::is_printable(line);
        let entry = self.ancestors(id).take_while(|&id| !self.is_root(id)).find(|&id| self.has_own_line(id));
        let entry = entry.filter(|_| comments.iter().all(is_one_line)).ok_or(Error::NoRoomForComment)?;
        let above = &mut self.trivia_mut(entry).above;
        let is_prose = !comments.iter().any(|line| is_directive(line));
        let at = above.iter().position(|line| is_prose && is_directive(line)).unwrap_or(above.len());
        // Each alias of the entry may bring the same lines.
        if !above[..at].ends_with(comments) {
            above.splice(at..at, comments.iter().cloned());
        }
        self.children_mut(self.node(entry).parent).map(drop)
    }

    /// Returns whether a flow collection holds a comment that is beside no value, and so would be lost
    /// in a block.
    fn has_loose_comment(&self, flow: NodeId) -> bool {
        let top = self.node(flow);
        if top.syntax == Syntax::Inserted || top.has(flag::REPLACED) {
            return false;
        }
        // A `#` is accounted for if it lies in a scalar, or in the comment beside a value.
        let mut spans = Vec::new();
        for id in (flow.index()..top.after(flow.index())).map(NodeId::at) {
            if !self.node(id).syntax.has_children() {
                spans.push(self.node(id).span());
            }
            spans.extend(self.parsed_comment(id));
        }
        spans.push(top.end()..top.end());
        spans.sort_unstable_by_key(|span| span.start);
        let mut at = top.start();
        spans.into_iter().any(|span| {
            let gap = self.text.get(at..span.start.min(top.end()));
            at = at.max(span.end);
            gap.is_some_and(|gap| gap.contains('#'))
        })
    }

    fn has_own_line(&self, id: NodeId) -> bool {
        let parent = self.node(self.node(id).parent);
        let is_first = || self.parsed_entries(self.node(id).parent).next().is_some_and(|first| first.value == id);
        self.style(self.node(id).parent) != Style::Flow
            && (self.node(id).syntax == Syntax::Inserted || !is_first() || self.starts_line(parent.start()))
    }

    /// Returns the steps from `top` down to its descendant `id`, or `None` if they pass through a `<<`.
    fn steps_to(&self, top: NodeId, id: NodeId) -> Option<Vec<Step>> {
        let step = |child: NodeId| {
            let parent = self.node(child).parent;
            match self.own_entries(parent).find(|&(_, value)| value == child) {
                Some((key, _)) => self.text(key).map(|name| Step::key(&name)),
                None => self.items(parent).position(|item| item == child).map(Step::Index),
            }
        };
        let mut steps: Vec<Step> = self.ancestors(id).take_while(|&id| id != top).map(step).collect::<Option<_>>()?;
        steps.reverse();
        Some(steps)
    }

    fn is_in_json(&self, id: NodeId) -> bool {
        self.ancestors(id).find(|&id| self.is_root(id)).is_some_and(|root| self.is_json_document(root))
    }

    fn has_room_for_comment(&self, id: NodeId) -> bool {
        let is_in_block = self.style(self.node(id).parent) != Style::Flow;
        is_in_block && (self.node(id).has(flag::REPLACED) || self.comment_span(id).is_some())
    }
}

/// Gives block style to each collection that `path` passes through.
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
