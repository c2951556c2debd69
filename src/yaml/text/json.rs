//! Tells JSON from YAML's flow style, so that edits can keep JSON valid.

use crate::yaml::node::{Node, Syntax, flag};
use crate::yaml::scalar::{is_json_literal, quote};
use crate::yaml::{NodeId, Style, Tree};

impl Tree {
    /// Returns whether a document is JSON, and so is written as JSON.
    pub fn is_json_document(&self, root: NodeId) -> bool {
        self.style(root) == Style::Flow && self.is_json(root)
    }

    /// Returns whether a parsed flow collection is JSON. A collection inside YAML counts only if it has
    /// double quotes that YAML would not need.
    pub(in crate::yaml) fn is_json(&self, collection: NodeId) -> bool {
        let nodes = &self.nodes[collection.index()..self.node(collection).after(collection.index())];
        let all_json = nodes.iter().all(|node| match node.syntax {
            Syntax::Double | Syntax::FlowMap | Syntax::FlowList => true,
            Syntax::Plain => is_json_literal(&self.text[node.span()]) && self.byte(node.end()) != b':',
            _ => false,
        });
        let is_own_choice = |node: &Node| {
            node.syntax == Syntax::Double
                && (self.byte(node.end()) == b':'
                    || quote::can_be_plain(&self.text[node.start() + 1..node.end() - 1], true))
        };
        if self.is_root(collection) {
            return all_json
                || self.is_top_of_json_with_comments(collection)
                || self.is_json_with_placeholders(collection);
        }
        all_json && nodes.iter().any(is_own_choice)
    }

    /// Returns whether a document is JSON once another program has filled in its `$VAR` or `{{ ... }}`.
    /// Where keys in double quotes show that JSON is meant, any unquoted value is taken for such a
    /// placeholder.
    fn is_json_with_placeholders(&self, root: NodeId) -> bool {
        let mut at = root.index();
        let end = self.node(root).after(root.index());
        let mut has_keys = false;
        let mut has_words = false;
        let mut has_placeholders = false;
        while at < end {
            let node = &self.nodes[at];
            let text = &self.text[node.span()];
            let is_key = self.byte(self.skip_blanks(node.end())) == b':';
            match node.syntax {
                _ if node.has(flag::PROPS) => return false,
                _ if node.has(flag::ACTION) || text.starts_with('$') => has_placeholders = true,
                Syntax::Double => has_keys |= is_key,
                Syntax::Plain if !is_key => has_words |= !node.is_blank() && !is_json_literal(text),
                Syntax::FlowMap | Syntax::FlowList => {}
                _ => return false,
            }
            at = if node.has(flag::ACTION) { node.after(at) } else { at + 1 };
        }
        has_keys || (has_placeholders && !has_words)
    }
}
