//! Converts a value that has types of its own, as a patch's does, to the types of the field that it goes to.

use super::typing::is_unintended_octal;
use super::{Schema, Schemas, ValueKind, is_placeholder};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::yaml::{Data, Path, Scalar, ScalarKind, Step, Style, Value};

impl Schemas {
    /// Returns a converted copy of the value if some scalar in it needs another type, as `8080` does in a string
    /// field. A value that cannot have its field's type is an error. `path` is where the value goes.
    pub fn conform(&mut self, schema: Schema, value: &Value, path: &[Step]) -> Result<Option<Value>> {
        self.conform_at(schema, value, &|| Path(path.to_vec()))
    }

    fn conform_at(&mut self, schema: Schema, value: &Value, path: &dyn Fn() -> Path) -> Result<Option<Value>> {
        if schema == Schema::UNKNOWN || value.is_null() || value.text().is_some_and(is_placeholder) {
            return Ok(None);
        }
        if let Some(kind) = self.kind(schema).map_err(|error| error.in_field(path().to_string()))? {
            if kind.shape() != value.shape() {
                let error = mismatch(kind, value, &path());
                let hint = "write the value as a list; a JSON patch appends one item if its path ends in `/-`";
                return Err(if kind == ValueKind::List { error.hint(hint) } else { error });
            }
            if let Some(scalar) = value.as_scalar() {
                return conform_scalar(kind, value, scalar, path);
            }
        }
        let mut copy = None;
        for (position, child) in value.children().enumerate() {
            let step =
                value.as_map().map_or(Step::Index(position), |entries| Step::Key(entries[position].0.text.clone()));
            let schema = match &step {
                Step::Key(key) => self.field(schema, key)?,
                _ => self.item(schema)?,
            };
            let Some(retyped) = self.conform_at(schema, child, &|| path().join(step.clone()))? else { continue };
            match &mut copy.get_or_insert_with(|| value.clone()).data {
                Data::List(items) => items[position] = retyped,
                Data::Map(entries) => entries[position].1 = retyped,
                Data::Scalar(_) => {}
            }
        }
        Ok(copy)
    }
}

fn conform_scalar(kind: ValueKind, value: &Value, given: &Scalar, path: &dyn Fn() -> Path) -> Result<Option<Value>> {
    let retyped = if kind.admits(given.kind) {
        None
    } else if kind.admits(ScalarKind::String) {
        Some(Scalar::string(&given.text))
    } else {
        let bare = Scalar::plain(&given.text);
        if bare.kind == ScalarKind::Null || !kind.admits(bare.kind) || value.tag().is_some() {
            return Err(mismatch(kind, value, &path()).hint(format!("write {}", kind.describe())));
        }
        Some(bare)
    };
    if is_unintended_octal(retyped.as_ref().unwrap_or(given), path) {
        return Err(Diagnostic::new(
            Code::OctalNumber,
            "a leading zero makes a number octal, so Kubernetes would read this one as less",
        )
        .hint("write the number without leading zeros")
        .in_field(path().to_string()));
    }
    Ok(retyped.map(|scalar| {
        let mut retyped = value.with_data(Data::Scalar(scalar));
        retyped.style = Style::Auto;
        retyped
    }))
}

fn mismatch(kind: ValueKind, value: &Value, path: &Path) -> Diagnostic {
    Diagnostic::new(
        Code::TypeMismatch,
        format!("the schema says that {path} is {}, but the value is {}", kind.describe(), value.describe()),
    )
    .in_field(path.to_string())
}
