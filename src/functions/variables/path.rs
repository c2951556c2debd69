//! The address in `valueFrom.variable`, such as `a.b[0]`.

use crate::diagnostic::inline_suggestion;
use crate::yaml::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
}

#[derive(Clone, Debug)]
pub struct VariablePath {
    variable: String,
    steps: Vec<Step>,
}

impl VariablePath {
    pub fn parse(text: &str) -> Result<Self, String> {
        let invalid = |why: &str| format!("`{text}` is not a variable path: {why}; write it like `name.field[0]`");
        if text.contains("{{") {
            return Err(invalid("a Go template belongs under `template`"));
        }
        let (variable, mut rest) = split_name(text).ok_or_else(|| invalid("it must start with a variable's name"))?;
        let mut steps = Vec::new();
        while !rest.is_empty() {
            if let Some(after_dot) = rest.strip_prefix('.') {
                let (key, after) = split_name(after_dot).ok_or_else(|| invalid("a name must follow each `.`"))?;
                steps.push(Step::Key(key.to_owned()));
                rest = after;
            } else {
                let brackets = rest.strip_prefix('[').and_then(|inside| inside.split_once(']'));
                let (digits, after) = brackets.ok_or_else(|| invalid("a bracket or a `.` is missing"))?;
                let index = digits.parse().map_err(|_| invalid("an index must be a whole number, from 0"))?;
                steps.push(Step::Index(index));
                rest = after;
            }
        }
        Ok(Self { variable: variable.to_owned(), steps })
    }

    pub fn variable(&self) -> &str {
        &self.variable
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Goes from the variable's value to the part that is addressed.
    pub(super) fn follow<'v>(&self, mut value: &'v Value, home: &str) -> Result<&'v Value, String> {
        let mut reached = self.variable.clone();
        for step in &self.steps {
            let (next, written) = match step {
                Step::Key(key) => (value.get(key), format!(".{key}")),
                Step::Index(index) => (value.items().get(*index), format!("[{index}]")),
            };
            value = next.ok_or_else(|| format!("variable `{reached}` {}", explain_miss(value, step, home)))?;
            reached.push_str(&written);
        }
        Ok(value)
    }
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(['.', '[', ']']).unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

fn explain_miss(value: &Value, step: &Step, home: &str) -> String {
    match step {
        Step::Key(key) if value.as_map().is_some() => {
            let hint = inline_suggestion(key, value.entries().map(|(name, _)| name));
            format!("has no field `{key}`{hint}; set it {home}, or give it a default")
        }
        Step::Index(index) if value.as_list().is_some() => {
            format!("has no item [{index}]: its length is {}, and indexes start at 0", value.items().len())
        }
        Step::Key(key) => format!("is {}, so it has no field `{key}`; correct the path", value.describe()),
        Step::Index(index) => format!("is {}, so it has no item [{index}]; correct the path", value.describe()),
    }
}
