//! The guesses that `inlay set --create` refuses to make.

use std::collections::BTreeMap;

use super::{FieldSelection, ValueArgument};
use crate::diagnostic::{Code, Diagnostic, Result, is_typo, listing};
use crate::edit::{Editor, Field, IfMissing};
use crate::krm::{ResourceId, Segment};
use crate::yaml::{Path, Step};

/// Refuses to make a field in a custom kind that is selected among other kinds, unless its schema or another resource
/// of that kind has the field.
///
/// A selection of several kinds, such as all resources of one name, is seldom meant for them all.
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
        // Only two keys are compared, since resources of one kind differ freely below a field of `spec`.
        let own_field = Field::new(ids[0], Path(field.path.iter().take(2).cloned().collect()));
        let resources = editor.resources();
        let tree = editor.tree();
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

/// Refuses to make a key that is one letter from a key beside it, unless a schema has the key or the path quotes it.
pub(super) fn ensure_no_typo_of_sibling(editor: &mut Editor, selection: &FieldSelection, field: &Field) -> Result<()> {
    let fields = std::iter::successors(Some(field.clone()), |field| (field.path.len() > 1).then(|| field.parent()));
    let Some(first_new) = fields.take_while(|field| editor.node(field).is_none()).last() else { return Ok(()) };
    let Some(key) = first_new.path.last().and_then(Step::as_key) else { return Ok(()) };
    let parent = first_new.parent();
    let tree = editor.tree();
    let entries = editor.node(&parent).into_iter().flat_map(|map| tree.entries(map));
    let Some(sibling) = entries.filter_map(|(key, _)| tree.text(key)).find(|sibling| is_typo(key, sibling)) else {
        return Ok(());
    };
    let sibling = sibling.into_owned();
    let quoted = format!("{key:?}");
    if selection.query.to_string().contains(&quoted) || editor.kind(&first_new)?.is_some() {
        return Ok(());
    }
    let sibling = editor.sensitivity(&parent).quote(&sibling);
    let message = format!("cannot make {}: the key {quoted} is nearly the same as one beside it", selection.query);
    let hint = format!("did you mean {sibling}? If the new key is right, write it in the path as [{quoted}]");
    Err(editor.locate(Diagnostic::new(Code::LikelyTypo, message).hint(hint), &parent))
}

/// Refuses a new list item that the path's `[key=value]` does not match, since each run would add another.
pub(super) fn ensure_found_afterwards(
    editor: &Editor,
    selection: &FieldSelection,
    field: &Field,
    value: &ValueArgument,
) -> Result<()> {
    let (key, wanted, item) = match (selection.query.segments(), &field.path[..]) {
        ([.., Segment::Match { key, value }], _) => (key, value, field.clone()),
        ([.., Segment::Match { key, value }, _], [.., Step::Index(_), Step::Key(last)]) if last == key => {
            (key, value, field.parent())
        }
        _ => return Ok(()),
    };
    let written = editor.node(&item).and_then(|item| editor.tree().get_dotted_text(item, key));
    if written.as_deref() == Some(wanted.as_str()) {
        return Ok(());
    }
    let give = |example: &str| format!("to add that item, give {example:?} as the value, before the paths");
    let hint = if key.is_empty() {
        give(wanted)
    } else if written.is_some() {
        format!("give the same {key} in the path and in the value")
    } else if let Some(entries) = value.text.strip_prefix('{').map(str::trim_start)
        && !key.contains('.')
        && wanted.chars().all(|letter| letter.is_alphanumeric() || "-_./".contains(letter))
        && !editor.sensitivity(field).is_secret()
    {
        let comma = if entries.starts_with('}') { "" } else { ", " };
        give(&format!("{{{key}: {wanted}{comma}{entries}"))
    } else {
        format!("to add that item, give a mapping as the value, with {wanted:?} as its {key}")
    };
    let message = format!("no item matches [{key}={wanted}], and the value would make another item than that");
    Err(Diagnostic::new(Code::CannotCreate, message).hint(hint))
}
