//! Writes flow collections and JSON: parsed collections that were rearranged, and new inline values.

use super::Writer;
use super::inserted::{Content, MAX_IMPLICIT_KEY};
use crate::yaml::node::{Syntax, flag};
use crate::yaml::parse::starts_with_marker;
use crate::yaml::scalar::quote;
use crate::yaml::text::{BOM, CollectionEntry};
use crate::yaml::{NodeId, ScalarKind, Tree};

/// The characters that start a comment between entries, in YAML or in JSON.
const COMMENT: [char; 2] = ['#', '/'];

/// The style of the outermost flow collection around the place that is being written.
#[derive(Clone, Copy, Default)]
pub(super) struct FlowStyle {
    pub is_json: bool,
    /// Whether the whole document is JSON, so that nothing may be written that only YAML can spell.
    is_strict: bool,
    /// Whether the collection is JSON with no space after `:` and `,`.
    is_tight: bool,
}

impl FlowStyle {
    pub fn of(tree: &Tree, collection: NodeId) -> Self {
        let is_json = tree.is_json(collection);
        let nodes = &tree.nodes[collection.index()..tree.node(collection).after(collection.index())];
        let separated = nodes.iter().find(|node| matches!(tree.byte(node.end()), b':' | b','));
        Self {
            is_json,
            is_strict: is_json && tree.is_root(collection),
            is_tight: is_json && separated.is_some_and(|node| !tree.byte(node.end() + 1).is_ascii_whitespace()),
        }
    }

    fn space(self) -> &'static str {
        if self.is_tight { "" } else { " " }
    }
}

impl Tree {
    /// Returns the value of a pair that is written with no braces, as in `[a: b]`, or any other node
    /// unchanged.
    fn last_in_braceless(&self, id: NodeId) -> NodeId {
        let is_braceless = self.node(id).syntax == Syntax::FlowPair && !self.node(id).has(flag::EDITED);
        is_braceless.then(|| self.parsed_children(id).last()).flatten().unwrap_or(id)
    }
}

/// The layout of JSON that has one entry on each line.
pub(super) struct JsonIndent {
    /// The indentation of the line that the value starts on.
    indentation: String,
    /// The indentation that each level adds.
    step: String,
}

/// The text between two entries of a flow collection, without the comma.
#[derive(Default)]
struct Gap {
    /// The comment on the line of the previous entry, with the spaces before it.
    comment: String,
    /// The rest of the gap, which leads up to the next entry.
    lead: String,
    has_comma: bool,
}

impl Gap {
    fn read(text: &str) -> Self {
        let mut gap = Self::default();
        let mut rest = String::new();
        for line in text.split_inclusive('\n') {
            let (code, comment) = line.split_at(line.find(COMMENT).unwrap_or(line.len()));
            gap.has_comma |= code.contains(',');
            rest.extend([code.split_once(',').map_or(code, |(_, after)| after), comment]);
        }
        let first_line = rest.find(['\r', '\n']).unwrap_or(0);
        gap.lead = rest.split_off(first_line);
        gap.comment = if rest.contains(COMMENT) { rest } else { String::new() };
        gap
    }

    /// Returns the `lead` without its comments and blank lines.
    fn spacing(&self) -> &str {
        self.lead.rfind('\n').map_or(&self.lead, |at| &self.lead[at - usize::from(self.lead[..at].ends_with('\r'))..])
    }
}

/// Returns whether an unquoted value would be read as a document marker or a byte order mark at the
/// start of a line.
fn needs_indentation(text: &str) -> bool {
    text.starts_with(BOM) || starts_with_marker(text.as_bytes())
}

