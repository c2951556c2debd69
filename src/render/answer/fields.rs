//! Makes one document mean what its answer means, through the editor.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{self, Action, Edit};
use super::respelt::hash;
use crate::edit::{Editor, Field};
use crate::krm::{Diagnostic, ResourceId, Result};
use crate::yaml::{Data, Item, NodeId, Path, Step, Value};

/// `old` is the resource as it is now.
pub fn lay_back(editor: &mut Editor, id: ResourceId, old: &Value, new: &Value) -> Result<()> {
    let mut edits = plan_for(editor, id, old, new);
    if editor.tree().has_aliases() && edit_anchors(editor, id, &edits)? {
        let now = editor.tree().document_value(editor.package().root(id))?;
        edits = plan_for(editor, id, &now, new);
    }
    for Edit { path, action } in edits {
        let field = Field::new(id, path);
        make(editor, &field, action).map_err(|error| editor.locate(error, &field))?;
    }
    Ok(())
}

fn plan_for(editor: &mut Editor, id: ResourceId, old: &Value, new: &Value) -> Vec<Edit> {
    plan::edits(old, new, &mut |path| editor.merge_keys(&Field::new(id, path.clone())))
}

fn make(editor: &mut Editor, field: &Field, action: Action) -> Result<()> {
    let commented = match action {
        Action::Set(value) => return editor.set_as_given(field, &value),
        Action::Remove => return editor.remove(field),
        Action::Arrange(items) => return editor.arrange(field, &items),
        Action::CommentBeside(comment) => editor.comment(field, &comment)?,
        Action::CommentsAbove(comments) => editor.comment_above(field, &comments)?,
    };
    if let Err(why) = commented {
        editor.note_at(Diagnostic::new(format!("a comment that the function added is left out: {why}")), field);
    }
    Ok(())
}

/// An edit that is wanted in several places which show one node is made at that node, so that its
/// aliases stay. Tells whether there were any; the plan must then be made again.
fn edit_anchors(editor: &mut Editor, id: ResourceId, edits: &[Edit]) -> Result<bool> {
    let (tree, root) = (editor.tree(), editor.package().root(id));
    let mut counts: FxHashMap<(NodeId, u64), usize> = FxHashMap::default();
    let mut repeated = Vec::new();
    for edit in edits {
        let (key, change) = match (&edit.action, edit.path.last()) {
            (Action::Set(value), Some(Step::Key(key))) if tree.find(root, &edit.path).is_none() => {
                (Some(key), hash((key, value)))
            }
            (Action::Set(value), _) => (None, hash(value)),
            (Action::Remove, Some(Step::Key(key))) => (Some(key), hash(key)),
            (Action::Arrange(items), _) => (None, hash(items)),
            _ => continue,
        };
        let path = &edit.path[..edit.path.len() - usize::from(key.is_some())];
        let Some(node) = tree.find(root, path).map(|node| tree.resolve(node)) else { continue };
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
        let mut value = editor.tree().value(*node)?;
        match (action, key) {
            (Action::Set(new), Some(key)) => value.insert(key, new.clone()),
            (Action::Set(new), None) => value = new.clone(),
            (Action::Arrange(items), _) => {
                let item = |item: &Item| match item {
                    Item::Keep(index) => value.items().get(*index).cloned(),
                    Item::New(new) => Some(new.clone()),
                };
                value.data = Data::List(items.iter().filter_map(item).collect());
            }
            (_, key) => drop(key.and_then(|key| value.remove(key))),
        }
        editor.set_with_aliases(field, *node, &value).map_err(|error| editor.locate(error, field))?;
    }
    Ok(!repeated.is_empty())
}
