//! Cuts a template at the starts of its items, and gathers the actions that lead to each.

use std::ops::Range;

use super::comments::attach_comments;
use super::marks::{ListStyle, Mark, MarkedSpan, marks};
use super::outputs::Printed;
use super::verify::verify_split;
use super::{Content, ListItem};
use crate::functions::cluster_api::actions::{Token, TokenKind, tokens};
use crate::functions::cluster_api::expand::guard::Guard;
use crate::yaml::SharedCounter;

/// The most items and conditions in one template. The work grows with the product of the two.
const MAX_PARTS: usize = 2000;
const UNBOUNDED: &str = "an action prints a list, or part of one, whose length is not known";
const AMBIGUOUS_ITEMS: &str =
    "its items cannot be told apart; start each on a line of its own, with any `if` around whole items";

/// Splits a template into its items, or returns none if it does not plainly render a list. `is_list` says whether a
/// variable is a list.
pub fn split(
    text: &str,
    is_list: &dyn Fn(&str) -> bool,
    run_steps: &SharedCounter,
) -> Result<Option<Vec<ListItem>>, &'static str> {
    let mut tokens = tokens(text);
    let has_definitions = tokens.iter().any(|token| token.kind == TokenKind::Define);
    // What a `define` holds is not printed where it stands.
    let mut depth = 0usize;
    tokens.retain(|token| {
        let is_inside = depth > 0 || (token.kind == TokenKind::Define && token.body.starts_with("define"));
        depth = if is_inside { token.kind.depth_after(depth) } else { 0 };
        !is_inside
    });
    let mut readings =
        [ListStyle::Block, ListStyle::Flow].into_iter().map(|style| (style, marks(text, &tokens, style, is_list)));
    let Some((style, pieces)) = readings.find(|(style, pieces)| is_a_list(*style, pieces)) else { return Ok(None) };
    if has_definitions {
        return Err("it has a `define` or a `block`");
    }
    if pieces.iter().filter(|piece| !matches!(piece.mark, Mark::Content | Mark::Gap)).count() > MAX_PARTS {
        return Err("it has more than the limit of 2000 items and conditions; spread them over several operations");
    }
    let mut splitter =
        Splitter { tokens: &tokens, pieces: &pieces, control_path: Vec::new(), is_open: false, spans: Vec::new() };
    splitter.run()?;
    let mut failures =
        tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Silent && token.has_word(&["fail"]));
    if failures.any(|(number, token)| !splitter.spans.iter().any(|item_span| item_span.comes_with(number, token))) {
        return Err("a `fail` comes before no item, and would be lost; move it to the top");
    }
    // A block scalar at the very end has a last line break only if the template has one there.
    for ends_last_line in [true, false] {
        let last = splitter.spans.len().saturating_sub(1);
        let item =
            |(number, item_span): (usize, &ItemSpan)| item_span.item(text, &tokens, ends_last_line || number != last);
        let mut items =
            splitter.spans.iter().enumerate().map(item).collect::<Option<Vec<_>>>().ok_or(AMBIGUOUS_ITEMS)?;
        if verify_split(text, style, &pieces, &items, run_steps) {
            attach_comments(
                text,
                &Vec::from_iter(splitter.spans.iter().map(|item_span| item_span.span.clone())),
                &mut items,
            );
            return Ok(Some(items));
        }
    }
    Err(AMBIGUOUS_ITEMS)
}

fn is_a_list(style: ListStyle, pieces: &[MarkedSpan]) -> bool {
    let shows_list = |piece: &MarkedSpan| match &piece.mark {
        Mark::Start(_) | Mark::Gap => true,
        Mark::Whole(printed) => style == ListStyle::Flow && *printed != Printed::Unknown,
        _ => false,
    };
    let first = pieces.iter().find(|piece| !matches!(piece.mark, Mark::Control(_)));
    first.is_some_and(shows_list)
        || (pieces.iter().any(shows_list) && pieces.iter().all(|piece| piece.mark != Mark::Stray))
}

