//! Compares one field in two revisions of a resource.

use super::embedded::child;
use super::items::earlier_position;
use crate::kustomize::load::SourceMap;
use crate::kustomize::model::{By, Cause, Method, Revision};
use crate::yaml::{Data, Path, Step, Value};

/// The first thing that a step has changed at or under a field.
pub enum Change {
    Written(Value),
    /// The value at this path of the older revision is gone.
    Removed(Path),
}

pub struct Comparison {
    /// The change, with the value that the field had before it.
    pub change: Option<(Change, Option<Value>)>,
    /// The field's path in the older revision. There is none if the field is in a list item that the step has added.
    pub earlier: Option<Path>,
}

pub fn compare(sources: &SourceMap, newer: &Revision, older: Option<&Value>, path: &[Step]) -> Comparison {
    let (mut new, mut old) = (Some(newer.root.clone()), older.cloned());
    let mut earlier = Path::default();
    let mut is_new_item = false;
    let mut differ = Differ { is_reprinted: reprints(newer.cause.by), compares_origins: true };
    for (depth, step) in path.iter().enumerate() {
        if new.as_ref().zip(old.as_ref()).is_some_and(|(new, old)| is_same(old, new)) {
            earlier.0.extend_from_slice(&path[depth..]);
            return Comparison { change: None, earlier: Some(earlier) };
        }
        let old_step = match (step, &new) {
            (Step::Index(index), Some(list)) if *index < list.items().len() => {
                earlier_position(old.as_ref().map_or(&[], Value::items), list.items(), *index).map(Step::Index)
            }
            _ => Some(step.clone()),
        };
        if *step == Step::Inside && new.as_ref().is_some_and(|string| edits_in_place(&newer.cause, string)) {
            differ = Differ { is_reprinted: false, compares_origins: false };
        }
        new = new.and_then(|parent| child(sources, &parent, step));
        old = old.zip(old_step.as_ref()).and_then(|(parent, step)| child(sources, &parent, step));
        is_new_item |= old_step.is_none();
        earlier.0.extend(old_step);
    }
    let [new, old] = [new, old].map(|value| value.filter(|value| !is_placeholder(path, value)));
    let change = match (&old, new) {
        (Some(old), Some(new)) => differ.first_change(old, &new, &mut earlier.clone()),
        (None, Some(new)) if older.is_none() => Some(Change::Written(new)),
        (None, Some(new)) => Some(written(&new)),
        (Some(_), None) => Some(Change::Removed(earlier.clone())),
        (None, None) => None,
    };
    Comparison { change: change.map(|change| (change, old)), earlier: (!is_new_item).then_some(earlier) }
}

/// Whether a value is the empty `annotations` in which kustomize keeps its own records, and which no output has.
pub fn is_placeholder(path: &[Step], value: &Value) -> bool {
    matches!(path, [Step::Key(parent), Step::Key(key)] if parent == "metadata" && key == "annotations")
        && value.as_map().is_some_and(<[_]>::is_empty)
}

fn is_same(old: &Value, new: &Value) -> bool {
    old.origin == new.origin && old.is_shared_with(new)
}

/// Whether a step prints the resource and reads it again, which respells values that it has not written.
fn reprints(by: By) -> bool {
    matches!(by, By::Patch | By::Generator | By::Function | By::Setter)
}

/// Whether a step has changed some fields of the document in a string, as opposed to writing the whole string.
fn edits_in_place(cause: &Cause, string: &Value) -> bool {
    match &cause.method {
        Method::Copy(_) | Method::Edit(_) => !cause.sources().contains(string),
        _ => !matches!(cause.by, By::Patch | By::Generator),
    }
}

/// Returns the change that writes a whole value. A collection stands for its first scalar, whose origin is the most exact.
fn written(value: &Value) -> Change {
    let first_leaf = std::iter::successors(Some(value), |value| value.child(0)).last();
    Change::Written(first_leaf.unwrap_or(value).clone())
}

struct Differ {
    /// Whether another text with the same origin is only another spelling.
    is_reprinted: bool,
    /// Whether another origin means a write. Within a string that was edited, all origins have moved.
    compares_origins: bool,
}

impl Differ {
    /// `path` is that of `old`.
    fn first_change(&self, old: &Value, new: &Value, path: &mut Path) -> Option<Change> {
        if is_same(old, new) {
            return None;
        }
        let has_moved = self.compares_origins && old.origin != new.origin;
        let is_leaf = old.child(0).is_none() && new.child(0).is_none();
        match (&old.data, &new.data) {
            (Data::Scalar(before), Data::Scalar(after)) => (has_moved
                || (!self.is_reprinted && before.text != after.text && before != after))
                .then(|| written(new)),
            (Data::Map(_), Data::Map(_)) if !is_leaf => self.first_in_map(old, new, path),
            (Data::List(before), Data::List(after)) if !is_leaf => self.first_in_list(before, after, path),
            _ => (has_moved || old.shape() != new.shape()).then(|| written(new)),
        }
    }

    fn first_in_map(&self, old: &Value, new: &Value, path: &mut Path) -> Option<Change> {
        let removed = old.entries().map(|(key, _)| key).filter(|key| new.get(key).is_none());
        new.entries().map(|(key, _)| key).chain(removed).find_map(|key| {
            path.push(Step::key(key));
            let change = match [old, new].map(|map| map.get(key).filter(|value| !is_placeholder(path, value))) {
                [Some(old), Some(new)] => self.first_change(old, new, path),
                [None, Some(new)] => Some(written(new)),
                [Some(_), None] => Some(Change::Removed(path.clone())),
                [None, None] => None,
            };
            path.pop();
            change
        })
    }

    fn first_in_list(&self, old: &[Value], new: &[Value], path: &mut Path) -> Option<Change> {
        let mut is_kept = vec![false; old.len()];
        for (index, item) in new.iter().enumerate() {
            let Some(position) = earlier_position(old, new, index) else { return Some(written(item)) };
            is_kept[position] = true;
            path.push(Step::Index(position));
            let change = self.first_change(&old[position], item, path);
            path.pop();
            if change.is_some() {
                return change;
            }
        }
        is_kept.iter().position(|is_kept| !is_kept).map(|position| Change::Removed(path.join(Step::Index(position))))
    }
}
