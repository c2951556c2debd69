//! The address in `valueFrom.variable`, such as `a.b[0]`.

use crate::diagnostic::inline_suggestion;
use crate::yaml::Value;

/// One step of a [`VariablePath`] after the variable's name.
#[derive(Clone, Debug, PartialEq)]
pub enum VariableStep {
    Key(String),
    Index(usize),
}

/// The name of a variable, and the steps to a part of its value.
#[derive(Clone, Debug)]
pub struct VariablePath {
    variable: String,
    steps: Vec<VariableStep>,
}

impl VariablePath {
    pub fn parse(text: &str) -> Result<Self, String> {
        let invalid =
            |reason: &str| format!("`{text}` is not a variable path: {reason}; write it like `name.field[0]`");
        if text.contains("{{") {
            return Err(invalid("a Go template belongs under `template`"));
        }
        let (variable, mut rest) = split_name(text).ok_or_else(|| invalid("it must start with a variable's name"))?;
        let mut steps = Vec::new();
        while !rest.is_empty() {
            if let Some(after_dot) = rest.strip_prefix('.') {
                let (key, after) = split_name(after_dot).ok_or_else(|| invalid("a name must follow each `.`"))?;
                steps.push(VariableStep::Key(key.to_owned()));
                rest = after;
            } else {
                let brackets = rest.strip_prefix('[').and_then(|inside| inside.split_once(']'));
                let (digits, after) = brackets.ok_or_else(|| invalid("a bracket or a `.` is missing"))?;
                let index = digits.parse().map_err(|_| invalid("an index must be a whole number, from 0"))?;
                steps.push(VariableStep::Index(index));
                rest = after;
            }
        }
        Ok(Self { variable: variable.to_owned(), steps })
    }

    pub fn variable(&self) -> &str {
        &self.variable
    }

    pub fn steps(&self) -> &[VariableStep] {
        &self.steps
    }

    /// Returns the addressed part of the variable's value. `where_to_set` goes into the error.
    pub(super) fn resolve_in<'v>(&self, mut value: &'v Value, where_to_set: &str) -> Result<&'v Value, String> {
        let mut prefix = self.variable.clone();
        for step in &self.steps {
            let (next, written) = match step {
                VariableStep::Key(key) => (value.get(key), format!(".{key}")),
                VariableStep::Index(index) => (value.items().get(*index), format!("[{index}]")),
            };
            value = next.ok_or_else(|| format!("variable `{prefix}` {}", explain_miss(value, step, where_to_set)))?;
            prefix.push_str(&written);
        }
        Ok(value)
    }
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(['.', '[', ']']).unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

fn explain_miss(value: &Value, step: &VariableStep, where_to_set: &str) -> String {
    match step {
        VariableStep::Key(key) if value.as_map().is_some() => {
            let hint = inline_suggestion(key, value.entries().map(|(name, _)| name));
            format!("has no field `{key}`{hint}; set it {where_to_set}, or give it a default")
        }
        VariableStep::Index(index) if value.as_list().is_some() => {
            format!("has no item [{index}]: its length is {}, and indexes start at 0", value.items().len())
        }
        VariableStep::Key(key) => format!("is {}, so it has no field `{key}`; correct the path", value.describe()),
        VariableStep::Index(index) => format!("is {}, so it has no item [{index}]; correct the path", value.describe()),
    }
}
