//! Guards the markers in a document, because no tool sets a field again once its marker has gone.

use rustc_hash::FxHashSet;

use super::plan::{EditAction, MARKERS, PlannedEdit, is_marker, value_at};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::ResourceId;
use crate::yaml::{ArrangedItem, Step, Value, is_directive};

/// Reports each marker that the edits would remove or replace. Replacing another tool's comment is an error.
pub(super) fn check_losses(editor: &mut Editor, id: ResourceId, old: &Value, edits: &[PlannedEdit]) -> Result<()> {
    for PlannedEdit { path, action } in edits {
        let field = || Field::new(id, path.clone());
        match action {
            EditAction::Arrange(items) => {
                for index in value_at(old, path).map(|list| unpaired(list, items)).unwrap_or_default() {
                    let message = "this item goes with its marker, as none of the list's new items is plainly the same";
                    let warning = Diagnostic::new(Code::MarkedField, message).hint("if one of them is, mark it again");
                    editor.warn_at(warning, &field().child(Step::Index(index)));
                }
            }
            EditAction::CommentBeside(new) => {
                let Some(old) = value_at(old, path).and_then(Value::comment) else { continue };
                if MARKERS.iter().any(|word| old.contains(word) && new.contains(word)) {
                    editor.note_at(
                        Diagnostic::new(Code::MarkedField, "the function gave this field another marker"),
                        &field(),
                    );
                } else if is_marker(old) || is_directive(old) {
                    let error = Diagnostic::new(
                        Code::UnsafeEdit,
                        "the function's marker would replace a comment that another tool reads",
                    );
                    let hint = "a line has room for one of them; remove the old comment, or exclude the resource from the step";
                    return Err(editor.locate(error.hint(hint), &field()));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Returns the old items that are removed with a marker which no new item has. If no item is new, they were plainly
/// deleted, and none is returned.
fn unpaired(list: &Value, items: &[ArrangedItem]) -> Vec<usize> {
    let mut kept = FxHashSet::default();
    let mut carried = FxHashSet::default();
    for item in items {
        match item {
            ArrangedItem::Keep(index) => drop(kept.insert(*index)),
            ArrangedItem::New(new) => carried.extend(markers(new)),
        }
    }
    let gone = list.items().iter().enumerate().filter(|(index, _)| kept.len() < items.len() && !kept.contains(index));
    gone.filter(|(_, item)| markers(item).iter().any(|it| !carried.contains(it))).map(|(index, _)| index).collect()
}

fn markers(value: &Value) -> Vec<&str> {
    value.comment().filter(|comment| is_marker(comment)).into_iter().chain(value.children().flat_map(markers)).collect()
}
