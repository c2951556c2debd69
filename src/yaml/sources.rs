//! Adds texts to a tree: parses them, registers their aliases, and words their syntax errors.

use super::json_comments;
use super::limits::{MAX_MERGED, MAX_NODES, MAX_TEXT, extra_capacity};
use super::node::flag;
use super::parse::{self, ParseError, Parsed};
use super::tree::Source;
use super::{Error, MAX_INPUT, NodeId, Position, SourceId, SourceText, SyntaxError, Tree};

impl Tree {
    /// Parses a text of any number of documents, and adds it to the tree.
    pub fn parse(&mut self, text: String) -> Result<SourceId, SyntaxError> {
        self.add(text.into())
    }

    /// Adds a text to the tree, and parses it unless another thread has done that.
    pub fn add(&mut self, text: SourceText) -> Result<SourceId, SyntaxError> {
        self.used.input += text.as_str().len();
        self.budget.allow_for_input(text.as_str().len());
        self.add_source(text, NodeId::NONE)
    }

    /// Reserves memory for texts of this total size.
    pub fn expect_bytes(&mut self, bytes: usize) {
        self.text.reserve_exact(bytes);
        self.nodes.reserve_exact(bytes / 8);
    }

    /// Adds a text and its nodes. `host` is the string node that holds the text, if it is embedded.
    pub(super) fn add_source(&mut self, text: SourceText, host: NodeId) -> Result<SourceId, SyntaxError> {
        let SourceText { text, detached } = text;
        if text.len() > MAX_INPUT || self.text.len() + text.len() > MAX_TEXT {
            return Err(syntax_error("", ParseError::limit_exceeded(0, Error::TooMuchText)));
        }
        let span = self.text.len()..self.text.len() + text.len();
        let first_break = text.find('\n').unwrap_or(0);
        let newline = if text[..first_break].ends_with('\r') { "\r\n" } else { "\n" };
        let stream = NodeId::at(self.nodes.len());
        let parsed = if let Some(detached) = detached.filter(|detached| detached.fit_into(self)) {
            self.append_text(text);
            detached.append_to(self, span.start)
        } else if let Some(parsed) = self.append_json_with_comments(&text, host)? {
            parsed
        } else {
            self.append(text, host)?
        };
        self.indexes.get_mut().items.extend(parsed.long_lists);
        for &alias in &parsed.aliases {
            let target = NodeId(self.node(alias).link);
            self.set_flag(target, flag::SHARED);
            self.aliases.entry(target).or_default().push(alias);
        }
        if !span.is_empty() && !self.text.ends_with('\n') {
            self.text.push_str(newline);
        }
        self.used = parsed.used;
        self.needs_edit_checks |= parsed.needs_edit_checks;
        let padded_end = self.text.len();
        let has_tabs = parsed.has_tabs;
        self.sources.push(Source { span, padded_end, newline, has_tabs, stream, documents: parsed.documents });
        let source = SourceId(self.sources.len() - 1);
        let checked = if parsed.aliases.is_empty() { Ok(()) } else { self.check_merges(source) };
        checked.map(|()| source).inspect_err(|_| self.drop_last_source())
    }

    /// Parses a text and appends it with its nodes. After an error, the tree is unchanged.
    fn append(&mut self, text: String, host: NodeId) -> Result<Parsed, SyntaxError> {
        let start = self.text.len();
        let first_node = self.nodes.len();
        self.append_text(text);
        parse::parse(&self.text, start, host, &mut self.nodes, &mut self.props, self.used).map_err(|mut error| {
            error.at -= start;
            let error = syntax_error(&self.text[start..], *error);
            self.nodes.truncate(first_node);
            self.text.truncate(start);
            error
        })
    }

    /// Appends a text, and reserves memory for its nodes.
    fn append_text(&mut self, text: String) {
        let start = self.text.len();
        // Unused capacity costs only address space. The cap is such that two doublings just reach the
        // node limit.
        let nodes = (text.len() / 8).min(MAX_NODES / 4 + 1024);
        if self.nodes.capacity() - self.nodes.len() < nodes {
            self.nodes.reserve_exact(extra_capacity(self.nodes.len(), nodes));
        }
        // Two more bytes leave room for the line break that the text may lack.
        let bytes = text.len() + 2;
        if start == 0 && self.text.capacity() < bytes {
            self.text = text;
            return self.text.reserve_exact(2);
        }
        if self.text.capacity() - start < bytes {
            self.text.reserve_exact(extra_capacity(start, bytes));
        }
        self.text.push_str(&text);
    }

