//! Says when an answer costs a field its marker, after which no tool would set that field again.

use rustc_hash::FxHashSet;

use super::plan::{Action, Edit, value_at};
use crate::edit::{Editor, Field};
use crate::krm::{Diagnostic, ResourceId};
use crate::yaml::{Item, Step, Value};

pub(super) fn report_losses(editor: &mut Editor, id: ResourceId, old: &Value, edits: &[Edit]) {
    for Edit { path, action } in edits {
        let field = || Field::new(id, path.clone());
        match action {
            Action::Arrange(items) => {
                for index in value_at(old, path).map(|list| unpaired(list, items)).unwrap_or_default() {
                    let message = "this item goes with its marker, as none of the list's new items is plainly the same";
                    let warning = Diagnostic::new(message).hint("if one of them is, mark it again");
                    editor.warn_at(warning, &field().child(Step::Index(index)));
                }
            }
            Action::CommentBeside(new) if value_at(old, path).and_then(Value::comment).is_some_and(is_marker) => {
                if is_marker(new) {
                    editor.note_at(Diagnostic::new("the function gave this field another marker"), &field());
                } else {
                    let warning = Diagnostic::new("a comment from the function replaces this field's marker");
                    editor.warn_at(warning.hint("to keep the marker, have the comment put above the field"), &field());
                }
            }
            _ => {}
        }
    }
}

/// The items that go with a marker which no new item has, if there are new ones.
fn unpaired(list: &Value, items: &[Item]) -> Vec<usize> {
    let (mut kept, mut carried) = (FxHashSet::default(), FxHashSet::default());
    for item in items {
        match item {
            Item::Keep(index) => drop(kept.insert(*index)),
            Item::New(new) => carried.extend(markers(new)),
        }
    }
    let gone = list.items().iter().enumerate().filter(|(index, _)| kept.len() < items.len() && !kept.contains(index));
    gone.filter(|(_, item)| markers(item).iter().any(|it| !carried.contains(it))).map(|(index, _)| index).collect()
}

fn markers(value: &Value) -> Vec<&str> {
    value.comment().filter(|comment| is_marker(comment)).into_iter().chain(value.children().flat_map(markers)).collect()
}

fn is_marker(comment: &str) -> bool {
    comment.contains("kpt-set") || comment.contains("$imagepolicy")
}
