//! Carries out one planned edit.

use super::plan::Action;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};

pub(super) fn make(editor: &mut Editor, field: &Field, action: &Action) -> Result<()> {
    let outcome = match action {
        Action::Set(value) => editor.set_as_given(field, value).map(Ok),
        Action::Remove => editor.remove(field).map(Ok),
        Action::Arrange(items) => editor.arrange(field, items).map(Ok),
        Action::CommentBeside(comment) => editor.comment(field, comment),
        Action::CommentsAbove(comments) => editor.comment_above(field, comments),
        Action::Quote(_) => return Ok(()),
    };
    if let Err(why) = outcome.map_err(|error| editor.locate(error, field))? {
        editor.note_at(
            Diagnostic::new(Code::ChangeDropped, format!("a comment that the function added is left out: {why}")),
            field,
        );
    }
    Ok(())
}
