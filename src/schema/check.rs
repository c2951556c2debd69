//! Checks a value that is written as given against the schema of where it goes.

use super::typing::is_octal_by_slip;
use super::{Kind, Schema, Schemas, is_placeholder};
use crate::krm::{Diagnostic, Result};
use crate::yaml::{Path, Step, Value};

impl Schemas {
    /// A collection in the wrong place is an error. A scalar of the wrong type is a warning, which
    /// is added to `warnings`. A placeholder fits anywhere. `path` is where the value goes.
    pub fn check(
        &mut self,
        schema: Schema,
        value: &Value,
        path: &[Step],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        self.check_at(schema, value, &|| Path(path.to_vec()), warnings)
    }

    fn check_at(
        &mut self,
        schema: Schema,
        value: &Value,
        path: &dyn Fn() -> Path,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        if schema == Schema::UNKNOWN || value.is_null() || value.text().is_some_and(is_placeholder) {
            return Ok(());
        }
        if let Some(kind) = self.kind(schema).map_err(|error| error.in_field(path().to_string()))? {
            let mismatch = || {
                let (path, wanted, given) = (path().to_string(), kind.describe(), value.describe());
                Diagnostic::new(format!("the schema says that {path} is {wanted}, but the value is {given}"))
                    .in_field(path)
            };
            if kind.shape() != value.shape() {
                let hint = "write the value as a list; a JSON patch appends one item if its path ends in `/-`";
                return Err(if kind == Kind::List { mismatch().hint(hint) } else { mismatch() });
            }
            if value.as_scalar().is_some_and(|scalar| !kind.admits(scalar.kind)) {
                let is_text = kind.admits(crate::yaml::ScalarKind::String);
                let hint =
                    if is_text { "put the value in quotes" } else { "write a value of that type, without quotes" };
                warnings.push(mismatch().hint(hint));
            } else if value.as_scalar().is_some_and(|scalar| is_octal_by_slip(scalar, path)) {
                let warning =
                    Diagnostic::new("a leading zero makes a number octal, so Kubernetes reads this one as less");
                warnings.push(warning.hint("write the number without leading zeros").in_field(path().to_string()));
            }
        }
        for (index, item) in value.items().iter().enumerate() {
            let schema = self.item(schema)?;
            self.check_at(schema, item, &|| path().join(Step::Index(index)), warnings)?;
        }
        value.entries().try_for_each(|(key, value)| {
            let schema = self.field(schema, key)?;
            self.check_at(schema, value, &|| path().join(Step::key(key)), warnings)
        })
    }
}
