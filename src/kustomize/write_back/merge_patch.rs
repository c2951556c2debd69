//! Writes a change into a strategic merge patch.
//!
//! kustomize moves the items that a patch names to the front of their list. To keep the order, a patch must name the
//! items before the one that it changes too.

use super::Place;
use super::change::{Change, Operation};
use super::draft::Draft;
use super::identity::{earlier_ids, is_target};
use crate::diagnostic::Result;
use crate::kustomize::model::{Resource, Schema};
use crate::yaml::{NodeId, Shape, Step, Tree, Value};

/// The most items that an existing patch gains only to keep their place. A JSON patch is plainer than more of them.
const MAX_PLACEHOLDERS: usize = 2;

/// A change in the terms of a merge patch.
pub struct Fragment {
    segments: Vec<Segment>,
    leaf: Value,
}

enum Segment {
    Key(String),
    /// A list's item, by its merge keys, with the merge keys of the items that must stay before it.
    Item {
        keys: Value,
        preceding: Vec<Value>,
    },
}

impl Fragment {
    /// Returns none if the field is in a list with no merge key, or says which resource or item is meant.
    pub fn of(resource: &Resource, change: &Change) -> Option<Self> {
        let mut schema = Schema::of_object(None, &resource.root).unwrap_or(Schema::Unknown);
        let mut value = Some(&resource.root).filter(|_| !change.changes_identity())?;
        let mut leaf = change.new_value().cloned().unwrap_or_else(|| Value::plain("null"));
        let mut segments = Vec::new();
        for (depth, step) in change.path.iter().enumerate() {
            let rest = &change.path[depth + 1..];
            match step {
                Step::Key(key) => {
                    segments.push(Segment::Key(key.to_string()));
                    schema = schema.field(key);
                    value = value.get(key).unwrap_or(value);
                }
                &Step::Index(index) => {
                    let names = schema.merge_keys().filter(|names| !names.is_empty())?;
                    let keys_of = |item: &Value| {
                        item.get(names[0])?;
                        let mut keys =
                            Value::map(names.iter().filter_map(|&name| Some((name, item.get(name)?.clone()))));
                        keys.forget_style();
                        Some(keys)
                    };
                    let (item, preceding) = match (&change.operation, rest) {
                        (Operation::InsertItem { item, .. }, []) => (item, &[][..]),
                        (Operation::RemoveItem { .. }, []) => (value.items().get(index)?, &[][..]),
                        (_, [Step::Key(key)]) if names.contains(&key.as_str()) => return None,
                        _ => (value.items().get(index)?, &value.items()[..index]),
                    };
                    let keys = keys_of(item)?;
                    if rest.is_empty() && change.new_value().is_none() {
                        leaf = keys.clone();
                        leaf.insert("$patch", Value::string("delete"));
                    }
                    segments
                        .push(Segment::Item { keys, preceding: preceding.iter().map(keys_of).collect::<Option<_>>()? });
                    (schema, value) = (schema.items(), item);
                }
                Step::Inside => return None,
            }
        }
        Some(Self { segments, leaf })
    }

    /// Writes the fragment into the patch at `root`, and returns the node that has changed. It does nothing if that
    /// takes more than `placeholders` items that only keep their place.
    pub fn write(&self, draft: &mut Draft, root: NodeId, mut placeholders: usize) -> Result<Option<NodeId>> {
        let tree = &mut draft.tree;
        let mut node = root;
        for (depth, segment) in self.segments.iter().enumerate() {
            let rest = &self.segments[depth + 1..];
            match segment {
                Segment::Key(key) => match tree.get(node, key).filter(|&it| tree.shape(it) != Shape::Scalar) {
                    Some(child) if !rest.is_empty() && !tree.is_alias(child) => node = child,
                    Some(_) if !rest.is_empty() => return Ok(None),
                    _ => {
                        let Some(value) = self.nest(rest, &mut placeholders) else { return Ok(None) };
                        return Ok(tree.set_at(node, &[Step::key(key)], &value)?.then_some(node));
                    }
                },
                Segment::Item { keys, .. } => match position_of(tree, node, keys) {
                    Some(index) if rest.is_empty() => {
                        return Ok(tree.set_at(node, &[Step::Index(index)], &self.leaf)?.then_some(node));
                    }
                    Some(index) => node = tree.item(node, index).unwrap_or(node),
                    None => {
                        let is_named = |keys: &Value| position_of(tree, node, keys).is_some();
                        let Some(items) = self.items(segment, rest, &is_named, &mut placeholders) else {
                            return Ok(None);
                        };
                        tree.insert_at(node, &[], tree.len(node), &items)?;
                        return Ok(Some(node));
                    }
                },
            }
        }
        Ok(None)
    }

