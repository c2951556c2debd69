//! The address of a field, for edits and diagnostics alike.

use std::fmt;

use smol_str::SmolStr;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(SmolStr),
    Index(usize),
    /// From a string into the document that it holds.
    Inside,
}

impl Step {
    pub fn key(name: &str) -> Self {
        Self::Key(name.into())
    }
}

/// The way from a root to one node.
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

    /// As kpt prints fields: `spec.containers[0].image`.
    pub fn spell_into(&self, text: &mut String) {
        for (position, step) in self.iter().enumerate() {
            match step {
                Step::Key(key) => {
                    if position > 0 {
                        text.push('.');
                    }
                    text.push_str(key);
                }
                Step::Index(index @ 0..10) => text.extend(['[', char::from(b'0' + *index as u8), ']']),
                Step::Index(index) => *text += &format!("[{index}]"),
                Step::Inside => {}
            }
        }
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
