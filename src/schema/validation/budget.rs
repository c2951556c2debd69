//! The limits on checking values and on filling in their defaults.

use crate::yaml::{Scalar, SharedCounter, Tree, Value};

/// The most steps in all the checks of a run.
const MAX_STEPS: usize = 50_000_000;
/// The most bytes that defaults may add. Defaults within default lists multiply, level by level.
const MAX_DEFAULT_BYTES: usize = 32 << 20;

/// What the variables of one config, or the fields of one resource, have used of the limits.
pub struct ValidationBudget {
    pub(super) steps: StepCounter,
    default_bytes: usize,
}

impl ValidationBudget {
    /// Starts with no defaults added. Steps count for the whole run that owns `tree`.
    pub fn new(tree: &Tree) -> Self {
        Self { steps: StepCounter(tree.budget.validation_steps.clone()), default_bytes: 0 }
    }

    /// Copies a default, and counts its size.
    pub(super) fn copy_default(&mut self, default: &Value) -> Result<Value, String> {
        self.default_bytes += size_of_value(default);
        if self.default_bytes > MAX_DEFAULT_BYTES {
            let limit = MAX_DEFAULT_BYTES >> 20;
            return Err(format!("defaults add more than the limit of {limit} MiB; make them smaller"));
        }
        Ok(default.clone())
    }
}

/// The steps of all the checks of a run.
#[derive(Clone, Default)]
pub(super) struct StepCounter(SharedCounter);

impl StepCounter {
    /// Counts steps. Once a call has failed, every later one does.
    pub fn add(&self, steps: usize) -> Result<(), String> {
        if self.0.add(steps) > MAX_STEPS {
            return Err(format!(
                "takes the checks of variables past the limit of {MAX_STEPS} steps; look for a huge value or pattern"
            ));
        }
        Ok(())
    }
}

fn size_of_value(value: &Value) -> usize {
    let items: usize = value.items().iter().map(size_of_value).sum();
    let entries: usize =
        value.entries().map(|(key, value)| size_of::<Scalar>() + key.len() + size_of_value(value)).sum();
    size_of::<Value>() + value.text().map_or(0, str::len) + items + entries
}
