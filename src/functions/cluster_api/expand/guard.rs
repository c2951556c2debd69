//! Builds the condition under which one item is added, as template text to put around an `enabledIf`.

use crate::functions::cluster_api::actions::{Token, TokenKind, tokens};
use crate::functions::variables::{VariablePath, VariableStep};

/// The words that a condition may use and still never fail.
const HARMLESS: [&str; 9] = ["if", "else", "with", "not", "and", "or", "empty", "true", "false"];

/// The opening actions of a condition, such as `{{ if .a }}`. An empty guard always holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guard {
    /// The text of the actions.
    before: String,
    /// How many blocks `before` leaves open.
    open: usize,
    can_fail: bool,
    moves_dot: bool,
    /// The start of a guard that the patch's condition has already, and whose place this one takes.
    replaced: Option<String>,
}

impl Guard {
    /// Returns the guard that consists of the actions that lead to an item.
    pub fn of_actions<'a, 't: 'a>(actions: impl IntoIterator<Item = &'a Token<'t>>) -> Self {
        let mut guard = Self::default();
        for action in actions {
            guard.before += &action.bare();
            guard.open = action.kind.depth_after(guard.open);
            guard.moves_dot |= action.moves_dot();
            guard.can_fail |= action.kind != TokenKind::End
                && action.words().any(|word| word.starts_with(char::is_alphabetic) && !HARMLESS.contains(&word));
        }
        guard
    }

    /// Returns a guard that holds if the list at `path` is set and has an item `index`.
    pub fn of_item(path: &VariablePath, index: usize) -> Self {
        let mut checks: Vec<String> = Vec::new();
        let mut prefix = field(".", path.variable());
        for step in path.steps().iter().chain([&VariableStep::Index(index)]) {
            // `index` and `len` fail on a missing value, where a field is just missing too.
            if !matches!(step, VariableStep::Key(key) if is_identifier(key)) {
                checks.push(prefix.clone());
            }
            if let VariableStep::Index(index) = step {
                checks.push(format!("(gt (len {prefix}) {index})"));
            }
            prefix = step_from(&prefix, step);
        }
        Self { before: format!("{{{{ if and {} }}}}", checks.join(" ")), open: 1, ..Self::default() }
    }

    /// Returns the same guard, for a copy of a patch whose condition has `old` in it.
    pub fn replacing(self, old: &Self) -> Self {
        Self { replaced: Some(old.before.clone()), ..self }
    }

    /// Returns the text before and after this guard, if the condition contains it.
    pub fn split<'c>(&self, condition: &'c str) -> Option<(&'c str, &'c str)> {
        condition.split_once(&self.before)
    }

    pub fn is_always(&self) -> bool {
        self.before.is_empty()
    }

    /// Returns a guard that holds if this one does, and then `inner`.
    pub fn and(&self, inner: &Self) -> Self {
        Self {
            before: self.before.clone() + &inner.before,
            open: self.open + inner.open,
            can_fail: self.can_fail || inner.can_fail,
            moves_dot: self.moves_dot || inner.moves_dot,
            replaced: None,
        }
    }

    /// Puts text inside the guard's blocks, and closes them.
    pub fn around(&self, text: &str) -> String {
        format!("{}{text}{}", self.before, "{{ end }}".repeat(self.open))
    }

    /// Returns the `enabledIf` that holds if both the old one and this guard do.
    pub fn condition(&self, old: Option<&str>) -> String {
        let old = old.map_or("true", str::trim_end);
        if let Some(replaced) = &self.replaced {
            return old.replacen(replaced, &self.before, 1);
        }
        let around = |text: &str| {
            if self.moves_dot && text.contains("{{") {
                self.around(&format!("{{{{ with $ }}}}{text}{{{{ end }}}}"))
            } else {
                self.around(text)
            }
        };
        // The old condition may be what keeps this one from failing, so it must come first.
        let Some(leaf) = only_leaf(old).filter(|_| self.can_fail) else { return around(old) };
        let guarded = match leaf.kind {
            TokenKind::Output => format!("{{{{ if {} }}}}{}{{{{ end }}}}", leaf.body, around(&leaf.bare())),
            _ => around(leaf.body.trim()),
        };
        format!("{}{guarded}{}", &old[..leaf.span.start], &old[leaf.span.end..])
    }
}

/// Returns the one token of a condition that can print `true`, if only `if`s lead to it.
fn only_leaf(condition: &str) -> Option<Token<'_>> {
    let all = tokens(condition);
    let is_leaf = |token: &&Token| match token.kind {
        TokenKind::Text => !["", "false"].contains(&token.body.trim()),
        kind => kind == TokenKind::Output,
    };
    let is_plain =
        !all.iter().any(|token| token.moves_dot() || matches!(token.kind, TokenKind::Range | TokenKind::Define));
    match all.iter().filter(is_leaf).collect::<Vec<_>>()[..] {
        [leaf] if is_plain => Some(leaf.clone()),
        _ => None,
    }
}

/// Returns the template expression that reads a variable path.
pub fn expression(path: &VariablePath) -> String {
    path.steps().iter().fold(field(".", path.variable()), |prefix, step| step_from(&prefix, step))
}

/// Inverts [`expression`]: `index (index . "a-b") 0` gives `a-b[0]`. Any other text gives nonsense.
pub fn variable_of(expression: &str) -> String {
    let mut path = String::new();
    for word in expression.split([' ', '(', ')']) {
        match word.chars().next() {
            Some('.') if word != "." => path += word,
            Some('"') => path += &format!(".{}", word.trim_matches('"')),
            Some('0'..='9') => path += &format!("[{word}]"),
            _ => {}
        }
    }
    path.trim_start_matches('.').into()
}

fn step_from(prefix: &str, step: &VariableStep) -> String {
    match step {
        VariableStep::Key(key) => field(prefix, key),
        VariableStep::Index(index) => format!("(index {prefix} {index})"),
    }
}

fn field(of: &str, key: &str) -> String {
    if is_identifier(key) {
        format!("{}.{key}", of.trim_end_matches('.'))
    } else {
        format!("(index {of} {})", serde_json::Value::from(key))
    }
}

fn is_identifier(key: &str) -> bool {
    !key.starts_with(|c: char| c.is_ascii_digit()) && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