/// Actions that run before an item is reached, as indexes of tokens.
#[derive(Clone)]
enum ControlStep {
    /// Actions that print nothing, and may or may not matter to the item.
    Statements(Vec<usize>),
    /// The `if` and the `else`s up to the branch that holds the item.
    Branch(Vec<usize>),
}

/// The text of one item, and the actions that lead to it.
struct ItemSpan {
    control_path: Vec<ControlStep>,
    span: Range<usize>,
    mark: Mark,
}

/// Walks the marked spans of a template, and collects its items.
struct Splitter<'c> {
    tokens: &'c [Token<'c>],
    pieces: &'c [MarkedSpan],
    control_path: Vec<ControlStep>,
    /// Whether the last item may still grow.
    is_open: bool,
    spans: Vec<ItemSpan>,
}

impl Splitter<'_> {
    fn run(&mut self) -> Result<(), &'static str> {
        let mut at = 0;
        while let Some(MarkedSpan { mark, span }) = self.pieces.get(at) {
            match mark {
                Mark::Start(_) | Mark::Whole(Printed::Variable(_)) => {
                    self.spans.push(ItemSpan {
                        control_path: self.control_path.clone(),
                        span: span.clone(),
                        mark: mark.clone(),
                    });
                    self.is_open = matches!(mark, Mark::Start(_));
                }
                Mark::Whole(_) => return Err(UNBOUNDED),
                Mark::Stray => return Err(AMBIGUOUS_ITEMS),
                Mark::Gap => self.is_open = false,
                Mark::Content => self.grow(span.end)?,
                Mark::Control(number) => at = self.control(*number, at)?,
            }
            at += 1;
        }
        Ok(())
    }

    fn grow(&mut self, end: usize) -> Result<(), &'static str> {
        self.spans.last_mut().filter(|_| self.is_open).ok_or(AMBIGUOUS_ITEMS)?.span.end = end;
        Ok(())
    }

    /// Handles an action that prints nothing, maybe with its whole block. Returns the index of the last span that it
    /// took.
    fn control(&mut self, number: usize, at: usize) -> Result<usize, &'static str> {
        let kind = self.tokens[number].kind;
        if matches!(kind, TokenKind::Else | TokenKind::End) {
            while let Some(ControlStep::Statements(_)) = self.control_path.last() {
                self.pop_statements()?;
            }
            if let Some(ControlStep::Branch(heads)) = self.control_path.pop().filter(|_| kind == TokenKind::Else) {
                self.control_path.push(ControlStep::Branch([heads, vec![number]].concat()));
            }
            self.is_open = false;
            return Ok(at);
        }
        let block = self.block_at(at);
        if block.iter().any(|piece| !matches!(piece.mark, Mark::Control(_) | Mark::Content)) {
            if kind == TokenKind::Range {
                return Err("a `range` makes its items, and those have no fixed count; add a list variable instead");
            }
            self.control_path.push(ControlStep::Branch(vec![number]));
            self.is_open = false;
            return Ok(at);
        }
        let controls =
            block.iter().filter_map(|piece| if let Mark::Control(number) = piece.mark { Some(number) } else { None });
        let controls: Vec<usize> = controls.collect();
        let last = at + block.len() - 1;
        let end = block.last().map_or(0, |piece| piece.span.end);
        if controls.len() == block.len() {
            self.control_path.push(ControlStep::Statements(controls));
        } else if controls.iter().any(|&number| self.tokens[number].has_effect()) {
            return Err("a block within an item changes a variable, which later items may read");
        } else {
            self.grow(end)?;
        }
        Ok(last)
    }

    /// Leaves the statements of a branch that ends. It fails if they change something, which would reach the later
    /// items.
    fn pop_statements(&mut self) -> Result<(), &'static str> {
        match self.control_path.pop() {
            Some(ControlStep::Statements(numbers))
                if numbers.iter().any(|&number| self.tokens[number].has_effect()) =>
            {
                Err("a branch that holds items also changes a variable, which later items may read")
            }
            _ => Ok(()),
        }
    }

    /// Returns the spans from an action to its `end`, or just the action if it opens no block.
    fn block_at(&self, at: usize) -> &'_ [MarkedSpan] {
        let mut depth = 0usize;
        let length = self.pieces[at..].iter().position(|piece| {
            if let Mark::Control(number) = piece.mark {
                depth = self.tokens[number].kind.depth_after(depth);
            }
            depth == 0
        });
        &self.pieces[at..=at + length.unwrap_or(0)]
    }
}

