//! Writes one new marker.

use std::rc::Rc;

use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::{Cause, Editor, Field};
use crate::functions::setters::Pattern;

/// A field that holds the value of some setters.
pub(super) struct FieldMatch<'w> {
    pub field: Field,
    pub setters: Vec<&'w str>,
    /// The new marker, or why the field can have none.
    pub mark: std::result::Result<NewMarker, &'static str>,
}

/// A marker that is yet to be written.
pub(super) struct NewMarker {
    pub pattern: Pattern,
    /// The field's text, for the message.
    pub text: String,
    /// The comment beside the field, which moves to the line above.
    pub prose: Option<String>,
}

impl FieldMatch<'_> {
    /// Writes the marker, or warns that the field cannot have one.
    pub fn write(&self, editor: &mut Editor) -> Result<()> {
        let obstacle = match &self.mark {
            Ok(mark) => mark.write(editor, &self.field).map_err(|error| editor.locate(error, &self.field))?,
            Err(obstacle) => Some(obstacle.to_string()),
        };
        if let Some(obstacle) = obstacle {
            let message =
                format!("this field holds the value of {}, but is not marked: {obstacle}", listing(&self.setters));
            let warning = Diagnostic::new(Code::NotMarked, message)
                .hint("write its marker by hand if it should follow the setter");
            let is_secret = self.setters.iter().any(|name| editor.setter_sensitivity(name).is_secret());
            editor.warn_at(warning.hide_source_line(is_secret), &self.field);
        }
        Ok(())
    }
}

impl NewMarker {
    /// Writes the marker, and moves the old comment above the field. Returns the reason if the field has no place for a
    /// comment.
    fn write(&self, editor: &mut Editor, field: &Field) -> Result<Option<String>> {
        let comment = self.pattern.comment();
        let setters = listing(self.pattern.setters());
        // This message is marked as quoting a value, since a pattern's fixed text is part of one.
        let message =
            format!("Added line comment {:?} for field with value {:?}", comment.trim_start_matches("# "), self.text);
        editor.set_cause(&Rc::new(
            Cause::new(format!("setter {setters}"), format!("Added line comment for {setters}"))
                .with_detailed_message(message),
        ));
        if let Err(reason) = editor.comment(field, &comment)? {
            return Ok(Some(reason.to_string()));
        }
        let Some(prose) = &self.prose else { return Ok(None) };
        // A flow collection may have been written anew, so the field is looked up by its path.
        let field = &Field::new(field.resource, field.path.clone());
        // A document that the editor passes over keeps its comment where it was.
        if editor.node(field).and_then(|node| editor.tree().comment(node)) == Some(prose) {
            return Ok(None);
        }
        editor.set_cause(&Rc::new(Cause::new(format!("setter {setters}"), "Moved line comment to the line above")));
        if editor.comment_above(field, std::slice::from_ref(prose))?.is_err() {
            return Err(Diagnostic::new(
                Code::UnsafeEdit,
                "the marker would replace the comment beside this field, which cannot be moved",
            )
            .hint("move that comment to a line of its own, and run again"));
        }
        let note = Diagnostic::new(
            Code::CommentMoved,
            "the comment beside this field moves to the line above, to make room for the marker",
        );
        editor.note_at(note, field);
        Ok(None)
    }
}
