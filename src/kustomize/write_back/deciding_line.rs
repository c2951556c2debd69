//! Edits the line that decides a value, or the mapping or list that a new value belongs in.

use super::Place;
use super::change::{Change, Operation, get};
use super::draft::Draft;
use super::{entries, generators};
use crate::diagnostic::Result;
use crate::yaml::{NodeId, Shape, Step, Value};

/// Changes or removes the value where it is written. With `prunes`, what a removal leaves empty in a patch goes too.
pub fn edit(draft: &mut Draft, change: &Change, prunes: bool) -> Result<Option<Place>> {
    let resource = draft.overlay.resource(change);
    let Some(old) = change.old_value(resource) else { return Ok(None) };
    if let Some(place) = generators::edit_input_file(draft, change) {
        return Ok(Some(place));
    }
    let Some(node) = draft.node_of(old) else { return Ok(None) };
    if change.is_rename() && !is_operation_value(draft, node) && may_be_named_elsewhere(draft, change) {
        return Ok(None);
    }
    let place = draft.place_of(node);
    let has_edited = match change.new_value() {
        Some(new) => {
            entries::edit_image_entry(draft, node, old, new)?
                || generators::edit_literal(draft, node, change)?
                || replace(draft, node, old, new)?
        }
        None => remove(draft, node, change, prunes)?,
    };
    Ok(has_edited.then_some(place))
}

/// Changes the value that a replacement copies into the field, which is often in a resource that is not deployed.
pub fn edit_copied(draft: &mut Draft, change: &Change) -> Result<Option<Place>> {
    let overlay = draft.overlay;
    let Some((old, new)) = change.old_value(overlay.resource(change)).zip(change.new_value()) else { return Ok(None) };
    let copier = draft.node_at(old.origin, Shape::Scalar);
    if copier.and_then(|path| draft.key(draft.parent(path)?)).is_none_or(|list| list != "fieldPaths") {
        return Ok(None);
    }
    let Some(from) = overlay.last_write(change.resource, &change.path).and_then(|write| write.from) else {
        return Ok(None);
    };
    let node = draft.node_at(from, old.shape());
    if let Some(node) = node.filter(|&node| draft.key(node).is_none_or(|key| key != "name"))
        && replace(draft, node, old, new)?
    {
        return Ok(Some(draft.place_of(node)));
    }
    generators::edit_copied(draft, from, old, new)
}

/// Writes `new` over a node that spells `old`.
fn replace(draft: &mut Draft, node: NodeId, old: &Value, new: &Value) -> Result<bool> {
    let tree = &mut draft.tree;
    let spells_old = match old.as_scalar() {
        Some(old) => tree.scalar(node).is_some_and(|own| own == *old || own.text == old.text),
        None => tree.bare_value(node).is_ok_and(|own| own == *old),
    };
    Ok(spells_old && tree.set(node, new)?)
}

fn remove(draft: &mut Draft, node: NodeId, change: &Change, prunes: bool) -> Result<bool> {
    let key = draft.key(node);
    let is_operation = is_operation_value(draft, node);
    let is_the_field = key.as_deref() == change.path.last().and_then(Step::as_key)
        || (key.as_deref() == Some("count") && change.is_at(&["spec", "replicas"]))
        || generators::is_literal(draft, node, change);
    let Some(mut gone) = (if is_operation { draft.parent(node) } else { is_the_field.then_some(node) }) else {
        return Ok(false);
    };
    let own_document = draft.node_of(&draft.overlay.resource(change).root);
    let is_in_resource = |node| draft.tree.ancestors(node).any(|it| Some(it) == own_document && is_document(draft, it));
    if prunes && !is_in_resource(gone) {
        while let Some(holder) = useless_without(draft, gone) {
            gone = holder;
        }
    }
    let is_last_operation = |list| is_operation && draft.tree.len(list) == 1 && draft.key(list).is_none();
    if draft.parent(gone).is_none_or(|parent| draft.parent(parent).is_none() || is_last_operation(parent)) {
        return Ok(false);
    }
    draft.remove(gone).map(|()| true)
}

/// Returns the collection, or the entry of an inline patch, that says nothing once `node` is gone.
fn useless_without(draft: &Draft, node: NodeId) -> Option<NodeId> {
    let tree = &draft.tree;
    let parent = draft.parent(node)?;
    let others = || tree.items(parent).chain(tree.entries(parent).map(|(_, value)| value)).filter(|&it| it != node);
    let is_header = |value| match draft.key(value).as_deref() {
        Some("metadata") => {
            tree.entries(value).all(|(_, it)| matches!(draft.key(it).as_deref(), Some("name" | "namespace")))
        }
        key => matches!(key, Some("apiVersion" | "kind")),
    };
    let above = draft.parent(parent)?;
    match draft.parent(above) {
        // The parent is the only document in a string.
        Some(string) if tree.shape(string) == Shape::Scalar => {
            let entry = if draft.key(string).is_some() { draft.parent(string)? } else { string };
            (tree.len(above) == 1 && others().all(is_header)).then_some(entry)
        }
        None => None,
        // An item with one key left only names what it was about.
        Some(_) => {
            let is_item = tree.shape(above) == Shape::List && tree.shape(parent) == Shape::Map;
            (others().count() <= usize::from(is_item)).then_some(parent)
        }
    }
}

