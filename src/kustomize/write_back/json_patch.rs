//! Writes a change as operations of a JSON patch.

use super::Place;
use super::change::{Change, Operation, get};
use super::draft::Draft;
use super::identity::{earlier_ids, is_target};
use super::overlay::Overlay;
use crate::diagnostic::Result;
use crate::yaml::{NodeId, Step, Value};

/// The list of a kustomization that holds a patch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    Patches,
    /// This list runs after the overlay's own namespace, prefix, suffix, labels and annotations.
    PatchesJson6902,
}

impl Stage {
    pub fn key(self) -> &'static str {
        match self {
            Self::Patches => "patches",
            Self::PatchesJson6902 => "patchesJson6902",
        }
    }
}

/// Returns the operations for a change. Each named item on the way gets a `test` first, so that the build fails
/// rather than changes another item if the base's order changes.
pub fn operations(overlay: &Overlay, change: &Change, stage: Stage) -> Option<Vec<Value>> {
    let resource = overlay.resource(change);
    let mut path = pointer(&change.path);
    let mut value = change.new_value().cloned();
    if change.is_rename() && stage == Stage::Patches {
        value = Some(Value::string(overlay.without_affixes(value?.text()?)?));
    }
    let mut tested = change.path.len();
    let name = match change.operation {
        Operation::Set(_) if change.old_value(resource).is_some() => "replace",
        Operation::Set(_) => "add",
        Operation::InsertItem { length, .. } => {
            if change.path.last() == Some(&Step::Index(length)) {
                path = pointer(change.parent_path()) + "/-";
            }
            tested -= 1;
            "add"
        }
        Operation::RemoveKey | Operation::RemoveItem { .. } => "remove",
    };
    let items = (1..=tested).map(|depth| &change.path[..depth]).filter(|it| matches!(it, [.., Step::Index(_)]));
    let tests = items.filter_map(|item| {
        let name = Value::string(get(&resource.root, item)?.get_text("name")?);
        Some(operation("test", &(pointer(item) + "/name"), Some(name)))
    });
    Some(tests.chain([operation(name, &path, value)]).collect())
}

fn operation(name: &str, path: &str, value: Option<Value>) -> Value {
    let header = [("op", Value::string(name)), ("path", Value::string(path))];
    Value::map(header.into_iter().chain(value.map(|value| ("value", value))))
}

fn pointer(path: &[Step]) -> String {
    let token = |step: &Step| match step {
        Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
        Step::Index(index) => format!("/{index}"),
        Step::Inside => String::new(),
    };
    path.iter().map(token).collect()
}

/// Appends operations to a list of them, but for the tests that it has already.
pub fn append(draft: &mut Draft, list: NodeId, mut operations: Vec<Value>) -> Result<()> {
    let tree = &mut draft.tree;
    operations
        .retain(|new| new.get_text("op") != Some("test") || !tree.items(list).any(|old| tree.has_value(old, new)));
    Ok(tree.insert_at(list, &[], tree.len(list), &operations)?)
}

/// Adds the change to the overlay's last inline JSON patch for the resource.
pub fn add_to_existing(draft: &mut Draft, change: &Change, stage: Stage) -> Result<Option<Place>> {
    let ids = earlier_ids(draft.overlay.resource(change));
    let list = draft.entries(stage.key()).into_iter().rev().find_map(|entry| {
        draft.tree.get(entry, "target").filter(|&target| is_target(&draft.tree, target, &ids))?;
        let list = draft.open_string(draft.tree.get(entry, "patch")?)?;
        draft.tree.item(list, 0).and_then(|first| draft.tree.get(first, "op")).map(|_| list)
    });
    let Some((list, operations)) = list.zip(operations(draft.overlay, change, stage)) else { return Ok(None) };
    append(draft, list, operations)?;
    Ok(Some(draft.place_of(list)))
}