impl ItemSpan {
    /// Whether an action is within this item, or among the statements before it.
    fn comes_with(&self, number: usize, token: &Token) -> bool {
        self.span.contains(&token.span.start)
            || self
                .control_path
                .iter()
                .any(|step| matches!(step, ControlStep::Statements(own) if own.contains(&number)))
    }

    fn item(&self, text: &str, tokens: &[Token], ends_line: bool) -> Option<ListItem> {
        let is_conditional = self.control_path.iter().rposition(|step| matches!(step, ControlStep::Branch(_)));
        let to_guard = &self.control_path[..is_conditional.map_or(0, |last| last + 1)];
        let guard = needed(to_guard, tokens, &[], true);
        let dash = match &self.mark {
            Mark::Whole(Printed::Variable(path)) => {
                return Some(ListItem { guard, content: Content::Variable(path.clone()), comments: Vec::new() });
            }
            Mark::Start(dash) => *dash,
            _ => None,
        };
        let body = Content::without_dash(&text[self.span.clone()], dash, ends_line)?;
        let scope = needed(&self.control_path, tokens, &self::tokens(&body), false);
        Some(ListItem { guard, content: Content::Template(scope.around(&body)), comments: Vec::new() })
    }
}

/// Returns the steps without which `actions` would not mean the same. A guard needs every branch.
fn needed(control_path: &[ControlStep], tokens: &[Token], actions: &[Token], is_guard: bool) -> Guard {
    fn variables<'t>(token: &Token<'t>) -> impl Iterator<Item = &'t str> + use<'t> {
        let words = (token.kind != TokenKind::Text).then(|| token.words()).into_iter().flatten();
        words.filter_map(|word| word.split('.').next()).filter(|name| name.len() > 1 && name.starts_with('$'))
    }
    let mut read: Vec<&str> = actions.iter().flat_map(variables).collect();
    let mut has_actions = is_guard || actions.iter().any(|token| token.kind != TokenKind::Text);
    let mut kept: Vec<&Token> = Vec::new();
    for step in control_path.iter().rev() {
        let (ControlStep::Statements(numbers) | ControlStep::Branch(numbers)) = step;
        let own = || numbers.iter().map(|&number| &tokens[number]);
        let is_read = own().flat_map(variables).any(|name| read.contains(&name));
        let is_kept = match step {
            ControlStep::Branch(_) => is_guard || is_read || (has_actions && own().any(Token::moves_dot)),
            ControlStep::Statements(_) => {
                is_read || own().any(|token| token.has_word(&["fail"]) || (has_actions && token.has_effect()))
            }
        };
        if is_kept {
            has_actions = true;
            read.extend(own().flat_map(variables));
            kept.extend(own().rev());
        }
    }
    Guard::of_actions(kept.into_iter().rev())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::go::template::ClusterApiTemplate;

    #[test]
    fn no_template_panics_the_split() {
        const PIECES: &str = "\n~\n- ~- ~-~ ~[~]~,~\"~'~\\~é~#~|~a: ~{~}~{{ .a }}~{{- toJson .l -}}~{{ (é) }}~{{ $x := 1 }}~\
            {{ if .a }}~{{- with .l }}~{{ range .l }}~{{ else }}~{{ end }}~{{ end -}}~{{/* }} */}}~{{ `}}` | nindent 2 }}";
        let pieces: Vec<&str> = PIECES.split('~').collect();
        let mut random = fastrand::Rng::with_seed(1);
        let texts = (0..30_000).map(|_| {
            let rest: String = (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            ["", "- ", "[", "{{ if .b }}\n- "][random.usize(..4)].to_owned() + &rest
        });
        let parsed = texts.filter(|text| ClusterApiTemplate::parse(text).is_ok());
        assert!(
            parsed
                .filter(|text| matches!(split(text, &|path| path == "l", &SharedCounter::default()), Ok(Some(_))))
                .count()
                > 1000
        );
    }
}
