//! Parses aliases, and a node's properties: its anchor and its tag.

use super::cursor::{is_flow_indicator, is_space};
use super::{Parser, Result, error_at};
use crate::yaml::NodeId;
use crate::yaml::node::{Node, Props, Syntax};

pub(super) const TWO_PROPS: &str = "a value can have one anchor and one tag, and an alias neither";

impl<'t> Parser<'t> {
    /// Parses the anchor and the tag that stand next on this line, if any do.
    #[inline]
    pub(super) fn properties(&mut self, in_flow: bool) -> Result<Props> {
        let mut props = Props::default();
        while matches!(self.cursor.peek(), b'&' | b'!') {
            self.property(&mut props, in_flow)?;
        }
        Ok(props)
    }

    #[cold]
    fn property(&mut self, props: &mut Props, in_flow: bool) -> Result<()> {
        let start = self.cursor.pos;
        self.count_property()?;
        let place = if self.cursor.peek() == b'&' {
            if self.cursor.word(is_flow_indicator) == "&" {
                return error_at(start, "an anchor needs a name; quote the text if it is a string");
            }
            &mut props.anchor
        } else {
            self.tag()?;
            &mut props.tag
        };
        if place.start != place.end {
            return error_at(start, TWO_PROPS);
        }
        *place = start..self.cursor.pos;
        let next = self.cursor.peek();
        if !(is_space(next) || (in_flow && matches!(next, b',' | b']' | b'}'))) {
            return error_at(self.cursor.pos, "an anchor or a tag needs a space after it");
        }
        self.cursor.skip_blanks();
        Ok(())
    }

    fn tag(&mut self) -> Result<()> {
        let start = self.cursor.pos;
        if self.cursor.rest().starts_with(b"!<") {
            self.cursor.word(|byte| byte == b'>');
            if self.cursor.peek() != b'>' {
                return error_at(start, "this tag is never closed; add its `>`");
            }
            self.cursor.pos += 1;
            return Ok(());
        }
        let tag = self.cursor.word(is_flow_indicator);
        match tag[1..].find('!').map(|at| &tag[..at + 2]) {
            Some(handle) if handle != "!!" && !self.tag_handles.contains(handle) => {
                error_at(start, "no %TAG directive declares this tag's handle; quote the text if it is a string")
            }
            _ => Ok(()),
        }
    }

    #[cold]
    pub(super) fn record_props(&mut self, id: NodeId, start: u32, props: &Props) {
        self.props.insert(start, props.clone());
        if !props.anchor.is_empty() {
            let name: &'t str = &self.cursor.text[props.anchor.start + 1..props.anchor.end];
            self.shadowed.push((name, self.anchors.insert(name, id)));
        }
    }

    pub(super) fn alias(&mut self, parent: NodeId, props: &Props) -> Result<()> {
        let start = self.cursor.pos;
        if !props.is_empty() {
            return error_at(start, TWO_PROPS);
        }
        let mut name = &self.cursor.word(is_flow_indicator)[1..];
        // go-yaml reads `*name: value` as an alias that is a key.
        if let Some(shorter) = name.strip_suffix(':').filter(|_| !self.anchors.contains_key(name)) {
            name = shorter;
            self.cursor.pos -= 1;
        }
        let Some(&target) = self.anchors.get(name) else {
            return error_at(start, "no anchor above has this alias's name; quote the text if it is a string");
        };
        let anchored = &self.nodes[target.index()];
        if anchored.syntax.has_children() && anchored.link == 0 {
            return error_at(start, "this alias stands inside the value that it refers to");
        }
        let node = Node { link: target.0, ..Node::new(Syntax::Alias, start..self.cursor.pos, parent) };
        let id = self.push(node, props);
        self.aliases.push(id);
        Ok(())
    }
}
