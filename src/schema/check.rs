//! Checks a value that is written as given against the schema of where it goes.

use super::{Kind, Schema, Schemas};
use crate::krm::{Diagnostic, Result};
use crate::yaml::{Data, Path, Step, Value};

impl Schemas {
    /// A collection in the wrong place is an error. A scalar of the wrong type is a warning, which
    /// is added to `warnings`. `path` is where the value goes.
    pub fn check(
        &mut self,
        schema: Schema,
        value: &Value,
        path: &mut Path,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        if schema == Schema::UNKNOWN || value.is_null() {
            return Ok(());
        }
        if let Some(kind) = self.kind(schema).map_err(|error| error.in_field(path.to_string()))? {
            let mismatch = || {
                let message = format!(
                    "the schema says that {path} is {}, but the value is {}",
                    kind.describe(),
                    value.describe()
                );
                Diagnostic::new(message).in_field(path.to_string())
            };
            if kind.shape() != value.shape() {
                let hint = "write the value as a list; a JSON patch appends one item if its path ends in `/-`";
                return Err(if kind == Kind::List { mismatch().hint(hint) } else { mismatch() });
            }
            if value.as_scalar().is_some_and(|scalar| !kind.admits(scalar.kind)) {
                let is_text = kind.admits(crate::yaml::ScalarKind::String);
                warnings.push(mismatch().hint(if is_text {
                    "put the value in quotes"
                } else {
                    "write a value of that type, without quotes"
                }));
            }
        }
        let mut descend = |schemas: &mut Self, step, schema, value| {
            path.push(step);
            let outcome = schemas.check(schema, value, path, warnings);
            path.pop();
            outcome
        };
        match &value.data {
            Data::Scalar(_) => Ok(()),
            Data::List(items) => {
                let schema = self.item(schema)?;
                items.iter().enumerate().try_for_each(|(index, item)| descend(self, Step::Index(index), schema, item))
            }
            Data::Map(entries) => entries.iter().try_for_each(|(key, value)| {
                let schema = self.field(schema, &key.text)?;
                descend(self, Step::Key(key.text.clone()), schema, value)
            }),
        }
    }
}
