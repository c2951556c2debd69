//! The guesses that `inlay set --create` refuses to make.

use std::collections::BTreeMap;

use super::FieldSelection;
use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::{Editor, Field, IfMissing};
use crate::krm::{ResourceId, Segment};
use crate::yaml::{Path, Step};

/// A selection of several kinds, such as all resources of one name, is seldom meant for them all.
/// So a key is made in a custom kind only if its schema or another resource of that kind has it.
pub(super) fn ensure_kinds_have_field(
    editor: &mut Editor,
    selection: &FieldSelection,
    ids: &[ResourceId],
) -> Result<()> {
    let mut by_kind = BTreeMap::<_, Vec<ResourceId>>::new();
    for &id in ids {
        by_kind.entry(editor.resources().identity(id).kind.clone()).or_default().push(id);
    }
    if by_kind.len() < 2 {
        return Ok(());
    }
    for (kind, ids) in by_kind.iter().filter(|(kind, _)| !kind.is_empty() && !selection.selector.names_kind(kind)) {
        let Some(field) = editor.find(ids[0], &selection.query, IfMissing::Create)?.fields.into_iter().next() else {
            continue;
        };
        // Below a field of `spec`, resources of one kind differ as their authors please.
        let own_field = Field::new(ids[0], Path(field.path.iter().take(2).cloned().collect()));
        let (resources, tree) = (editor.resources(), editor.tree());
        let is_in_use =
            resources.of_kind(kind).into_iter().any(|id| tree.find(resources.root(id), &own_field.path).is_some());
        if is_in_use || editor.kind(&own_field)?.is_some() || editor.unknown_key(&field)?.is_some() {
            continue;
        }
        let message = format!(
            "cannot make {}: no {kind} has {}, and no schema says that it may",
            selection.query, own_field.path
        );
        let hint = format!("say with --kind which of {} are meant", listing(by_kind.keys()));
        return Err(editor.locate(Diagnostic::new(Code::CannotCreate, message).hint(hint), &own_field));
    }
    Ok(())
}

/// A new list item must be the one that the path names, or each run would add another.
pub(super) fn ensure_found_afterwards(editor: &Editor, selection: &FieldSelection, field: &Field) -> Result<()> {
    let (key, wanted, node) = match (selection.query.segments(), &field.path[..]) {
        ([.., Segment::Match { key, value }], _) => (key, value, editor.node(field)),
        ([.., Segment::Match { key, value }, _], [.., Step::Index(_), Step::Key(last)]) if last == key => {
            (key, value, editor.node(&field.parent()))
        }
        _ => return Ok(()),
    };
    if node.and_then(|item| editor.tree().get_dotted_text(item, key)).is_some_and(|text| text == wanted.as_str()) {
        return Ok(());
    }
    let example = if key.is_empty() { wanted.to_string() } else { format!("{{{key}: {wanted}}}") };
    Err(Diagnostic::new(
        Code::CannotCreate,
        format!("no item matches [{key}={wanted}], and the value would make another item than that"),
    )
    .hint(format!("to add that item, give {example:?} as the value, before the paths")))
}
