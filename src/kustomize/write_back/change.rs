//! The differences between a built resource and what it is to become.

use crate::kustomize::model::Resource;
use crate::yaml::{Data, Path, Step, Value};

/// One field that is to change. No change lies within another, and none moves the list item that another is in.
#[derive(Clone)]
pub struct Change {
    /// The index among the built resources.
    pub resource: usize,
    pub path: Path,
    pub operation: Operation,
}

#[derive(Clone, PartialEq)]
pub enum Operation {
    /// Adds a key, or replaces a value.
    Set(Value),
    RemoveKey,
    /// Inserts an item into a list of `length` items.
    InsertItem {
        item: Value,
        length: usize,
    },
    /// Removes an item from a list of `length` items.
    RemoveItem {
        length: usize,
    },
}

impl Change {
    /// Returns the changes that turn `old` into `new`.
    pub fn between(resource: usize, old: &Value, new: &Value) -> Vec<Self> {
        let mut found = Vec::new();
        collect(old, new, Path::default(), &mut found);
        found.into_iter().map(|(path, operation)| Self { resource, path, operation }).collect()
    }

    pub fn new_value(&self) -> Option<&Value> {
        match &self.operation {
            Operation::Set(value) | Operation::InsertItem { item: value, .. } => Some(value),
            Operation::RemoveKey | Operation::RemoveItem { .. } => None,
        }
    }

    /// Returns the value that the change replaces or removes.
    pub fn old_value<'r>(&self, resource: &'r Resource) -> Option<&'r Value> {
        get(&resource.root, &self.path).filter(|_| !matches!(self.operation, Operation::InsertItem { .. }))
    }

    pub fn is_at(&self, keys: &[&str]) -> bool {
        self.path.iter().map(Step::as_key).eq(keys.iter().copied().map(Some))
    }

    pub fn is_rename(&self) -> bool {
        self.is_at(&["metadata", "name"])
    }

    pub fn changes_identity(&self) -> bool {
        [&["apiVersion"][..], &["kind"], &["metadata", "name"], &["metadata", "namespace"]]
            .iter()
            .any(|keys| self.is_at(keys))
    }

    /// Returns the key and the value, if the change sets just one label of the resource.
    pub fn label(&self) -> Option<(&str, &Value)> {
        let value = self.new_value()?;
        match self.path.iter().map(Step::as_key).collect::<Vec<_>>()[..] {
            [Some("metadata"), Some("labels"), key] => Some((key?, value)),
            [Some("metadata"), Some("labels")] => value.entries().next().filter(|_| value.child(1).is_none()),
            _ => None,
        }
    }

    /// Returns the new namespace, if the change sets that of the resource.
    pub fn namespace(&self) -> Option<&Value> {
        self.new_value().filter(|_| self.is_at(&["metadata", "namespace"]))
    }

    pub fn parent_path(&self) -> &[Step] {
        self.path.split_last().map_or(&[], |(_, parent)| parent)
    }
}

fn collect(old: &Value, new: &Value, path: Path, found: &mut Vec<(Path, Operation)>) {
    let unstyled = |value: &Value| {
        let mut value = value.clone();
        value.forget_style();
        value
    };
    match (&old.data, &new.data) {
        _ if old == new => {}
        (Data::Map(_), Data::Map(_)) => {
            for (key, value) in new.entries() {
                match old.get(key) {
                    Some(old) => collect(old, value, path.join(Step::key(key)), found),
                    None => found.push((path.join(Step::key(key)), Operation::Set(unstyled(value)))),
                }
            }
            let gone = old.entries().filter(|(key, _)| new.get(key).is_none());
            found.extend(gone.map(|(key, _)| (path.join(Step::key(key)), Operation::RemoveKey)));
        }
        (Data::List(_), Data::List(_)) => {
            let (before, after) = (old.items(), new.items());
            let length = before.len();
            let pairs = || before.iter().zip(after);
            let first = pairs().take_while(|(a, b)| a == b).count();
            let at_first = path.join(Step::Index(first));
            if after.len() == length + 1 && before[first..] == after[first + 1..] {
                found.push((at_first, Operation::InsertItem { item: unstyled(&after[first]), length }));
            } else if after.len() + 1 == length && before[first + 1..] == after[first..] {
                found.push((at_first, Operation::RemoveItem { length }));
            } else if after.len() == length
                && (before[first + 1..] == after[first + 1..] || pairs().all(|(a, b)| is_same_item(a, b)))
            {
                for (index, (a, b)) in pairs().enumerate() {
                    collect(a, b, path.join(Step::Index(index)), found);
                }
            } else {
                found.push((path, Operation::Set(unstyled(new))));
            }
        }
        _ => found.push((path, Operation::Set(unstyled(new)))),
    }
}

fn is_same_item(old: &Value, new: &Value) -> bool {
    old.as_map().is_some() && new.as_map().is_some() && old.get("name") == new.get("name")
}

pub fn get<'v>(root: &'v Value, path: &[Step]) -> Option<&'v Value> {
    path.iter().try_fold(root, |value, step| match step {
        Step::Key(key) => value.get(key),
        Step::Index(index) => value.items().get(*index),
        Step::Inside => None,
    })
}

pub fn get_mut<'v>(root: &'v mut Value, path: &[Step]) -> Option<&'v mut Value> {
    path.iter().try_fold(root, |value, step| match step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.child_mut(*index),
        Step::Inside => None,
    })
}

pub fn is_empty_collection(value: &Value) -> bool {
    value.as_scalar().is_none() && value.children().next().is_none()
}
