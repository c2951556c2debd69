//! Compares a build before and after an edit: which changes it has made, and what else differs.

use super::change::{Change, Operation, get, get_mut, is_empty_collection};
use super::generators::is_base64;
use super::identity::name_without_hash;
use crate::kustomize::model::Resource;
use crate::yaml::{Data, Path, Step, Value};

/// How far a result may depart from a change.
#[derive(Clone, Copy, PartialEq)]
pub enum Tolerance {
    Exact,
    /// A new item may stand anywhere in its list, as a merge patch decides.
    AnyPosition,
    /// Removing a line may uncover the value that it overrode, which a further edit must remove.
    EarlierValue,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Done,
    Uncovered,
    Missed,
}

pub struct Comparison {
    /// The progress of each change.
    pub progress: Vec<Progress>,
    /// The first unwanted difference in each resource that has one.
    pub side_effects: Vec<(usize, Path)>,
}

/// Compares two builds whose resources are in the same order. Returns none if resources have come or gone.
pub fn compare(before: &[Resource], after: &[Resource], changes: &[(&Change, Tolerance)]) -> Option<Comparison> {
    if before.len() != after.len() {
        return None;
    }
    let mut expected: Vec<Value> = before.iter().map(|resource| resource.root.clone()).collect();
    let mut renames = Renames::default();
    let mut progress = Vec::with_capacity(changes.len());
    for &(change, tolerance) in changes {
        let (old, new) = (before.get(change.resource)?, &after[change.resource]);
        let made = adopt(change, tolerance, &mut expected[change.resource], new).unwrap_or(Progress::Missed);
        if made == Progress::Done && change.is_rename() {
            renames.names.push((&old.id.name, &new.id.name));
        } else if made == Progress::Done && change.is_at(&["metadata", "namespace"]) {
            renames.namespaces.push((&old.id.namespace, &new.id.namespace));
        }
        progress.push(made);
    }
    for (old, new) in before.iter().zip(after) {
        if old.id.name != new.id.name && name_without_hash(old) == name_without_hash(new) {
            renames.hashed.push((&old.id.name, &new.id.name));
        }
    }
    let differences = expected.iter().zip(after).map(|(expected, actual)| {
        let mut path = Path::default();
        renames.differ(expected, &actual.root, &mut path).then_some(path)
    });
    let side_effects = differences.enumerate().filter_map(|(index, path)| Some((index, path?))).collect();
    Some(Comparison { progress, side_effects })
}

pub fn are_equal(before: &[Resource], after: &[Resource]) -> bool {
    let differ = |(a, b): (&Resource, &Resource)| Renames::default().differ(&a.root, &b.root, &mut Path::default());
    before.len() == after.len() && !before.iter().zip(after).any(differ)
}

/// Copies the change into `expected` if `actual` has it.
fn adopt(change: &Change, tolerance: Tolerance, expected: &mut Value, actual: &Resource) -> Option<Progress> {
    let (last, parent_path) = change.path.split_last()?;
    let found = get(&actual.root, &change.path);
    let siblings = get(&actual.root, parent_path).map_or(&[][..], Value::items);
    let parent = get_mut(expected, parent_path)?;
    match (&change.operation, last, &mut parent.data) {
        (Operation::Set(wanted), ..) => {
            let found = found.filter(|found| has_value(change, actual, found, wanted))?.clone();
            match last {
                Step::Index(index) => parent.set_child(*index, found),
                _ => parent.insert(last.as_key()?, found),
            }
        }
        (Operation::RemoveKey, Step::Key(key), _) => match found {
            None => drop(parent.remove(key)),
            Some(found) if tolerance == Tolerance::EarlierValue => {
                parent.insert(key, found.clone());
                return Some(Progress::Uncovered);
            }
            Some(_) => return None,
        },
        (Operation::InsertItem { item, length }, &Step::Index(index), Data::List(items)) => {
            let anywhere = || siblings.iter().position(|it| it == item).filter(|_| tolerance == Tolerance::AnyPosition);
            let position = if found == Some(item) { index } else { anywhere()? };
            (siblings.len() == length + 1 && position <= items.len()).then(|| items.insert(position, item.clone()))?;
        }
        (Operation::RemoveItem { length }, &Step::Index(index), Data::List(items)) => {
            let count = |all: &[Value]| all.iter().filter(|&it| Some(it) == items.get(index)).count();
            (siblings.len() + 1 == *length && count(siblings) < count(items)).then(|| items.remove(index))?;
        }
        _ => return None,
    }
    drop_emptied_parents(expected, &actual.root, parent_path);
    Some(Progress::Done)
}

