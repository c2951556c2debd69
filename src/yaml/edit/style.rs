//! Chooses quotes, and flow or block, so that new text looks like the text around it.

use crate::yaml::node::{Syntax, flag};
use crate::yaml::read::pairs;
use crate::yaml::scalar::quote;
use crate::yaml::{Data, Error, NodeId, ScalarKind, Shape, Style, Tree, Value};

/// The number of neighbours whose style is considered.
const SAMPLE: usize = 8;

impl Tree {
    /// Returns the style for `value` when it replaces the value at `id`.
    pub(super) fn replacement_style(&self, id: NodeId, value: &Value) -> Style {
        let old = if self.is_alias(id) { Style::Plain } else { self.style(id) };
        let Data::Scalar(scalar) = &value.data else {
            return if old == Style::Flow && value.style == Style::Auto && !value.has_trivia() {
                old
            } else {
                value.style
            };
        };
        let gains_lines = || scalar.text.contains('\n') && self.text(id).is_none_or(|text| !text.contains('\n'));
        match old {
            _ if scalar.kind != ScalarKind::String => Style::Plain,
            _ if old.is_block_scalar() => old,
            _ if gains_lines() => Style::Literal,
            Style::Single | Style::Double => old,
            _ => value.style,
        }
    }

    /// Returns the style for `value` as a new child of `collection`.
    pub(super) fn style_in(&self, collection: NodeId, value: &Value) -> Style {
        let is_list = self.shape(collection) == Shape::List;
        let values = self.first_entries(collection).map(|(_, value)| value);
        let neighbours = self.items(collection).chain(values).take(SAMPLE);
        let style = match &value.data {
            _ if value.style != Style::Auto => None,
            Data::Scalar(scalar) if scalar.kind != ScalarKind::String || scalar.text.contains('\n') => None,
            Data::Scalar(_) => {
                self.shared_quotes(neighbours.filter(|&id| self.is_string(id)), if is_list { 1 } else { 2 })
            }
            _ => self.shared_style(neighbours, 1).filter(|&style| style == Style::Flow && !value.has_trivia()),
        };
        style.unwrap_or(value.style)
    }

    pub(super) fn key_style(&self, map: NodeId) -> Style {
        self.shared_quotes(self.first_entries(map).map(|(key, _)| key).take(SAMPLE), 1).unwrap_or_default()
    }

    /// Returns a mapping's first few visible entries. Removed entries stay among the children, so the
    /// search is bounded.
    fn first_entries(&self, map: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let first = pairs(self.children_as(Shape::Map, map)).take(8 * SAMPLE);
        first.filter(|&(key, value)| !self.node(key).has(flag::REMOVED | flag::HIDDEN) && !self.is_merge(key, value))
    }

    /// Returns the style that all of `nodes` have, if there are `at_least` that many.
    fn shared_style(&self, nodes: impl Iterator<Item = NodeId>, at_least: usize) -> Option<Style> {
        // `{}` and `[]` have no block spelling, so they say nothing about the author's style.
        let is_informative =
            |id: &NodeId| self.shape(*id) == Shape::Scalar || self.children(self.resolve(*id)).next().is_some();
        let styles: Vec<Style> = nodes.filter(is_informative).map(|id| self.style(id)).collect();
        styles.first().copied().filter(|first| styles.len() >= at_least && styles.iter().all(|style| style == first))
    }

    /// Returns the quotes that all of `strings` have, unless every one of them needs quotes anyway.
    fn shared_quotes(&self, strings: impl Iterator<Item = NodeId>, at_least: usize) -> Option<Style> {
        let mut strings = strings.peekable();
        strings.peek().filter(|&&first| self.style(first).is_quoted())?;
        let strings: Vec<NodeId> = strings.collect();
        let by_choice = strings.iter().any(|&id| self.text(id).is_some_and(|text| quote::can_be_plain(&text, false)));
        self.shared_style(strings.into_iter(), at_least).filter(|_| by_choice)
    }

    /// Chooses a style for an empty collection that is about to gain `values`. It becomes a block,
    /// except that a list of one-line scalars keeps its brackets.
    pub(super) fn prepare_to_grow<'v>(
        &mut self,
        id: NodeId,
        values: impl IntoIterator<Item = &'v Value>,
    ) -> Result<(), Error> {
        let node = self.node(id);
        let was_empty = match node.syntax {
            _ if node.has(flag::REPLACED) => true,
            Syntax::FlowMap | Syntax::FlowList => self.text[node.start() + 1..node.end() - 1].trim_ascii().is_empty(),
            _ => false,
        };
        if !was_empty || self.children(id).next().is_some() {
            return Ok(());
        }
        let is_short = |value: &Value| !value.has_trivia() && value.text().is_some_and(|text| !text.contains('\n'));
        let (mut empty, style) = match self.shape(id) {
            Shape::List if self.style(id) == Style::Flow && values.into_iter().all(is_short) => {
                (Value::list([]), Style::Flow)
            }
            Shape::List => (Value::list([]), Style::Block),
            _ => (Value::map([]), Style::Block),
        };
        if let Some(tag) = self.custom_tag(id) {
            empty.trivia.get_or_insert_default().tag = Some(tag.into());
        }
        self.replace(id, &empty, style)
    }
}
