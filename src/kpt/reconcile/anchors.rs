//! Makes edits at an anchor, so that its aliases and merge keys can stay.
//!
//! After either kind of edit the plan must be made again. It then gives its own value to each place that is to
//! differ from the anchor.

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::apply_edit;
use super::plan::{EditAction, PlannedEdit};
use super::scalar_eq::hash;
use crate::diagnostic::Result;
use crate::edit::{Editor, Field};
use crate::krm::ResourceId;
use crate::yaml::{ArrangedItem, Data, NodeId, Path, Shape, Step};

/// Makes at the anchor each edit that the plan has for several places which show one node. Returns whether there were
/// any.
pub(super) fn edit_repeated(editor: &mut Editor, id: ResourceId, edits: &[PlannedEdit]) -> Result<bool> {
    let tree = editor.tree();
    let root = editor.resources().root(id);
    let mut counts: FxHashMap<(NodeId, u64), usize> = FxHashMap::default();
    let mut repeated = Vec::new();
    let mut anchor_paths = FxHashMap::default();
    for edit in edits {
        let (key, change) = match (&edit.action, edit.path.last()) {
            (EditAction::Set(value), Some(Step::Key(key))) if tree.find(root, &edit.path).is_none() => {
                (Some(key), hash((key, value)))
            }
            (EditAction::Set(value), _) => (None, hash(value)),
            (EditAction::Remove, Some(Step::Key(key))) => (Some(key), hash(key)),
            (EditAction::Arrange(items), _) => (None, hash(items)),
            _ => continue,
        };
        let path = &edit.path[..edit.path.len() - usize::from(key.is_some())];
        let Some(node) = tree.find(root, path).map(|node| tree.resolve(node)) else { continue };
        if tree.find_written(root, path).is_some() {
            anchor_paths.insert(node, path);
        }
        let count = counts.entry((node, change)).or_default();
        *count += 1;
        if *count == 2 {
            repeated.push((node, Field::new(id, Path(path.to_vec())), key, &edit.action));
        }
    }
    // A node takes one new value or one new order, though its aliases may ask for several.
    let mut seen = FxHashSet::default();
    repeated.retain(|&(node, _, key, _)| seen.insert((node, key)));
    for (node, field, key, action) in &repeated {
        // The list is rearranged and not replaced, since replacing it would pair its items again, less accurately.
        let anchor_path =
            anchor_paths.get(node).filter(|anchor_path| editor.tree().find_written(root, anchor_path) == Some(*node));
        if let (EditAction::Arrange(_), Some(anchor_path)) = (action, anchor_path) {
            editor.with_aliases_following(|editor| {
                apply_edit(editor, &Field::new(id, Path(anchor_path.to_vec())), action)
            })?;
            continue;
        }
        let mut value = editor.tree().value(*node)?;
        match (action, key) {
            (EditAction::Set(new), Some(key)) => value.insert(key, new.clone()),
            (EditAction::Set(new), None) => value = new.clone(),
            (EditAction::Arrange(items), _) => {
                let item = |item: &ArrangedItem| match item {
                    ArrangedItem::Keep(index) => value.items().get(*index).cloned(),
                    ArrangedItem::New(new) => Some(new.clone()),
                };
                value.data = Data::List(items.iter().filter_map(item).collect());
            }
            (_, Some(key)) => drop(value.remove(key)),
            (_, None) => {}
        }
        editor.set_with_aliases(field, *node, &value).map_err(|error| editor.locate(error, field))?;
    }
    Ok(!repeated.is_empty())
}

/// Makes the edits within anchors that only merge keys refer to, since a key beside the `<<` can override such an
/// edit. Returns whether there were any.
pub(super) fn edit_merged(editor: &mut Editor, id: ResourceId, edits: &[PlannedEdit]) -> Result<bool> {
    let tree = editor.tree();
    let root = editor.resources().root(id);
    let mut removals: FxHashMap<Option<NodeId>, usize> = FxHashMap::default();
    for edit in edits.iter().filter(|edit| matches!(edit.action, EditAction::Remove)) {
        *removals.entry(tree.find(root, &edit.path)).or_default() += 1;
    }
    let is_merged = |PlannedEdit { path, action }: &&PlannedEdit| {
        let node = tree.find(root, path);
        // A value that is removed here would be written again from the output, without its comments.
        let loses_nothing = match action {
            EditAction::Set(_) => node.is_none_or(|node| tree.shape(node) == Shape::Scalar),
            EditAction::Remove => removals.get(&node).is_some_and(|&count| count > 1),
            EditAction::Arrange(items) => {
                node.map(|list| tree.len(list))
                    == Some(items.iter().filter(|it| matches!(it, ArrangedItem::Keep(_))).count())
            }
            _ => false,
        };
        let path = &path[..path.len().saturating_sub(usize::from(node.is_none()))];
        loses_nothing && tree.find_written(root, path).is_some_and(|node| tree.is_only_merged(node))
    };
    let chosen: Vec<&PlannedEdit> = edits.iter().filter(is_merged).collect();
    for PlannedEdit { path, action } in &chosen {
        editor.with_aliases_following(|editor| apply_edit(editor, &Field::new(id, path.clone()), action))?;
    }
    Ok(!chosen.is_empty())
}
