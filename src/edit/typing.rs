//! Writes text, which has no type until it meets a field.

use super::editor::Editor;
use super::field::Field;
use crate::krm::Result;
use crate::schema::{Writer, typed_scalar};
use crate::yaml::Scalar;

impl Editor {
    /// Writes text as the type that the field calls for.
    pub fn set_text(&mut self, field: &Field, text: &str, writer: Writer) -> Result<bool> {
        let scalar = self.typed(field, text, writer)?;
        self.set_unchecked(field, &scalar.into())
    }

    /// What [`Self::set_text`] would write. The error does not quote `text`.
    pub fn typed(&mut self, field: &Field, text: &str, writer: Writer) -> Result<Scalar> {
        let kind = self.kind(field)?;
        typed_scalar(self.tree(), text, kind, self.node(field), writer)
    }
}
