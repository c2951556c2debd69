//! Writes the new value of a parsed node, from its `:` or `-` to the end of its last line.

use super::inserted::{Content, ValueLayout};
use super::{NodeRole, Side, Writer};
use crate::yaml::NodeId;
use crate::yaml::node::{Syntax, flag};
use crate::yaml::overlay::Edit;
use crate::yaml::scalar::quote;

impl<'t> Writer<'t, '_> {
    /// Writes the commonest edit, `key: old` to `key: new`, by a fast path. Returns false, and writes
    /// nothing, for any other edit.
    pub(super) fn replace_plain_scalar(&mut self, id: NodeId) -> bool {
        let tree = self.tree;
        let node = self.tree.node(id);
        let Some(Edit::Scalar(scalar, style)) = tree.edit(id) else { return false };
        let is_simple = node.syntax == Syntax::Plain
            && !node.is_blank()
            && !node.has(flag::PROPS | flag::HAS_TRIVIA | flag::HOST)
            && tree.node(node.parent).syntax == Syntax::BlockMap
            && tree.text.as_bytes()[..node.start()].ends_with(b": ")
            && !style.is_block_scalar()
            && !scalar.text.is_empty()
            && !scalar.text.as_bytes().contains(&b'\n');
        if is_simple {
            self.copy_to(node.start());
            self.out.push_with(|out| quote::push_yaml(out, scalar, *style, false));
            self.cursor = node.end();
            self.guard_against_tabs();
        }
        is_simple
    }

    /// Formats a node's content anew in place of its parsed text.
    pub(super) fn rewrite(&mut self, id: NodeId, role: NodeRole) {
        let tree = self.tree;
        let content = self.content(id);
        let node = tree.node(id);
        // A comment before or within the old value must be written anew too.
        let was_inline = !(node.syntax.is_block_collection() || node.syntax.is_block_scalar() || node.is_blank())
            && tree.parsed_comment(id).is_none_or(|span| {
                span.start >= node.end() || (span.end < node.start() && !node.has(flag::HAS_TRIVIA))
            });
        if tree.is_root(id) && matches!(content, Content::Collection { .. }) && !content.is_inline() {
            self.rewrite_root(id, &content);
        } else if role == NodeRole::Key
            || tree.is_root(id)
            || self.is_in_flow(id)
            || (was_inline && content.is_inline())
        {
            self.rewrite_inline(id, &content, role);
        } else {
            self.rewrite_lines(id, &content);
        }
        if role == NodeRole::Value && !self.is_in_flow(id) {
            self.guard_against_tabs();
        }
    }

    fn anchor(&self, id: NodeId) -> &'t str {
        self.tree.props(id).map_or("", |props| &self.tree.text[props.anchor.clone()])
    }

    fn rewrite_inline(&mut self, id: NodeId, content: &Content, role: NodeRole) {
        let tree = self.tree;
        let node = tree.node(id);
        let start = tree.outer_start(id);
        let is_bare = node.is_blank() && start == node.start();
        if is_bare && self.is_in_flow(id) && role == NodeRole::Value && tree.indicator_end(id).is_none() {
            self.missing_colon(id);
        }
        self.copy_to(start);
        // Only after a key in quotes may a string touch the `:`, and JSON can have a bare `$VAR` for a key.
        let is_quoted = |key| tree.node(key).syntax == Syntax::Double;
        if is_bare
            || (self.out.ends_with(':') && !(self.flow.is_json && tree.previous_sibling(id).is_some_and(is_quoted)))
        {
            self.out.push(" ");
        }
        if !self.anchor(id).is_empty() {
            self.out.push(self.anchor(id));
            self.out.push(" ");
        }
        let is_flow = self.is_in_flow(id);
        let lines =
            (is_flow && !matches!(content, Content::Scalar(..))).then(|| self.json_indent(node.parent)).flatten();
        match (role, content) {
            (NodeRole::Key, Content::Scalar(..)) => self.out.push(&self.key_text(id, is_flow)),
            _ => self.inline(id, content, is_flow, lines.as_ref()),
        }

        // The comment beside a block collection's last value goes with that value.
        self.cursor = if node.syntax.is_block_collection() { tree.line_end(node.end()) } else { node.end() };
        if tree.byte(self.cursor) == b'#' {
            self.out.push(" ");
        }
        self.new_comment(id, Side::After);
    }

    /// Writes the `:` that a flow mapping's lone key, as in `{a}`, needs before it can have a value.
    fn missing_colon(&mut self, value: NodeId) {
        let tree = self.tree;
        let Some(key) = tree.previous_sibling(value) else { return };
        let start = tree.outer_start(key);
        let key = tree.node(key);
        let is_explicit = tree.text[..start].trim_ascii_end().ends_with('?');
        if !is_explicit && start >= self.cursor && tree.text[start..key.end()].contains('\n') {
            self.copy_to(start);
            self.out.push("? ");
        }
        self.copy_to(tree.node(value).start());
        // Right after a lone `?`, a tag or an alias, a `:` would be read as part of that token.
        self.out.push(if key.is_blank() || key.syntax == Syntax::Alias { " :" } else { ":" });
    }

    fn rewrite_root(&mut self, id: NodeId, content: &Content) {
        let tree = self.tree;
        let start = self.tree.outer_start(id);
        let node = tree.node(id);
        self.adopt_style_near(id);
        if tree.starts_line(start) {
            self.copy_to(tree.line_start(start));
        } else if node.is_blank() && start == node.start() {
            self.copy_to(tree.next_line(start));
        } else {
            self.copy_to(tree.text[..start].trim_end_matches([' ', '\t']).len());
            self.out.push(self.newline);
        }
        self.root_content(id, content);
        self.cursor = tree.next_line(node.end());
    }

    fn rewrite_lines(&mut self, id: NodeId, content: &Content) {
        let tree = self.tree;
        let node = tree.node(id);
        let parent = tree.node(node.parent);
        let column = tree.column(parent.start());
        self.adopt_style_near(id);
        match tree.indicator_end(id) {
            Some(indicator_end) => self.copy_to(indicator_end),
            None => {
                self.copy_to(tree.next_line(node.end()));
                self.out.spaces(column);
                self.out.push(":");
            }
        }
        let parsed_comment = tree.parsed_comment(id);
        let gap = parsed_comment.as_ref().map(|span| {
            let before = &tree.text[..span.start];
            &before[before.trim_end_matches([' ', '\t']).len()..]
        });
        // With no `:`, a parsed comment is on the line of the key, and so already written.
        let is_new = tree.trivia.get(&id).is_some_and(|trivia| trivia.beside.is_some());
        let comment = tree.comment(id).filter(|_| is_new || tree.indicator_end(id).is_some());
        let dash_width = (parent.syntax == Syntax::BlockList).then(|| tree.dash_width(node.parent));
        let was_text = node.syntax.is_block_scalar() && matches!(content, Content::Scalar(..));
        let layout = ValueLayout {
            column,
            dash_width,
            anchor: self.anchor(id),
            gap: gap.filter(|gap| !gap.is_empty()).unwrap_or(" "),
            comment,
            text_step: (node.link as usize).checked_sub(column).filter(|&step| was_text && step > 0),
        };
        self.block_value(id, content, &layout);
        let parsed = if node.syntax.is_block_collection() { tree.block_entries(id) } else { Vec::new() };
        // Loose comments are kept, unless they were inside a block collection that is replaced.
        if parsed.is_empty() || !node.has(flag::REPLACED) {
            self.comments_under_key(id, parsed.first().map_or(node.start(), |first| first.lines.start));
            self.gaps(&parsed, 1..parsed.len(), false);
        }
        self.cursor = parsed.last().map_or(tree.next_line(node.end()), |last| last.lines.end);
    }

    /// Writes the comment lines that stood between a value's key or dash and `end`.
    fn comments_under_key(&mut self, id: NodeId, end: usize) {
        let tree = self.tree;
        let between = tree.indicator_end(id).and_then(|start| tree.text.get(start..end)).unwrap_or("");
        for line in between.split_inclusive('\n').skip(1).filter(|line| line.trim_ascii_start().starts_with('#')) {
            self.out.push(line);
        }
    }
}