impl Writer<'_, '_> {
    /// Writes a value in flow style: on one line, or with one entry on each line if `lines` is given.
    pub(super) fn inline(&mut self, id: NodeId, content: &Content, in_flow: bool, lines: Option<&JsonIndent>) {
        let style = self.flow;
        if let Some(tag) = self.tree.tag(id).filter(|_| !style.is_strict) {
            self.out.push(tag);
            self.out.push(" ");
        }
        let (entries, map) = match content {
            Content::Scalar(scalar, _)
                if style.is_strict || (style.is_json && in_flow && scalar.kind == ScalarKind::String) =>
            {
                return self.out.push_with(|out| quote::push_json(out, scalar));
            }
            Content::Scalar(scalar, style) => {
                return self.out.push_with(|out| quote::push_yaml(out, scalar, *style, in_flow));
            }
            Content::Collection { entries, map, .. } => (entries, *map),
        };
        let inner = lines.map(|lines| JsonIndent {
            indentation: format!("{}{}", lines.indentation, lines.step),
            step: lines.step.clone(),
        });
        self.out.push(if map { "{" } else { "[" });
        for (index, &entry) in entries.iter().enumerate() {
            if index > 0 {
                self.out.push(",");
            }
            match &inner {
                Some(inner) => self.break_line(&inner.indentation),
                None => self.out.push(if index > 0 { style.space() } else { "" }),
            }
            self.inserted_flow_entry(entry, inner.as_ref());
        }
        if let Some(lines) = lines.filter(|_| !entries.is_empty()) {
            self.break_line(&lines.indentation);
        }
        self.out.push(if map { "}" } else { "]" });
    }

    fn break_line(&mut self, indentation: &str) {
        self.out.push(self.newline);
        self.out.push(indentation);
    }

    pub(super) fn key_text(&self, key: NodeId, in_flow: bool) -> String {
        let mut text = String::new();
        match self.tree.scalar(key) {
            Some(key) if self.flow.is_json || (key.kind == ScalarKind::Null && key.text.is_empty()) => {
                quote::push_json_string(&mut text, &key.text);
            }
            Some(scalar) => quote::push_yaml(&mut text, &scalar, self.tree.style(key), in_flow),
            None => {}
        }
        text
    }

    fn inserted_flow_entry(&mut self, entry: CollectionEntry, lines: Option<&JsonIndent>) {
        if let Some(key) = entry.key {
            let text = self.key_text(key, true);
            if text.len() > MAX_IMPLICIT_KEY && !self.flow.is_strict {
                self.out.push("? ");
            }
            self.out.push(&text);
            self.out.push(":");
            self.out.push(self.flow.space());
        }
        self.inline(entry.value, &self.content(entry.value), true, lines);
    }

    /// Returns the layout for new values in a parsed collection, if it is JSON with each entry on its
    /// own line.
    pub(super) fn json_indent(&mut self, collection: NodeId) -> Option<JsonIndent> {
        let tree = self.tree;
        let start = tree.node(collection).start();
        let first = tree.skip_trivia(start + 1);
        if !self.flow.is_json || !tree.starts_line(first) {
            return None;
        }
        self.adopt_style_near(collection);
        let indentation = tree.indentation(first);
        let step = indentation.strip_prefix(tree.indentation(start)).unwrap_or("  ");
        Some(JsonIndent { indentation: indentation.into(), step: step.into() })
    }

