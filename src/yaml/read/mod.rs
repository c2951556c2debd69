//! Reading a tree with its edits applied. Every method here looks through aliases.

mod ancestors;
mod children;
mod list_index;
mod merge_keys;
mod prefetch;
mod word_filter;

use std::borrow::Cow;
use std::collections::vec_deque;

use smol_str::SmolStr;

use super::node::{Node, Syntax, flag};
use super::overlay::Edit;
use super::scalar::{decode, is_null_text};
use super::{Data, NodeId, Scalar, ScalarKind, Style, Tree, Value};

pub use children::{Indexes, MapEntry, SCAN_LIMIT, pairs};
pub use prefetch::PrefetchProgress;
pub use word_filter::WordFilter;

/// The three kinds of YAML value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    List,
    Map,
}

impl Shape {
    /// Returns the shape's name with its article, for messages.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Scalar => "a scalar",
            Self::List => "a list",
            Self::Map => "a mapping",
        }
    }
}

/// An iterator over the children of a collection.
pub enum Children<'t> {
    Parsed { nodes: ParsedNodes<'t>, next: usize, end: usize },
    Edited(vec_deque::Iter<'t, NodeId>),
}

pub struct ParsedNodes<'t>(&'t [Node]);

impl Iterator for Children<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        match self {
            Self::Parsed { nodes, next, end } => (*next < *end).then(|| {
                let id = NodeId::at(*next);
                *next = nodes.0[*next].after(*next);
                id
            }),
            Self::Edited(children) => children.next().copied(),
        }
    }
}

impl Tree {
    /// Returns the node that an alias stands for, or any other node unchanged.
    #[inline]
    pub fn resolve(&self, id: NodeId) -> NodeId {
        if self.is_alias(id) { NodeId(self.node(id).link) } else { id }
    }

    #[inline]
    pub fn is_alias(&self, id: NodeId) -> bool {
        let node = self.node(id);
        node.syntax == Syntax::Alias && !node.has(flag::REPLACED)
    }

    /// Returns whether nothing is written for the value, as in `key:` or an empty document.
    pub fn is_blank(&self, id: NodeId) -> bool {
        let node = self.node(id);
        node.is_blank() && !node.has(flag::REPLACED) && !(node.has(flag::PROPS) && self.is_root(id))
    }

    #[inline(always)]
    pub fn shape(&self, id: NodeId) -> Shape {
        let node = self.node(id);
        match node.syntax {
            syntax if syntax == Syntax::Alias || node.has(flag::REPLACED) => self.indirect_shape(id),
            syntax if syntax.is_map() => Shape::Map,
            syntax if syntax.has_children() => Shape::List,
            _ => Shape::Scalar,
        }
    }

    /// Returns the shape of an alias or a replaced node, which the node's own syntax does not give.
    #[inline(never)]
    fn indirect_shape(&self, id: NodeId) -> Shape {
        match self.edit(id) {
            Some(Edit::Scalar(..)) => Shape::Scalar,
            Some(Edit::Collection { map: true, .. }) => Shape::Map,
            Some(Edit::Collection { .. }) => Shape::List,
            None => self.shape(self.resolve(id)),
        }
    }

    pub fn style(&self, id: NodeId) -> Style {
        let id = self.resolve(id);
        match (self.edit(id), self.node(id).syntax) {
            (Some(Edit::Scalar(_, style)), _) => *style,
            (Some(Edit::Collection { flow: true, .. }), _) => Style::Flow,
            (Some(Edit::Collection { .. }), _) => Style::Block,
            (None, Syntax::Plain) => Style::Plain,
            (None, Syntax::Single) => Style::Single,
            (None, Syntax::Double) => Style::Double,
            (None, Syntax::Literal) => Style::Literal,
            (None, Syntax::Folded) => Style::Folded,
            (None, syntax) if syntax.is_flow_collection() => Style::Flow,
            (None, _) => Style::Block,
        }
    }

