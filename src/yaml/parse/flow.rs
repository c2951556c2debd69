//! Parses flow collections: those in brackets and braces, which includes JSON.

use super::cursor::{is_flow_indicator, is_space};
use super::props::TWO_PROPS;
use super::scalar::Context;
use super::{Parser, Result, fault};
use crate::yaml::NodeId;
use crate::yaml::node::{Props, Syntax, flag};

impl Parser<'_> {
    pub(super) fn flow_collection(&mut self, parent: NodeId, props: &Props) -> Result<()> {
        let start = self.at.pos;
        let (syntax, closer) = if self.at.peek() == b'[' { (Syntax::FlowList, ']') } else { (Syntax::FlowMap, '}') };
        let collection = self.open(syntax, parent, props)?;
        self.at.pos += 1;
        let mut wants_comma = false;
        loop {
            self.check_room()?;
            self.at.skip_trivia();
            if self.at.ends_document() {
                return fault(start, format!("this bracket is never closed; add its `{closer}`"));
            }
            match (self.at.peek(), wants_comma) {
                (byte, _) if byte == closer as u8 => break,
                (b',', true) => self.at.pos += 1,
                (_, true) => return fault(self.at.pos, format!("expected `,` or `{closer}` here")),
                (b',' | b']' | b'}', false) => {
                    return fault(self.at.pos, format!("expected a value or `{closer}` here"));
                }
                _ if syntax == Syntax::FlowMap => self.flow_pair(collection)?,
                _ => self.flow_item(collection)?,
            }
            wants_comma = !wants_comma;
        }
        self.at.pos += 1;
        self.last_end = self.at.pos;
        self.close(collection);
        if let [b'{', b'{', .., b'}', b'}'] = self.at.text.as_bytes()[start..self.at.pos] {
            self.nodes[collection.index()].flags |= flag::ACTION;
            self.has_pitfalls = true;
        }
        Ok(())
    }

    /// Parses an item of a flow list. An item that proves to be a key, as in `[a: b]`, is parsed again
    /// as a mapping.
    fn flow_item(&mut self, list: NodeId) -> Result<()> {
        let entry = self.checkpoint();
        if !self.sees_in_flow(b'?') && !self.pair_starts.contains(&entry.at.pos) {
            self.flow_node(list, Context::FlowValue)?;
            self.at.skip_blanks();
            if self.at.peek() != b':' || self.at.line_start != entry.at.line_start {
                return Ok(());
            }
            self.go_back(&entry);
            self.pair_starts.insert(entry.at.pos);
        }
        let pair = self.open(Syntax::FlowPair, list, &Props::default())?;
        self.flow_pair(pair)?;
        self.close(pair);
        Ok(())
    }

    fn flow_pair(&mut self, map: NodeId) -> Result<()> {
        let is_explicit = self.sees_in_flow(b'?');
        self.at.pos += usize::from(is_explicit);
        self.flow_node(map, Context::FlowKey)?;
        self.note_merge_key(map)?;
        self.at.skip_trivia();
        if self.at.peek() != b':' {
            self.blank(map, self.last_end, &Props::default());
            return Ok(());
        }
        let has_key = !self.nodes.last().is_some_and(|key| key.is_blank());
        if self.at.pos == self.at.line_start && has_key && !is_explicit && self.is_within_block(map) {
            return fault(self.at.pos, "a key must be on one line with its `:`");
        }
        self.at.pos += 1;
        self.flow_node(map, Context::FlowValue)
    }

    #[cold]
    fn is_within_block(&self, mut id: NodeId) -> bool {
        while self.nodes[id.index()].syntax.is_flow_collection() {
            id = self.nodes[id.index()].parent;
        }
        self.nodes[id.index()].syntax != Syntax::Stream
    }

    fn flow_node(&mut self, parent: NodeId, context: Context) -> Result<()> {
        let start = self.at.pos;
        let mut props = Props::default();
        self.at.skip_trivia();
        while matches!(self.at.peek(), b'&' | b'!') {
            let more = self.properties(true)?;
            props = props.join(&more).map_or_else(|| fault(more.start(), TWO_PROPS), Ok)?;
            self.at.skip_trivia();
        }
        if matches!(self.at.peek(), b',' | b']' | b'}') || self.sees_in_flow(b':') || self.at.ends_document() {
            self.blank(parent, start, &props);
            return Ok(());
        }
        self.inline_node(parent, &props, context)
    }

    fn sees_in_flow(&self, indicator: u8) -> bool {
        let next = self.at.byte(self.at.pos + 1);
        self.at.peek() == indicator && (is_space(next) || is_flow_indicator(next))
    }
}