fn has_value(change: &Change, resource: &Resource, found: &Value, wanted: &Value) -> bool {
    // A generator breaks long base64 into lines.
    let unbroken = |value: &Value| value.text().map(|text| text.replace('\n', ""));
    found == wanted
        || (change.is_rename() && wanted.text() == Some(name_without_hash(resource)))
        || (is_base64(resource, &change.path) && unbroken(found).is_some_and(|text| unbroken(wanted) == Some(text)))
}

/// Removes the collections that a removal has emptied, if the build has none there, as with the last annotation.
fn drop_emptied_parents(expected: &mut Value, actual: &Value, mut path: &[Step]) {
    while let Some((Step::Key(key), above)) = path.split_last()
        && get(expected, path).is_some_and(is_empty_collection)
        && get(actual, path).is_none()
    {
        get_mut(expected, above).and_then(|map| map.remove(key));
        path = above;
    }
}

/// The old and new texts that references may follow.
#[derive(Default)]
struct Renames<'r> {
    names: Vec<(&'r str, &'r str)>,
    namespaces: Vec<(&'r str, &'r str)>,
    /// Names with a new hash, which a var or a replacement may have copied into a longer text.
    hashed: Vec<(&'r str, &'r str)>,
}

impl Renames<'_> {
    /// Returns whether the values differ, and then leaves `path` at the first difference.
    fn differ(&self, expected: &Value, actual: &Value, path: &mut Path) -> bool {
        let mut differ_at = |step, expected: Option<&Value>, actual: Option<&Value>| {
            path.push(step);
            expected.zip(actual).is_none_or(|(a, b)| self.differ(a, b, path)) || path.pop().is_none()
        };
        match (&expected.data, &actual.data) {
            (Data::Scalar(a), Data::Scalar(b)) => a != b && !self.explain(&a.text, &b.text, path),
            _ if expected.is_shared_with(actual) => false,
            (Data::List(a), Data::List(b)) => {
                (0..a.len().max(b.len())).any(|index| differ_at(Step::Index(index), a.get(index), b.get(index)))
            }
            (Data::Map(a), Data::Map(b)) => {
                // Most keys keep their position, which spares a search.
                let counterpart = |position: usize, key: &str| {
                    b.get(position).filter(|(own, _)| own.text == key).map(|(_, it)| it).or_else(|| actual.get(key))
                };
                let mut entries = a.iter().enumerate();
                let mut added = b.iter().filter(|(key, _)| expected.get(&key.text).is_none());
                entries
                    .any(|(at, (key, it))| differ_at(Step::Key(key.text.clone()), Some(it), counterpart(at, &key.text)))
                    || (a.len() != b.len() && added.any(|(key, _)| differ_at(Step::Key(key.text.clone()), None, None)))
            }
            _ => true,
        }
    }

    fn explain(&self, old: &str, new: &str, path: &Path) -> bool {
        let is_own_identity = path.len() == 2 && path[0].as_key() == Some("metadata");
        let is_namespace = path.last().and_then(Step::as_key) == Some("namespace");
        let followed = if is_namespace { &self.namespaces } else { &self.names };
        let rehashed = || self.hashed.iter().fold(old.to_owned(), |text, (from, to)| text.replace(from, to));
        old != new && ((!is_own_identity && followed.contains(&(old, new))) || rehashed() == new)
    }
}