    pub(super) fn rearranged_flow(&mut self, id: NodeId) {
        let tree = self.tree;
        let node = tree.node(id);
        let parsed = tree.parsed_entries(id).collect::<Vec<_>>();
        let is_braceless = node.syntax == Syntax::FlowPair;
        let inside = if is_braceless { node.span() } else { node.start() + 1..node.end() - 1 };
        // `spans` has the gap before each parsed entry, and then the gap before the closing bracket.
        let mut spans = Vec::with_capacity(parsed.len() + 1);
        let mut from = inside.start;
        for entry in &parsed {
            let next = tree.skip_trivia(from);
            spans.push(from..if spans.is_empty() { next } else { tree.skip_trivia(next + 1) });
            from = tree.node(entry.value).end();
        }
        spans.push(from..inside.end);
        let gap = |index: usize| Gap::read(&tree.text[spans[index].clone()]);
        let opening = gap(0);
        let closing = gap(parsed.len());
        // In an empty collection, the only line break leads to the closing bracket, so an entry is
        // indented further.
        let step = if parsed.is_empty() && opening.lead.contains('\n') { "  " } else { "" };
        let first = [opening.spacing(), step].concat();
        let usual = match parsed.len() {
            2.. => gap(parsed.len() - 1).spacing().to_string(),
            _ if first.contains('\n') => first.clone(),
            _ => self.flow.space().to_string(),
        };
        let lines = if is_braceless { None } else { self.json_indent(id) };
        let entries = self.entries(id);
        // To go-yaml, a `,` or `}` right after the `:` or the tag of an empty value is part of it.
        let needs_space = |index: Option<usize>| {
            let value = index.map(|index| tree.last_in_braceless(parsed[index].value));
            let value = value.filter(|&value| tree.is_blank(value));
            value.is_some_and(|value| tree.props(value).is_some() || tree.indicator_end(value).is_some())
        };
        let comma_after = |index| if needs_space(index) { " ," } else { "," };

        self.copy_to(node.start());
        self.out.push(if node.syntax.is_map() { "{" } else { "[" });
        let mut comment = opening.comment.clone();
        let mut previous = None;
        for (position, &entry) in entries.iter().enumerate() {
            let index = parsed.binary_search_by_key(&entry.value, |entry| entry.value).ok();
            let follows = index
                .filter(|&index| if position == 0 { index == 0 } else { previous.map(|at| at + 1) == Some(index) });
            if let Some(index) = follows {
                self.cursor = spans[index].start;
            } else {
                let own = index
                    .map(gap)
                    .filter(|own| own.lead.contains(COMMENT) || (position > 0 && own.lead.contains('\n')));
                // If the first entries of a line were removed, the next entry starts that line.
                let skipped = previous.filter(|&at| index > Some(at)).map(|at| gap(at + 1));
                let line_break = skipped.as_ref().map(Gap::spacing).filter(|spacing| spacing.contains('\n'));
                let fallback = if position == 0 { &first } else { line_break.unwrap_or(&usual) };
                if position > 0 {
                    self.out.push(comma_after(previous));
                }
                self.flow_gap(id, &comment, own.as_ref().map_or(fallback, |own| &own.lead));
                self.cursor = index.map_or(self.cursor, |index| spans[index].end);
                if index.is_some() && self.out.ends_with('\n') && needs_indentation(&tree.text[self.cursor..]) {
                    self.out.push(" ");
                }
            }
            match index {
                Some(index) => {
                    self.entry(entry);
                    self.copy_to(spans[index + 1].start);
                }
                None => self.inserted_flow_entry(entry, lines.as_ref()),
            }
            comment = index.map(|index| gap(index + 1).comment).unwrap_or_default();
            previous = index;
        }
        if previous.map(|at| at + 1) == Some(parsed.len()) {
            self.copy_to(inside.end);
        } else if !entries.is_empty() || !comment.is_empty() || closing.lead.contains(COMMENT) {
            let is_tight = !closing.has_comma && comment.is_empty() && closing.lead.is_empty();
            let must_be_closed = !is_tight && self.out.ends_in_indicator() && !needs_space(previous);
            let has_comma = (closing.has_comma || must_be_closed) && !entries.is_empty();
            if has_comma {
                self.out.push(comma_after(previous));
            }
            if is_tight && needs_space(previous) {
                self.out.push(" ");
            }
            self.flow_gap(id, &comment, &closing.lead);
        }
        self.out.push(if node.syntax.is_map() { "}" } else { "]" });
        self.cursor = node.end();
    }

    fn flow_gap(&mut self, collection: NodeId, comment: &str, lead: &str) {
        if !comment.is_empty() {
            if comment.starts_with(COMMENT) {
                self.out.push(" ");
            }
            self.out.push(comment);
            if !lead.contains('\n') {
                self.adopt_style_near(collection);
                self.break_line(self.tree.indentation(self.tree.node(collection).start()));
                return self.out.push("    ");
            }
        }
        self.out.push(lead);
    }
}
