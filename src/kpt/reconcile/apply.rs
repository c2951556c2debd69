//! Carries out one planned edit.

use super::plan::EditAction;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};

pub(super) fn apply_edit(editor: &mut Editor, field: &Field, action: &EditAction) -> Result<()> {
    let outcome = match action {
        EditAction::Set(value) => editor.set_as_given(field, value).map(Ok),
        EditAction::Remove => editor.remove(field).map(Ok),
        EditAction::Arrange(items) => editor.arrange(field, items).map(Ok),
        EditAction::CommentBeside(comment) => editor.comment(field, comment),
        EditAction::CommentsAbove(comments) => editor.comment_above(field, comments),
        EditAction::Quote(_) => return Ok(()),
    };
    if let Err(reason) = outcome.map_err(|error| editor.locate(error, field))? {
        editor.note_at(
            Diagnostic::new(Code::ChangeDropped, format!("a comment that the function added is left out: {reason}")),
            field,
        );
    }
    Ok(())
}
