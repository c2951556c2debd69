//! Parses flow collections: those in brackets and braces, which includes JSON.

use super::cursor::{is_flow_indicator, is_space};
use super::props::TWO_PROPS;
use super::scalar::ScalarContext;
use super::{Parser, Result, error_at};
use crate::yaml::NodeId;
use crate::yaml::node::{Props, Syntax, flag};

impl Parser<'_> {
    pub(super) fn flow_collection(&mut self, parent: NodeId, props: &Props) -> Result<()> {
        let start = self.cursor.pos;
        let (syntax, closer) =
            if self.cursor.peek() == b'[' { (Syntax::FlowList, ']') } else { (Syntax::FlowMap, '}') };
        let collection = self.open(syntax, parent, props)?;
        self.cursor.pos += 1;
        let mut wants_comma = false;
        loop {
            self.check_node_limit()?;
            self.cursor.skip_trivia();
            if self.cursor.ends_document() {
                return error_at(start, format!("this bracket is never closed; add its `{closer}`"));
            }
            match (self.cursor.peek(), wants_comma) {
                (byte, _) if byte == closer as u8 => break,
                (b',', true) => self.cursor.pos += 1,
                (_, true) => return error_at(self.cursor.pos, format!("expected `,` or `{closer}` here")),
                (b',' | b']' | b'}', false) => {
                    return error_at(self.cursor.pos, format!("expected a value or `{closer}` here"));
                }
                _ if syntax == Syntax::FlowMap => self.flow_pair(collection)?,
                _ => self.flow_item(collection)?,
            }
            wants_comma = !wants_comma;
        }
        self.cursor.pos += 1;
        self.last_end = self.cursor.pos;
        self.close(collection);
        if let [b'{', b'{', .., b'}', b'}'] = self.cursor.text.as_bytes()[start..self.cursor.pos] {
            self.nodes[collection.index()].flags |= flag::ACTION;
            self.needs_edit_checks = true;
        }
        Ok(())
    }

    /// Parses an item of a flow list. An item that proves to be a key, as in `[a: b]`, is parsed again
    /// as a mapping.
    fn flow_item(&mut self, list: NodeId) -> Result<()> {
        let entry = self.checkpoint();
        if !self.sees_in_flow(b'?') && !self.pair_starts.contains(&entry.cursor.pos) {
            self.flow_node(list, ScalarContext::FlowValue)?;
            self.cursor.skip_blanks();
            if self.cursor.peek() != b':' || self.cursor.line_start != entry.cursor.line_start {
                return Ok(());
            }
            self.backtrack(&entry);
            self.pair_starts.insert(entry.cursor.pos);
        }
        let pair = self.open(Syntax::FlowPair, list, &Props::default())?;
        self.flow_pair(pair)?;
        self.close(pair);
        Ok(())
    }

    fn flow_pair(&mut self, map: NodeId) -> Result<()> {
        let is_explicit = self.sees_in_flow(b'?');
        self.cursor.pos += usize::from(is_explicit);
        self.flow_node(map, ScalarContext::FlowKey)?;
        self.note_merge_key(map)?;
        self.cursor.skip_trivia();
        if self.cursor.peek() != b':' {
            self.blank(map, self.last_end, &Props::default());
            return Ok(());
        }
        let has_key = !self.nodes.last().is_some_and(|key| key.is_blank());
        if self.cursor.pos == self.cursor.line_start && has_key && !is_explicit && self.is_within_block(map) {
            return error_at(self.cursor.pos, "a key must be on one line with its `:`");
        }
        self.cursor.pos += 1;
        self.flow_node(map, ScalarContext::FlowValue)
    }

    #[cold]
    fn is_within_block(&self, mut id: NodeId) -> bool {
        while self.nodes[id.index()].syntax.is_flow_collection() {
            id = self.nodes[id.index()].parent;
        }
        self.nodes[id.index()].syntax != Syntax::Stream
    }

    fn flow_node(&mut self, parent: NodeId, context: ScalarContext) -> Result<()> {
        let start = self.cursor.pos;
        let mut props = Props::default();
        self.cursor.skip_trivia();
        while matches!(self.cursor.peek(), b'&' | b'!') {
            let more = self.properties(true)?;
            props = props.join(&more).map_or_else(|| error_at(more.start(), TWO_PROPS), Ok)?;
            self.cursor.skip_trivia();
        }
        if matches!(self.cursor.peek(), b',' | b']' | b'}') || self.sees_in_flow(b':') || self.cursor.ends_document() {
            self.blank(parent, start, &props);
            return Ok(());
        }
        self.inline_node(parent, &props, context)
    }

    fn sees_in_flow(&self, indicator: u8) -> bool {
        let next = self.cursor.byte(self.cursor.pos + 1);
        self.cursor.peek() == indicator && (is_space(next) || is_flow_indicator(next))
    }
}
