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

#[cfg(test)]
mod tests {
    use crate::schema::validation::{ValidationBudget, Validator};
    use crate::yaml::{Step, Tree, Value};

    #[test]
    fn the_path_leads_to_the_part_whatever_its_keys_hold() {
        let schema = Value::from_yaml("{properties: {'a.`b': {items: {properties: {c: {type: string}}}}}}");
        let validator = Validator::read(&schema, "spec", &mut ValidationBudget::new(&Tree::default())).unwrap();
        let path = |last| [Step::key("a.`b"), Step::Index(1), Step::key(last)];
        let wrong_type = validator.check(&Value::from_yaml("'a.`b': [{}, {c: 1}]"), "spec", None);
        assert_eq!(wrong_type.unwrap_err().path(), path("c"));
        let unlisted = validator.check_listed(&Value::from_yaml("'a.`b': [{}, {d: 1}]"), "spec");
        assert_eq!(unlisted.unwrap_err().path(), path("d"));
    }
}