    /// Returns the name of the node's type with its article, for messages.
    pub fn describe(&self, id: NodeId) -> &'static str {
        self.kind(id).map_or(self.shape(id).describe(), ScalarKind::describe)
    }

    /// Returns a scalar's text, whatever its type: `0644` reads as "0644". A collection has none.
    #[inline]
    pub fn text(&self, id: NodeId) -> Option<Cow<'_, str>> {
        self.bare_text(id).map(Cow::Borrowed).or_else(|| self.decoded_text(id))
    }

    /// Returns the text of an unquoted scalar that has one line and no edit, and so needs no decoding.
    #[inline(always)]
    fn bare_text(&self, id: NodeId) -> Option<&str> {
        let node = self.node(id);
        let is_bare = node.syntax == Syntax::Plain && !node.has(flag::DIRTY | flag::ENCODED | flag::EDITED);
        if is_bare { self.text.get(node.span()) } else { None }
    }

    /// Returns a scalar's text, or `None` for null and for a collection.
    #[inline(always)]
    pub fn text_unless_null(&self, id: NodeId) -> Option<Cow<'_, str>> {
        match self.bare_text(id) {
            Some(text) if !is_null_text(text.as_bytes()) => Some(text.into()),
            _ => self.decoded_unless_null(id),
        }
    }

    #[inline(never)]
    fn decoded_unless_null(&self, id: NodeId) -> Option<Cow<'_, str>> {
        self.decoded_text(id).filter(|text| !(is_null_text(text.as_bytes()) && self.is_null(id)))
    }

    #[inline(never)]
    fn decoded_text(&self, id: NodeId) -> Option<Cow<'_, str>> {
        let id = self.resolve(id);
        if let Some(source) = self.edited_embedding(id) {
            return Some(Cow::Owned(self.write(source)));
        }
        let node = self.node(id);
        let spelling = &self.text[node.span()];
        match (self.edit(id), node.syntax) {
            (Some(Edit::Scalar(scalar, _)), _) => Some(Cow::Borrowed(&scalar.text)),
            (Some(Edit::Collection { .. }), _) => None,
            (None, syntax) if syntax.has_children() => None,
            _ if node.has(flag::ENCODED) => {
                let mut text = String::with_capacity(spelling.len());
                decode::decode(spelling, node, &mut text);
                Some(Cow::Owned(text))
            }
            (None, Syntax::Single | Syntax::Double) => Some(Cow::Borrowed(&spelling[1..spelling.len() - 1])),
            _ => Some(Cow::Borrowed(spelling)),
        }
    }

    /// Returns a scalar's type, or `None` for a collection.
    pub fn kind(&self, id: NodeId) -> Option<ScalarKind> {
        let id = self.resolve(id);
        match self.edit(id) {
            Some(Edit::Scalar(scalar, _)) => return Some(scalar.kind),
            _ if self.shape(id) != Shape::Scalar => return None,
            _ => {}
        }
        let is_resolved = match self.parsed_tag(id) {
            Some(tag) => matches!(core_tag(tag), Some("null" | "bool" | "int" | "float")),
            None => self.node(id).syntax == Syntax::Plain,
        };
        Some(if is_resolved { ScalarKind::of_plain(&self.text(id)?) } else { ScalarKind::String })
    }

    /// Returns whether a tag, such as `!Ref` or `!!str`, makes a scalar a string whatever its text. The
    /// tag survives only if another string replaces the scalar.
    pub fn is_string_by_tag(&self, id: NodeId) -> bool {
        self.tag(id).is_some() && self.is_string(id)
    }

    /// Returns the tag that is written before a node.
    pub(super) fn tag(&self, id: NodeId) -> Option<&str> {
        if self.node(id).has(flag::REPLACED) { self.trivia.get(&id)?.tag.as_deref() } else { self.parsed_tag(id) }
    }

    pub(super) fn parsed_tag(&self, id: NodeId) -> Option<&str> {
        self.props(id).filter(|props| !props.tag.is_empty()).map(|props| &self.text[props.tag.clone()])
    }

    /// Returns the node's tag if it says more than the value's type does, as `!Ref` and `!!binary` do.
    pub fn custom_tag(&self, id: NodeId) -> Option<&str> {
        let is_core = |tag| matches!(core_tag(tag), Some("str" | "null" | "bool" | "int" | "float" | "map" | "seq"));
        self.tag(id).filter(|&tag| tag != "!" && !is_core(tag))
    }

    pub fn scalar(&self, id: NodeId) -> Option<Scalar> {
        Some(Scalar { kind: self.kind(id)?, text: SmolStr::new(self.text(id)?) })
    }

    #[inline]
    pub fn is_null(&self, id: NodeId) -> bool {
        let node = self.node(id);
        if node.syntax != Syntax::Alias && !node.has(flag::REPLACED | flag::PROPS) {
            return node.syntax == Syntax::Plain && is_null_text(&self.text.as_bytes()[node.span()]);
        }
        self.kind(id) == Some(ScalarKind::Null)
    }

    pub fn is_string(&self, id: NodeId) -> bool {
        self.kind(id) == Some(ScalarKind::String)
    }

    /// Returns the children as they were parsed, ignoring edits.
    #[inline]
    pub(super) fn parsed_children(&self, id: NodeId) -> Children<'_> {
        let end = self.node(id).after(id.index());
        Children::Parsed { nodes: ParsedNodes(&self.nodes), next: id.index() + 1, end }
    }

    #[inline]
    pub(super) fn children(&self, id: NodeId) -> Children<'_> {
        match self.edit(id) {
            Some(Edit::Collection { children, .. }) => Children::Edited(children.iter()),
            Some(Edit::Scalar(..)) => Children::Edited(vec_deque::Iter::default()),
            None => self.parsed_children(id),
        }
    }

    /// Returns a list's items. Any other node has none.
    #[inline]
    pub fn items(&self, list: NodeId) -> Children<'_> {
        self.children_as(Shape::List, list)
    }

    /// Returns the node's children if it has that shape, and otherwise none.
    #[inline]
    pub(super) fn children_as(&self, shape: Shape, id: NodeId) -> Children<'_> {
        if self.shape(id) == shape {
            self.children(self.resolve(id))
        } else {
            Children::Edited(vec_deque::Iter::default())
        }
    }

    /// Returns whether writing `value` at `id` would change nothing, not even a number's spelling.
    pub fn has_value(&self, id: NodeId, value: &Value) -> bool {
        match &value.data {
            Data::Scalar(scalar) => {
                (scalar.kind == ScalarKind::Null || self.text(id).is_some_and(|text| *text == *scalar.text))
                    && self.kind(id) == Some(scalar.kind)
            }
            Data::List(items) => {
                self.shape(id) == Shape::List
                    && self.len(id) == items.len()
                    && self.items(id).zip(items).all(|(id, item)| self.has_value(id, item))
            }
            Data::Map(entries) => {
                self.shape(id) == Shape::Map
                    && self.entries(id).count() == entries.len()
                    && value.entries().all(|(key, value)| self.get(id, key).is_some_and(|id| self.has_value(id, value)))
            }
        }
    }
}

/// Returns the name in one of YAML's own tags: `str` for `!!str`.
pub(super) fn core_tag(tag: &str) -> Option<&str> {
    tag.strip_prefix("!!").or_else(|| tag.strip_prefix("!<tag:yaml.org,2002:")?.strip_suffix('>'))
}
