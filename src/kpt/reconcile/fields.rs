//! Makes one document mean what its answer means, through the editor.

use super::apply::make;
use super::plan::{self, Action, Edit, adopted, value_at};
use super::strings::Strings;
use super::{anchors, markers, scalar_eq};
use crate::diagnostic::Result;
use crate::edit::{Editor, Field};
use crate::krm::ResourceId;
use crate::schema::ValueKind;
use crate::yaml::{ArrangedItem, Shape, Step, Value, steps_in};

/// `old` is the resource as it is now.
pub(super) fn apply_output(
    editor: &mut Editor,
    id: ResourceId,
    old: &Value,
    new: &Value,
    strings: &Strings,
) -> Result<()> {
    editor.tree().budget.charge(pairing_effort(old, 0) + pairing_effort(new, 0))?;
    let mut edits = plan_for(editor, id, old, new, strings);
    markers::check_losses(editor, id, old, &edits)?;
    // An anchor in one item of a `List` may have aliases in another.
    if editor.tree().has_aliases() && !editor.resources().resource(id).is_member {
        for edit_anchors in [anchors::edit_repeated, anchors::edit_merged] {
            if edit_anchors(editor, id, &edits)? {
                let now = editor.tree().document_value(editor.resources().root(id))?;
                edits = plan_for(editor, id, &now, new, strings);
                edits.iter_mut().for_each(|edit| spell_as_sent(edit, old));
            }
        }
    }
    edits.into_iter().try_for_each(|Edit { path, action }| make(editor, &Field::new(id, path), &action))
}

/// Items are paired by their content, so each value is read again for each list that it lies in.
fn pairing_effort(value: &Value, lists: usize) -> usize {
    let inner = lists + usize::from(value.shape() == Shape::List);
    let own = lists * (2 + steps_in(value.text().map_or(0, str::len)));
    own + value.children().map(|child| pairing_effort(child, inner)).sum::<usize>()
}

fn plan_for(editor: &mut Editor, id: ResourceId, old: &Value, new: &Value, strings: &Strings) -> Vec<Edit> {
    let mut edits = plan::edits(old, new, &mut |path| editor.merge_keys(&Field::new(id, path.clone())));
    for Edit { path, action } in &mut edits {
        let field = Field::new(id, path.clone());
        match action {
            Action::Quote(value) if editor.kind(&field).is_ok_and(|kind| kind == Some(ValueKind::String)) => {
                *action = Action::Set(value.clone());
            }
            Action::Set(value) => {
                let old = editor.node(&field).and_then(|old| editor.tree().kind(old));
                strings.settle(editor, &field, value, old);
            }
            Action::Arrange(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    if let ArrangedItem::New(value) = item {
                        strings.settle(editor, &field.child(Step::Index(index)), value, None);
                    }
                }
            }
            _ => {}
        }
    }
    edits
}

/// A place that does not follow its anchor gets back the value that it had, not the function's reading of that.
fn spell_as_sent(Edit { path, action }: &mut Edit, old: &Value) {
    if let Action::Set(value) = action
        && let Some(sent) =
            value_at(old, path).filter(|sent| sent.text() != value.text() && scalar_eq::is_same(sent, value))
    {
        *value = adopted(sent);
        value.forget_own_comments();
    }
}