    /// Appends a text if it is JSON with comments, and otherwise returns `None`.
    fn append_json_with_comments(&mut self, text: &str, host: NodeId) -> Result<Option<Parsed>, SyntaxError> {
        let Some(comments) = json_comments::comments(text) else { return Ok(None) };
        let start = self.text.len();
        let first_node = self.nodes.len();
        let checked = self.append(json_comments::without(text, &comments.spans), host).and_then(|parsed| {
            let Some(at) = self.first_non_json_offset(first_node) else { return Ok(parsed) };
            self.nodes.truncate(first_node);
            self.text.truncate(start);
            let message = "this has the comments of JSON, but is not JSON; check its commas and quotes".into();
            Err(syntax_error(text, ParseError { at: at - start, message, limit: None }))
        });
        let parsed = match checked {
            Err(_) if !comments.are_certain => return Ok(None),
            outcome => outcome?,
        };
        self.text.replace_range(start.., text);
        self.json_comments.extend(comments.spans.into_iter().map(|span| start + span.start..start + span.end));
        Ok(Some(parsed))
    }

    /// Fails if a mapping merges too many others. Each lookup passes over all of them, so a long chain
    /// would take quadratic time.
    fn check_merges(&self, source: SourceId) -> Result<(), SyntaxError> {
        let mut nodes = (self.stream(source).index()..self.nodes.len()).map(NodeId::at);
        let Some(map) = nodes.find(|&id| self.merged_maps_within(id, MAX_MERGED).is_none()) else { return Ok(()) };
        let at = self.node(map).start() - self.sources[source.0].span.start;
        let message = format!("the merge keys here go past the limit of {MAX_MERGED} mappings");
        Err(syntax_error(self.source_text(source), ParseError { at, message, limit: None }))
    }

    /// Frees the latest source. Nothing may refer to its nodes any more.
    pub(super) fn drop_last_source(&mut self) {
        let Some(source) = self.sources.pop() else { return };
        for id in (source.stream.index()..self.nodes.len()).map(NodeId::at) {
            self.aliases.remove(&id);
            self.indexes.get_mut().forget(id);
        }
        self.used.documents -= source.documents.len();
        self.json_comments.truncate(self.json_comments.partition_point(|comment| comment.start < source.span.start));
        self.nodes.truncate(source.stream.index());
        self.text.truncate(source.span.start);
    }

    /// Calls [`Self::terminate`] on every outermost source.
    pub fn terminate_all(&mut self) {
        let is_outermost = |source: &SourceId| self.node(self.stream(*source)).parent == NodeId::NONE;
        let sources: Vec<SourceId> = (0..self.sources.len()).map(SourceId).filter(is_outermost).collect();
        for source in sources {
            self.terminate(source);
        }
    }

    /// Prepares a source for text to be written after it, so that a final block scalar keeps its value.
    pub fn terminate(&mut self, source: SourceId) {
        self.terminate_node(self.stream(source));
    }
}

/// Signs of a mistake that the parser notices only as some other error, each with a hint.
const LIKELY_CAUSES: [(&str, &str); 3] = [
    ("```", "remove the Markdown fence"),
    (":\u{a0}", "a `:` here has a no-break space after it, where YAML needs a plain one"),
    ("{{", "if this is a template, render it first"),
];

fn syntax_error(text: &str, ParseError { at, mut message, limit }: ParseError) -> SyntaxError {
    // An error often shows only on the line after its cause, so both lines are searched.
    let bytes = text.as_bytes();
    let start = memchr::memrchr_iter(b'\n', &bytes[..at]).nth(1).map_or(0, |end| end + 1);
    let lines = &text[start..memchr::memchr(b'\n', &bytes[at..]).map_or(text.len(), |end| at + end)];
    if let Some((_, cause)) = LIKELY_CAUSES.iter().find(|(sign, _)| limit.is_none() && lines.contains(sign)) {
        message = format!("{message} ({cause})");
    }
    SyntaxError { message, position: Position::in_text(text, at), limit }
}
