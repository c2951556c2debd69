//! Splits a Go template, which is known to parse, into text and actions with their byte ranges.

use std::ops::Range;

/// What a token does in its template.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Text,
    Comment,
    /// `if` or `with`.
    Branch,
    Range,
    /// `define` or `block`.
    Define,
    Else,
    End,
    /// An action that prints nothing: it declares or assigns a variable, or fails.
    Silent,
    /// An action that prints a value.
    Output,
}

/// One action, or the text between two.
#[derive(Clone, Debug)]
pub struct Token<'t> {
    pub kind: TokenKind,
    pub span: Range<usize>,
    /// The text, or the action without its braces and dashes.
    pub body: &'t str,
    pub trims_before: bool,
    pub trims_after: bool,
}

impl TokenKind {
    /// Whether the action starts a block that needs an `end`.
    pub fn opens(self) -> bool {
        matches!(self, Self::Branch | Self::Range | Self::Define)
    }

    /// Returns how many blocks are open after an action of this kind.
    pub fn depth_after(self, depth: usize) -> usize {
        (depth + usize::from(self.opens())).saturating_sub((self == Self::End).into())
    }
}

impl<'t> Token<'t> {
    /// Returns the names, fields and numbers outside the action's strings.
    pub fn words(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        let body = self.body;
        let is_word = |c: char| c.is_alphanumeric() || "_.$".contains(c);
        let mut after = 0;
        outside_strings(body).filter_map(move |(at, c)| {
            if at < after || !is_word(c) {
                return None;
            }
            after = body[at..].find(|c| !is_word(c)).map_or(body.len(), |length| at + length);
            Some(&body[at..after])
        })
    }

    pub fn has_word(&self, wanted: &[&str]) -> bool {
        self.words().any(|word| wanted.contains(&word))
    }

    /// Whether the action is `with` or `else with`, which change what `.` stands for.
    pub fn moves_dot(&self) -> bool {
        matches!(self.kind, TokenKind::Branch | TokenKind::Else) && self.words().take(2).any(|word| word == "with")
    }

    /// Returns `:=` for a declaration, and `=` for an assignment.
    pub fn binding(&self) -> Option<&'static str> {
        let (at, _) = outside_strings(self.body).find(|&(_, c)| c == '=')?;
        Some(if self.body[..at].ends_with(':') { ":=" } else { "=" })
    }

    /// Whether later actions may notice this one: it assigns a variable, or changes a mapping.
    pub fn has_effect(&self) -> bool {
        const CHANGERS: [&str; 6] = ["set", "unset", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"];
        self.binding() == Some("=") || self.has_word(&CHANGERS)
    }

    /// Returns the width that the action gives to `indent` or `nindent`.
    pub fn indent(&self) -> Option<usize> {
        self.words().skip_while(|word| !["indent", "nindent"].contains(word)).nth(1)?.parse().ok()
    }

    /// Spells the action without the dashes that trim the text around it.
    pub fn bare(&self) -> String {
        format!("{{{{ {} }}}}", self.body)
    }
}

/// Returns the characters that are in no quoted string, each with its offset.
pub fn outside_strings(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quote = None;
    let mut is_escaped = false;
    text.char_indices().filter(move |&(_, c)| {
        let was_outside = quote.is_none();
        match quote {
            _ if std::mem::take(&mut is_escaped) => {}
            Some(open) if c == open => quote = None,
            Some(open) => is_escaped = c == '\\' && open != '`',
            None => quote = "\"'`".contains(c).then_some(c),
        }
        was_outside && quote.is_none()
    })
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let rest = &text[at..];
        let token = action(text, at).unwrap_or_else(|| {
            let length = rest.find("{{").filter(|&length| length > 0).unwrap_or(rest.len());
            Token {
                kind: TokenKind::Text,
                span: at..at + length,
                body: &rest[..length],
                trims_before: false,
                trims_after: false,
            }
        });
        at = token.span.end;
        tokens.push(token);
    }
    tokens
}

fn action(text: &str, start: usize) -> Option<Token<'_>> {
    let open = text[start..].strip_prefix("{{")?;
    let trimmed = open.strip_prefix('-').filter(|rest| rest.starts_with(char::is_whitespace));
    let inside = trimmed.unwrap_or(open);
    let is_comment = inside.trim_start().starts_with("/*");
    let end = if is_comment {
        inside.find("*/").and_then(|close| Some(close + inside[close..].find("}}")?))?
    } else {
        outside_strings(inside).map(|(at, _)| at).find(|&at| inside[at..].starts_with("}}"))?
    };
    let without_dash = inside[..end].strip_suffix('-').filter(|rest| rest.ends_with(char::is_whitespace));
    let mut token = Token {
        kind: TokenKind::Output,
        span: start..text.len() - inside.len() + end + 2,
        body: without_dash.unwrap_or(&inside[..end]).trim(),
        trims_before: trimmed.is_some(),
        trims_after: without_dash.is_some(),
    };
    token.kind = match token.words().next().filter(|word| token.body.starts_with(word)) {
        _ if is_comment => TokenKind::Comment,
        Some("if" | "with") => TokenKind::Branch,
        Some("range") => TokenKind::Range,
        Some("define" | "block") => TokenKind::Define,
        Some("else") => TokenKind::Else,
        Some("end") => TokenKind::End,
        Some("fail" | "break" | "continue") => TokenKind::Silent,
        _ if token.binding().is_some() => TokenKind::Silent,
        _ => TokenKind::Output,
    };
    Some(token)
}