/// Edits the field by its path from the nearest collection above it that is written in a file.
///
/// That adds a missing field, gives an alias a value of its own, and reaches a reference that a rename has rewritten.
pub fn edit_from_above(draft: &mut Draft, change: &Change) -> Result<Option<Place>> {
    let resource = draft.overlay.resource(change);
    let Some((holder, rest)) = nearest_holder(draft, change).filter(|_| !change.is_rename()) else { return Ok(None) };
    let written = draft.tree.find(holder, rest);
    let old = change.old_value(resource);
    let deciding = old.and_then(|old| draft.node_of(old));
    let was_tried = written == deciding && deciding.is_some_and(|node| !draft.tree.is_shared(node));
    if was_tried || (old.is_some() && written.is_none()) {
        return Ok(None);
    }
    let tree = &mut draft.tree;
    match (&change.operation, rest.split_last()) {
        (Operation::Set(value), _) => {
            // A transformer may have made the mappings between the holder and the field.
            let is_there = |depth: &usize| tree.find(holder, &rest[..*depth]).is_some_and(|it| !tree.is_null(it));
            let depth = (1..rest.len()).find(|depth| !is_there(depth)).unwrap_or(rest.len());
            let wrap = |value, step: &Step| Some(Value::map([(step.as_key()?, value)]));
            let Some(value) = rest[depth..].iter().rev().try_fold(value.clone(), wrap) else { return Ok(None) };
            tree.set_at(holder, &rest[..depth], &value)?;
        }
        (Operation::InsertItem { item, .. }, Some((&Step::Index(index), list))) => {
            let Some(length) = tree.find(holder, list).map(|list| tree.len(list)) else { return Ok(None) };
            tree.insert_at(holder, list, index.min(length), std::slice::from_ref(item))?;
        }
        _ => tree.remove_at(holder, rest)?,
    }
    Ok(Some(draft.place_of(written.unwrap_or(holder))))
}

/// Returns the deepest collection above the field that no alias shares, and the path from it to the field.
fn nearest_holder<'c>(draft: &mut Draft, change: &'c Change) -> Option<(NodeId, &'c [Step])> {
    let root = &draft.overlay.resource(change).root;
    (0..change.path.len()).rev().find_map(|depth| {
        let (above, rest) = change.path.split_at(depth);
        let node = draft.node_of(get(root, above)?).filter(|&node| !draft.tree.is_shared(node))?;
        // A collection that a step has made has the origin of that step's entry, or of the whole resource.
        let is_the_collection = match above.last() {
            Some(step) => draft.key(node).as_deref() == step.as_key() || is_operation_value(draft, node),
            None => is_document(draft, node),
        };
        is_the_collection.then_some((node, rest))
    })
}

fn is_document(draft: &Draft, node: NodeId) -> bool {
    ["kind", "metadata"].iter().all(|key| draft.tree.get(node, key).is_some())
}

/// Whether the node is the `value` of a JSON patch's operation.
fn is_operation_value(draft: &Draft, node: NodeId) -> bool {
    let is_operation = |map| ["op", "path"].iter().all(|key| draft.tree.get(map, key).is_some());
    draft.key(node).is_some_and(|key| key == "value") && draft.parent(node).is_some_and(is_operation)
}

/// Whether a reference or another overlay may rely on the resource's name. They follow only a patch that renames it.
fn may_be_named_elsewhere(draft: &Draft, change: &Change) -> bool {
    fn mentions(value: &Value, name: &str) -> bool {
        let is_own_name = |key: &str| matches!(key, "metadata" | "selector" | "matchLabels");
        let in_entry = |(key, child): (&str, &Value)| match key {
            "containers" | "initContainers" | "volumes" | "ports" | "volumeMounts" => {
                let mut fields = child.items().iter().flat_map(Value::entries);
                fields.any(|(key, field)| key != "name" && mentions(field, name))
            }
            _ => !is_own_name(key) && mentions(child, name),
        };
        value.text() == Some(name) || value.items().iter().any(|it| mentions(it, name)) || value.entries().any(in_entry)
    }
    let overlay = draft.overlay;
    let name = &overlay.resource(change).id.name;
    overlay.has_includers() || overlay.resources.iter().any(|resource| mentions(&resource.root, name))
}
