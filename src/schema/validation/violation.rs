//! The error for a value that breaks its schema.

use std::fmt;

use crate::yaml::Step;

/// A broken rule, and the part of the value that breaks it.
#[derive(Debug)]
pub struct Violation {
    /// A sentence that starts with the part's name. It quotes only the schema, never the value.
    message: String,
    /// The path from the checked value to the part.
    path: Vec<Step>,
}

impl Violation {
    pub(super) fn new(message: String) -> Self {
        Self { message, path: Vec::new() }
    }

    /// Makes the path start one level higher, at the value that has the part under `step`.
    pub(super) fn under(mut self, step: Step) -> Self {
        self.path.insert(0, step);
        self
    }

    pub fn path(&self) -> &[Step] {
        &self.path
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
