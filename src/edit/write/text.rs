//! Writes plain text, such as a setter's value, as the type that its field calls for.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::schema::{TextTarget, TypeError, TypeSource, is_string_map_key, is_version_name};
use crate::yaml::{Scalar, ScalarKind, Step};

/// Does the same as [`Editor::marker_hint`] for the comment beside a value.
pub fn marker_hint(comment: &str) -> Option<&'static str> {
    match comment {
        comment if comment.contains("kpt-set") => {
            Some("give the setter its new value too, or the next render undoes this")
        }
        comment if comment.contains("$imagepolicy") => Some("Flux will write what that ImagePolicy selects"),
        _ => None,
    }
}

impl Editor {
    /// Writes text as the type that the field calls for, and returns whether anything changed.
    ///
    /// Setting both fields to `8080`:
    ///
    /// ```diff
    /// -containerPort: 80
    /// -value: http
    /// +containerPort: 8080
    /// +value: "8080"
    /// ```
    pub fn set_text(&mut self, field: &Field, text: &str, writer: TypeSource) -> Result<bool> {
        let scalar = self.typed(field, text, writer)?;
        self.set_unchecked(field, &scalar.into())
    }

    /// Returns the scalar that [`Self::set_text`] would write. An error does not quote `text`.
    pub fn typed(&mut self, field: &Field, text: &str, writer: TypeSource) -> Result<Scalar> {
        let kind = self.kind(field)?;
        let slot = TextTarget { tree: self.tree(), path: &field.path, kind, old: self.node(field) };
        slot.typed(text, writer).map_err(|misfit| self.refusal(field, &misfit))
    }

    /// Returns whether the field overrules the type of a scalar that was given as part of a list or a mapping.
    pub fn decides_type(&mut self, field: &Field, given: ScalarKind) -> Result<bool> {
        let is_version =
            given.is_number() && field.path.iter().rev().find_map(Step::as_key).is_some_and(is_version_name);
        let is_label = matches!(&field.path[..], [.., Step::Key(map), Step::Key(_)] if is_string_map_key(map));
        Ok(given != ScalarKind::Null && (is_version || is_label || self.kind(field)?.is_some()))
    }

    /// If a setter or Flux has a marker on the field, returns a hint that it will overwrite a direct edit.
    pub fn marker_hint(&self, field: &Field) -> Option<&'static str> {
        marker_hint(self.tree().comment(self.node(field)?)?)
    }

    fn refusal(&self, field: &Field, misfit: &TypeError) -> Diagnostic {
        match misfit {
            TypeError::Not(kind) => Diagnostic::new(
                Code::TypeMismatch,
                format!("the schema says that this field is {}, and the value is not one", kind.describe()),
            ),
            TypeError::Octal(reading) => Diagnostic::new(
                Code::OctalNumber,
                format!(
                    "a leading zero makes a number octal, so Kubernetes would read this one as {}",
                    self.sensitivity(field).show(&reading.to_string())
                ),
            )
            .hint("write the number without leading zeros"),
            TypeError::Ambiguous(kind) => Diagnostic::new(
                Code::AmbiguousType,
                format!(
                    "this field holds a string and the value reads as {0}, and no schema says which the field is",
                    kind.describe()
                ),
            )
            .hint(format!(
                "for a string, put quotes around the old value, or give `inlay set` --string; for {0}, write the old \
                 value as {0} or in capitals, or give the field a type under `schemas` or with --schema",
                kind.describe()
            )),
        }
    }
}