    /// Returns the value that leads through `segments` to the leaf.
    fn nest(&self, segments: &[Segment], placeholders: &mut usize) -> Option<Value> {
        match segments.split_first() {
            None => Some(self.leaf.clone()),
            Some((Segment::Key(key), rest)) => Some(Value::map([(key.as_str(), self.nest(rest, placeholders)?)])),
            Some((item, rest)) => self.items(item, rest, &|_| false, placeholders).map(Value::list),
        }
    }

    /// Returns the items that a list of the patch needs, besides those that it names already.
    fn items(
        &self,
        item: &Segment,
        rest: &[Segment],
        is_named: &dyn Fn(&Value) -> bool,
        placeholders: &mut usize,
    ) -> Option<Vec<Value>> {
        let Segment::Item { keys, preceding } = item else { return None };
        let mut items: Vec<Value> = preceding.iter().filter(|keys| !is_named(keys)).cloned().collect();
        *placeholders = placeholders.checked_sub(items.len())?;
        let mut own = keys.clone();
        for (key, value) in self.nest(rest, placeholders)?.entries() {
            own.insert(key, value.clone());
        }
        items.push(own);
        Some(items)
    }
}

/// Returns the index of the patch's item with these merge keys. It may leave out a second key, such as `protocol`.
fn position_of(tree: &Tree, list: NodeId, keys: &Value) -> Option<usize> {
    tree.items(list).position(|item| {
        let mut keys = keys.entries().enumerate();
        keys.all(|(at, (key, value))| tree.get_text(item, key).map_or(at > 0, |own| Some(&*own) == value.text()))
    })
}

/// Adds the change to one of the overlay's merge patches for the resource. `rank` counts them from the last.
pub fn add_to_existing(draft: &mut Draft, change: &Change, rank: usize) -> Result<Option<Place>> {
    let resource = draft.overlay.resource(change);
    let Some(patch) = patches_for(draft, resource).into_iter().rev().nth(rank) else { return Ok(None) };
    let Some(fragment) = Fragment::of(resource, change) else { return Ok(None) };
    Ok(fragment.write(draft, patch, MAX_PLACEHOLDERS)?.map(|node| draft.place_of(node)))
}

/// Returns the roots of the overlay's merge patches for a resource, in the order in which they run.
fn patches_for(draft: &mut Draft, resource: &Resource) -> Vec<NodeId> {
    let entries = [draft.entries("patchesStrategicMerge"), draft.entries("patches")].concat();
    let ids = if entries.is_empty() { Vec::new() } else { earlier_ids(resource) };
    let mut roots = Vec::new();
    for entry in entries {
        let target = draft.tree.get(entry, "target");
        if target.is_some_and(|target| !is_target(&draft.tree, target, &ids)) {
            continue;
        }
        let Some(top) = documents_of(draft, entry) else { continue };
        let tree = &draft.tree;
        let has_identity = |root| {
            let metadata = |key| tree.get(root, "metadata").and_then(|metadata| tree.get_text(metadata, key));
            let namespace = metadata("namespace").unwrap_or("default".into());
            ids.iter().any(|id| {
                tree.get_text(root, "kind").as_deref() == Some(&id.gvk.kind)
                    && metadata("name").as_deref() == Some(&id.name)
                    && (resource.id.is_cluster_scoped || id.effective_namespace() == namespace)
            })
        };
        let is_merge_patch = |&root: &NodeId| tree.get(root, "kind").is_some() && tree.get(root, "$patch").is_none();
        let documents = tree.items(top).chain([top]).filter(is_merge_patch);
        roots.extend(documents.filter(|&root| target.is_some() || has_identity(root)));
    }
    roots
}

/// Opens the string or the file of a patch's entry.
fn documents_of(draft: &mut Draft, entry: NodeId) -> Option<NodeId> {
    let tree = &draft.tree;
    let (inline, path) = match tree.shape(entry) {
        Shape::Map => (tree.get(entry, "patch"), tree.get_text(entry, "path")),
        _ => (Some(entry), tree.text(entry)),
    };
    let path = path.map(String::from);
    inline.and_then(|string| draft.open_string(string)).or_else(|| draft.open(&draft.overlay.file(&path?)?))
}
