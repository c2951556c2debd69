//! Fills in defaults, by the rules of Kubernetes' custom resources.

use rustc_hash::FxHashSet;

use super::{ValidationBudget, Validator};
use crate::yaml::{Data, Scalar, Value};

impl Validator {
    /// Returns the given value with its parts' defaults, or the schema's own default if none is given.
    pub fn with_defaults(&self, given: Option<Value>, budget: &mut ValidationBudget) -> Result<Option<Value>, String> {
        match given.filter(|value| !self.takes_as_absent(value)) {
            Some(mut value) => self.fill(&mut value, budget).map(|()| Some(value)),
            None => self.default.as_ref().map(|default| budget.copy_default(default)).transpose(),
        }
    }

    fn takes_as_absent(&self, value: &Value) -> bool {
        value.is_null() && !self.nullable
    }

    /// Applies the defaults of the value's parts.
    pub(super) fn fill(&self, value: &mut Value, budget: &mut ValidationBudget) -> Result<(), String> {
        match &mut value.data {
            Data::Scalar(_) => {}
            Data::List(items) => {
                let Some(schema) = &self.items else { return Ok(()) };
                for item in items {
                    match &schema.default {
                        Some(default) if schema.takes_as_absent(item) => *item = budget.copy_default(default)?,
                        _ => schema.fill(item, budget)?,
                    }
                }
            }
            Data::Map(entries) => {
                let given: FxHashSet<_> = entries.iter().map(|(key, _)| key.text.clone()).collect();
                for (key, value) in std::mem::take(entries) {
                    let value = match self.of_property(&key.text) {
                        Some(schema) => schema.with_defaults(Some(value), budget)?,
                        None => Some(value),
                    };
                    entries.extend(value.map(|value| (key, value)));
                }
                for (name, schema) in self.properties.iter().filter(|(name, _)| !given.contains(name.as_str())) {
                    entries
                        .extend(schema.with_defaults(None, budget)?.map(|value| (Scalar::string(name).into(), value)));
                }
            }
        }
        Ok(())
    }
}
