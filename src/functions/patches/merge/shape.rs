//! Refuses a patch's value that would take the place of data of another shape.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::schema::discards_other_shape;
use crate::yaml::{Shape, Value};

/// Fails if `patch` would discard a string, a list or a mapping by being none itself. Where a schema
/// describes the field, that decides instead.
pub(super) fn ensure_same_shape(editor: &mut Editor, field: &Field, patch: &Value) -> Result<()> {
    let Some(old) = editor.node(field).filter(|&old| discards_other_shape(editor.tree(), old, patch)) else {
        return Ok(());
    };
    if editor.kind(field)?.is_some() {
        return Ok(());
    }
    let override_hint = match patch.shape() {
        Shape::List => "add the entry `- $patch: replace` to put the list in its place",
        Shape::Map => "add `$patch: replace` to put the mapping in its place",
        Shape::Scalar => "use op: replace in a JSON patch to put the value in its place",
    };
    let old = editor.tree().describe(old);
    let message = format!("{} is {old}, but the patch has {} there", field.path, patch.describe());
    Err(Diagnostic::new(Code::TypeMismatch, message).hint(format!("give {old} to keep it one, or {override_hint}")))
}
