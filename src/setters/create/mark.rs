//! Writes one new marker.

use std::rc::Rc;

use crate::edit::{Cause, Editor, Field};
use crate::krm::{Diagnostic, Result, listing};
use crate::setters::marker::Pattern;

pub(super) struct Mark {
    pub field: Field,
    pub pattern: Pattern,
    pub text: String,
    /// The warning, if the marker takes the place of a comment.
    pub loss: Option<Diagnostic>,
    /// That comment, if it may move to the line above instead.
    pub prose: Option<String>,
    pub is_unique: Result<()>,
}

impl Mark {
    pub fn write(self, editor: &mut Editor) -> Result<()> {
        let (comment, setters) = (self.pattern.comment(), listing(self.pattern.setters()));
        // The rest of a pattern is part of the value.
        let message =
            format!("Added line comment {:?} for field with value {:?}", comment.trim_start_matches("# "), self.text);
        editor.resume(&Rc::new(
            Cause::new(format!("setter {setters}"), format!("Added line comment for {setters}")).quoting(message),
        ));
        let outcome = self.is_unique.clone().and_then(|()| editor.comment(&self.field, &comment));
        let warning = match outcome.map_err(|error| editor.locate(error, &self.field))? {
            Ok(()) if self.move_prose(editor, &setters)? => None,
            Ok(()) => self.loss,
            Err(why) => Some(unmarked(&setters, &why.to_string())),
        };
        warning.into_iter().for_each(|warning| editor.warn_at(warning, &self.field));
        Ok(())
    }

    /// Tells whether the old comment has found a place.
    fn move_prose(&self, editor: &mut Editor, setters: &str) -> Result<bool> {
        let Some(prose) = &self.prose else { return Ok(false) };
        // An encrypted document is passed over, and keeps its comment where it was.
        if editor.package().resource(self.field.resource).seal.is_some() {
            return Ok(editor.node(&self.field).and_then(|node| editor.tree().comment(node)) == Some(prose));
        }
        editor.resume(&Rc::new(Cause::new(format!("setter {setters}"), "Moved line comment to the line above")));
        let has_moved = editor.comment_above(&self.field, std::slice::from_ref(prose))?.is_ok();
        if has_moved {
            let note =
                Diagnostic::new("the comment beside this field moves to the line above, to make room for the marker");
            editor.note_at(note, &self.field);
        }
        Ok(has_moved)
    }
}

pub(super) fn unmarked(setters: &str, obstacle: &str) -> Diagnostic {
    Diagnostic::new(format!("this field holds the value of {setters}, but is not marked: {obstacle}"))
        .hint("add a marker by hand if it should follow the setter")
}
