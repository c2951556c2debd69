//! Finds where the items of a list begin in a template's text, in block or in flow style.

use std::ops::Range;

use super::outputs::{Printed, path_of, printed};
use crate::functions::cluster_api::actions::{Token, TokenKind};

/// What a span of the template is to the list.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    /// An action that prints nothing, by its number among the tokens.
    Control(usize),
    /// An item begins: with its dash in this column, or in flow style with no dash.
    Start(Option<usize>),
    /// A bracket or a comma of the list itself.
    Gap,
    /// Text or output within an item.
    Content,
    /// An action that stands where whole items do.
    Whole(Printed),
    /// Text that is in no item.
    Stray,
}

pub struct MarkedSpan {
    pub mark: Mark,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ListStyle {
    Block,
    Flow,
}

/// What the text so far has left open. An `else` starts again from the state at its `if`.
#[derive(Clone, Default)]
struct ScanState {
    /// The column of the next character, while the line is blank so far.
    column: Option<usize>,
    in_comment: bool,
    in_item: bool,
    /// How many flow collections are open.
    depth: usize,
    quote: Option<char>,
    is_escaped: bool,
    /// Whether a quote here would begin a string, in flow style.
    may_quote: bool,
    /// The variable path that `.` stands for, if that is known.
    dot: Option<String>,
}

struct Scanner<'s> {
    state: ScanState,
    /// The column of the list's dashes.
    indent: Option<usize>,
    is_list: &'s dyn Fn(&str) -> bool,
    marked: Vec<MarkedSpan>,
}

/// Marks the spans of a template, read as a list in that style. Blanks and comments get no mark.
pub fn marks(text: &str, tokens: &[Token], style: ListStyle, is_list: &dyn Fn(&str) -> bool) -> Vec<MarkedSpan> {
    let state = ScanState { column: Some(0), dot: Some(String::new()), ..ScanState::default() };
    let mut scan = Scanner { state, indent: None, is_list, marked: Vec::new() };
    let mut at_open: Vec<ScanState> = Vec::new();
    for (number, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::Text => {
                for (offset, c) in token.body.char_indices() {
                    scan.character(style, text, token.span.start + offset, c);
                }
            }
            TokenKind::Output if scan.state.in_comment => {}
            TokenKind::Output => scan.output(style, token),
            TokenKind::Comment => {}
            kind => {
                match kind {
                    TokenKind::Else => scan.state = at_open.last().cloned().unwrap_or_default(),
                    TokenKind::End => scan.state.dot = at_open.pop().and_then(|outer| outer.dot),
                    _ if kind.opens() => at_open.push(scan.state.clone()),
                    _ => {}
                }
                if token.moves_dot() || kind == TokenKind::Range {
                    let value = token.body.split_once("with").map(|(_, value)| value.trim());
                    scan.state.dot = value.and_then(|value| path_of(value, scan.state.dot.as_deref()));
                }
                scan.add(Mark::Control(number), token.span.clone());
            }
        }
    }
    scan.marked
}

impl Scanner<'_> {
    fn add(&mut self, mark: Mark, span: Range<usize>) {
        match self.marked.last_mut() {
            Some(last) if last.mark == mark && matches!(mark, Mark::Content | Mark::Stray) => last.span.end = span.end,
            _ => self.marked.push(MarkedSpan { mark, span }),
        }
    }

    fn character(&mut self, style: ListStyle, text: &str, at: usize, c: char) {
        let span = at..at + c.len_utf8();
        let state = &mut self.state;
        match c {
            '\n' => (state.column, state.in_comment, state.is_escaped) = (Some(0), false, false),
            ' ' | '\t' | '\r' if !state.is_escaped => state.column = state.column.map(|column| column + 1),
            _ if state.in_comment => {}
            _ if state.column == Some(0) && !state.in_item && text[at..].starts_with("---\n") => {
                state.in_comment = true
            }
            _ if style == ListStyle::Block => self.in_block(&text[at..], span),
            _ => self.in_flow(c, text[..at].chars().next_back(), span),
        }
    }

    fn is_outside(&self, column: usize) -> bool {
        self.indent.is_none_or(|indent| column <= indent)
    }

    fn in_block(&mut self, rest: &str, span: Range<usize>) {
        let column = self.state.column.take();
        let is_outside = !self.state.in_item || column.is_some_and(|column| self.is_outside(column));
        let is_dash = rest.strip_prefix('-').is_some_and(|after| after.chars().next().is_none_or(char::is_whitespace));
        match column {
            _ if is_outside && rest.starts_with('#') => self.state.in_comment = true,
            Some(column) if is_dash && *self.indent.get_or_insert(column) == column => {
                self.state.in_item = true;
                self.add(Mark::Start(Some(column)), span);
            }
            _ => self.add(if is_outside { Mark::Stray } else { Mark::Content }, span),
        }
    }

    fn in_flow(&mut self, c: char, before: Option<char>, span: Range<usize>) {
        let state = &mut self.state;
        state.column = None;
        let may_quote = std::mem::replace(&mut state.may_quote, "[{,:".contains(c));
        match (state.quote, c, state.depth) {
            _ if std::mem::take(&mut state.is_escaped) => {}
            (Some(quote), ..) if c == quote => (state.quote, state.may_quote) = (None, true),
            (Some(quote), ..) => state.is_escaped = c == '\\' && quote == '"',
            (_, '#', _) if before.is_none_or(char::is_whitespace) => {
                (state.in_comment, state.may_quote) = (true, may_quote);
                return;
            }
            (_, '[', 0) | (_, ',' | ']', 1) => {
                (state.depth, state.in_item) = (usize::from(c != ']'), false);
                return self.add(Mark::Gap, span);
            }
            (.., 0) => return self.add(Mark::Stray, span),
            (_, '"' | '\'', _) if may_quote => state.quote = Some(c),
            (_, '[' | '{', _) => state.depth += 1,
            (_, ']' | '}', _) => state.depth -= 1,
            _ => {}
        }
        self.flow_content(span);
    }

    fn flow_content(&mut self, span: Range<usize>) {
        if !std::mem::replace(&mut self.state.in_item, true) {
            self.add(Mark::Start(None), span.start..span.start);
        }
        self.add(Mark::Content, span);
    }

    fn output(&mut self, style: ListStyle, token: &Token) {
        let column = self.state.column.take();
        let span = token.span.clone();
        // Text that an action joins may hold the very commas or dashes that part the items.
        let (is_whole, may_part) = match style {
            ListStyle::Block => {
                let column = token.indent().or(column.filter(|_| !token.trims_before));
                let is_whole = !self.state.in_item || column.is_some_and(|column| self.is_outside(column));
                let dash = format!("\\n{:1$}- ", "", self.indent.unwrap_or(0));
                (is_whole, token.body.contains(&dash))
            }
            ListStyle::Flow => {
                let is_one_value = self.state.depth > 1 || token.has_word(&["quote", "squote", "toJson"]);
                let is_in_string = self.state.quote.is_some() && !token.body.contains(['\\', '\'', '`']);
                (self.state.depth == 0, token.has_word(&["join"]) && !is_one_value && !is_in_string)
            }
        };
        self.state.may_quote = false;
        if is_whole {
            self.state.in_item = false;
            self.add(Mark::Whole(printed(token, self.state.dot.as_deref(), self.is_list)), span);
        } else if may_part {
            self.add(Mark::Whole(Printed::List), span);
        } else if style == ListStyle::Flow {
            self.flow_content(span);
        } else {
            self.add(Mark::Content, span);
        }
    }
}
