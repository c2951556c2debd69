//! The address of a field, which both edits and diagnostics use.

use std::fmt::{self, Write};

use smol_str::SmolStr;

use super::push_json_string;

/// The memory, in bytes, that a path may take without counting against the growth limit.
const ORDINARY_SIZE: usize = 512;

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(SmolStr),
    Index(usize),
    /// The step from a string into the document that it holds.
    Inside,
}

impl Step {
    pub fn key(name: &str) -> Self {
        Self::Key(name.into())
    }

    pub fn as_key(&self) -> Option<&str> {
        if let Self::Key(key) = self { Some(key) } else { None }
    }
}

/// The steps from a document's root to one node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Step>);

impl Path {
    pub fn of_keys(keys: &[&str]) -> Self {
        Self(keys.iter().map(|key| Step::key(key)).collect())
    }

    pub fn push(&mut self, step: Step) {
        self.0.push(step);
    }

    pub fn pop(&mut self) -> Option<Step> {
        self.0.pop()
    }

    pub fn join(&self, step: Step) -> Self {
        let mut steps = Vec::with_capacity(self.0.len() + 1);
        steps.extend_from_slice(&self.0);
        steps.push(step);
        Self(steps)
    }

    /// Returns the bytes that the path takes beyond those of an ordinary path. Only these count against
    /// the growth limit.
    pub fn excess(&self) -> usize {
        let keys: usize = self.iter().filter_map(Step::as_key).map(str::len).sum();
        (size_of_val(&*self.0) + keys).saturating_sub(ORDINARY_SIZE)
    }

    /// Appends the path as kpt prints fields, `spec.containers[0].image`. Unusual keys get brackets or
    /// quotes, so that the text parses back as a field path.
    pub fn spell_into(&self, text: &mut String) {
        let start = text.len();
        for step in self.iter() {
            match step {
                Step::Key(key) => {
                    if text.len() > start {
                        text.push('.');
                    }
                    spell_key(key, text);
                }
                Step::Index(index) => drop(write!(text, "[{index}]")),
                Step::Inside => {}
            }
        }
    }
}

fn spell_key(key: &str, text: &mut String) {
    let needs_quotes = key.is_empty() || key.trim() != key || key.contains(|c: char| c.is_control() || r#"[]\|"'"#.contains(c))
        // Unquoted, these would read as the operators of yq.
        || key.ends_with(['?', ',', '(']) || key.contains(" // ") || key.contains("= ");
    let needs_brackets = key.contains('.') || key == "*" || key.starts_with('/');
    if needs_quotes || (needs_brackets && key.contains('=')) {
        text.push('[');
        push_json_string(text, key);
        text.push(']');
    } else if needs_brackets {
        text.extend(["[", key, "]"]);
    } else {
        text.push_str(key);
    }
}

impl std::ops::Deref for Path {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.0
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::with_capacity(16 * self.len());
        self.spell_into(&mut text);
        f.write_str(&text)
    }
}
