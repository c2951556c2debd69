//! Makes one document mean what a function's output for it means, through the editor.

use super::ambiguous::AmbiguousTexts;
use super::plan::{self, EditAction, PlannedEdit, value_at, without_style};
use super::{anchors, markers, scalar_eq};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::ResourceId;
use crate::schema::ValueKind;
use crate::yaml::{ArrangedItem, Shape, Step, Value, steps_in};

/// Edits the resource, whose value is `old`, until it means `new`.
pub(super) fn apply_output(
    editor: &mut Editor,
    id: ResourceId,
    old: &Value,
    new: &Value,
    ambiguous: &AmbiguousTexts,
) -> Result<()> {
    editor.tree().budget.charge(pairing_effort(old, 0) + pairing_effort(new, 0))?;
    let mut edits = plan_for(editor, id, old, new, ambiguous);
    markers::check_losses(editor, id, old, &edits)?;
    // An anchor in one item of a `List` may have aliases in another.
    if editor.tree().has_aliases() && !editor.resources().resource(id).is_member {
        for edit_anchors in [anchors::edit_repeated, anchors::edit_merged] {
            if edit_anchors(editor, id, &edits)? {
                let now = editor.tree().document_value(editor.resources().root(id))?;
                edits = plan_for(editor, id, &now, new, ambiguous);
                for edit in &mut edits {
                    spell_as_sent(edit, old);
                }
            }
        }
    }
    for PlannedEdit { path, action } in edits {
        apply_edit(editor, &Field::new(id, path), &action)?;
    }
    Ok(())
}

/// Estimates the work of pairing list items, which reads each value once for each list that it lies in.
fn pairing_effort(value: &Value, lists: usize) -> usize {
    let inner = lists + usize::from(value.shape() == Shape::List);
    let own = lists * (2 + steps_in(value.text().map_or(0, str::len)));
    own + value.children().map(|child| pairing_effort(child, inner)).sum::<usize>()
}

/// Plans the edits, and then uses the schema to decide which ambiguous texts in them are strings.
fn plan_for(
    editor: &mut Editor,
    id: ResourceId,
    old: &Value,
    new: &Value,
    ambiguous: &AmbiguousTexts,
) -> Vec<PlannedEdit> {
    let mut edits = plan::edits(old, new, &mut |path| editor.merge_keys(&Field::new(id, path.clone())));
    for PlannedEdit { path, action } in &mut edits {
        let field = Field::new(id, path.clone());
        match action {
            EditAction::Quote(value) if editor.kind(&field).is_ok_and(|kind| kind == Some(ValueKind::String)) => {
                *action = EditAction::Set(value.clone());
            }
            EditAction::Set(value) => {
                let old = editor.node(&field).and_then(|old| editor.tree().kind(old));
                ambiguous.restore_strings(editor, &field, value, old);
            }
            EditAction::Arrange(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    if let ArrangedItem::New(value) = item {
                        ambiguous.restore_strings(editor, &field.child(Step::Index(index)), value, None);
                    }
                }
            }
            _ => {}
        }
    }
    edits
}

/// Makes an edit write the value as it was sent, where the function only respelt it. This matters for a place that
/// keeps its old value while its anchor changes.
fn spell_as_sent(PlannedEdit { path, action }: &mut PlannedEdit, old: &Value) {
    if let EditAction::Set(value) = action
        && let Some(sent) =
            value_at(old, path).filter(|sent| sent.text() != value.text() && scalar_eq::is_same(sent, value))
    {
        *value = without_style(sent);
        value.forget_own_comments();
    }
}

/// Makes one planned edit. A comment that has no room is left out, with a note.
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
