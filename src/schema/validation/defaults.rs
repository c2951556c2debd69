//! Defaulting, by the rules of Kubernetes' custom resources.

use rustc_hash::FxHashSet;

use super::Validator;
use crate::yaml::{Data, Scalar, Value};

const MAX_GROWTH: usize = 32 << 20;

/// The bytes that defaults have added. Defaults within default lists multiply, level by level.
#[derive(Default)]
pub struct ValidationBudget(usize);

impl ValidationBudget {
    fn copy(&mut self, default: &Value) -> Result<Value, String> {
        self.0 += weight(default);
        if self.0 > MAX_GROWTH {
            return Err(format!("defaults add more than the limit of {} MiB; make them smaller", MAX_GROWTH >> 20));
        }
        Ok(default.clone())
    }
}

fn weight(value: &Value) -> usize {
    let items: usize = value.items().iter().map(weight).sum();
    let entries: usize = value.entries().map(|(key, value)| size_of::<Scalar>() + key.len() + weight(value)).sum();
    size_of::<Value>() + value.text().map_or(0, str::len) + items + entries
}

impl Validator {
    /// The value that stands for `given`, if any does.
    pub fn with_defaults(&self, given: Option<Value>, growth: &mut ValidationBudget) -> Result<Option<Value>, String> {
        match given.filter(|value| !self.takes_as_absent(value)) {
            Some(mut value) => self.fill(&mut value, growth).map(|()| Some(value)),
            None => self.default.as_ref().map(|default| growth.copy(default)).transpose(),
        }
    }

    fn takes_as_absent(&self, value: &Value) -> bool {
        value.is_null() && !self.nullable
    }

    /// Applies the defaults of the value's parts.
    pub(super) fn fill(&self, value: &mut Value, growth: &mut ValidationBudget) -> Result<(), String> {
        match &mut value.data {
            Data::Scalar(_) => {}
            Data::List(items) => {
                let Some(schema) = &self.items else { return Ok(()) };
                for item in items {
                    match &schema.default {
                        Some(default) if schema.takes_as_absent(item) => *item = growth.copy(default)?,
                        _ => schema.fill(item, growth)?,
                    }
                }
            }
            Data::Map(entries) => {
                let given: FxHashSet<_> = entries.iter().map(|(key, _)| key.text.clone()).collect();
                for (key, value) in std::mem::take(entries) {
                    let value = match self.of_property(&key.text) {
                        Some(schema) => schema.with_defaults(Some(value), growth)?,
                        None => Some(value),
                    };
                    entries.extend(value.map(|value| (key, value)));
                }
                for (name, schema) in self.properties.iter().filter(|(name, _)| !given.contains(name.as_str())) {
                    entries
                        .extend(schema.with_defaults(None, growth)?.map(|value| (Scalar::string(name).into(), value)));
                }
            }
        }
        Ok(())
    }
}
