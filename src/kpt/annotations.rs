//! The annotations by which a function learns where each item is from, and says where it is to go.
//! They are added to what is sent and taken off what comes back, so no file ever gains one.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::yaml::{Data, Shape, Value};

/// The names of the path annotation: the current one, and an older one that some functions still use. `INDEX` and
/// `ID` have the same form.
const PATH: [&str; 2] = ["internal.config.kubernetes.io/path", "config.kubernetes.io/path"];
const INDEX: [&str; 2] = ["internal.config.kubernetes.io/index", "config.kubernetes.io/index"];
const ID: [&str; 2] = ["internal.config.kubernetes.io/id", "config.k8s.io/id"];
const PACKAGE: &str = "internal.config.kubernetes.io/package-path";
pub(super) const ANNOTATIONS: [&str; 2] = ["metadata", "annotations"];

/// Whether an annotation is one that orchestrators add for functions, and not part of the resource.
fn is_bookkeeping(name: &str) -> bool {
    name.starts_with("internal.config.kubernetes.io/")
        || name.starts_with("internal.config.k8s.io/")
        || [PATH[1], INDEX[1], ID[1]].contains(&name)
}

/// The package, file and position of a document.
#[derive(Clone, Debug, Default)]
pub(super) struct DocumentPlace {
    /// The absolute path of its package.
    pub package: String,
    /// The file's path from the package's folder.
    pub path: String,
    /// The document's position in its file, from 0.
    pub index: usize,
}

impl DocumentPlace {
    /// Returns the annotations that tell a function this place.
    pub fn annotations(&self) -> impl Iterator<Item = (&'static str, String)> {
        let both = |names: [&'static str; 2], text: String| names.map(|name| (name, text.clone()));
        let package = (PACKAGE, self.package.clone());
        let all = both(PATH, self.path.clone()).into_iter().chain(both(INDEX, self.index.to_string())).chain([package]);
        // A stream has no paths.
        all.filter(|(_, text)| !text.is_empty())
    }
}

/// Annotates a document that is about to be sent. An item has an `id`; a config has none.
pub(super) fn add(document: &mut Value, place: &DocumentPlace, id: Option<usize>) {
    let ids = id.into_iter().flat_map(|id| ID.map(|name| (name, id.to_string())));
    let annotations = ANNOTATIONS.iter().try_fold(document, |parent, key| {
        match parent.get_mut(key) {
            Some(child) if child.shape() == Shape::Map => {}
            Some(child) => *child = Value::map([]),
            None => parent.insert(key, Value::map([])),
        }
        parent.get_mut(key)
    });
    let Some(annotations) = annotations else { return };
    for (name, text) in place.annotations().chain(ids) {
        annotations.insert(name, Value::string(&text));
    }
}

/// The bookkeeping annotations of an item in a function's output. The path and the index may each be there under two
/// names.
#[derive(Debug, Default)]
pub(super) struct OutputAnnotations {
    pub id: Option<usize>,
    pub package: Option<String>,
    pub paths: Vec<String>,
    pub indexes: Vec<usize>,
}

impl OutputAnnotations {
    /// Returns the item's new path, or none if it stays in the file where it `was`.
    pub fn path(&self, was: Option<&DocumentPlace>) -> Result<Option<&str>> {
        let mut new = self.paths.iter().filter(|&path| was.is_none_or(|was| was.path != *path));
        match (new.next(), new.next()) {
            (Some(one), Some(other)) if one != other => Err(Diagnostic::new(
                Code::InvalidFunctionOutput,
                format!("the function's output gives one item two paths, {one:?} and {other:?}"),
            )),
            (None, _) if was.zip(self.package.as_ref()).is_some_and(|(was, package)| was.package != *package) => {
                Ok(self.paths.first().map(String::as_str))
            }
            (path, _) => Ok(path.map(String::as_str)),
        }
    }

    /// Returns the item's new index, or none if it is what it `was`.
    pub fn index(&self, was: Option<&DocumentPlace>) -> Option<usize> {
        self.indexes.iter().copied().find(|&index| was.is_none_or(|was| was.index != index))
    }
}

/// Removes the bookkeeping annotations from an item of the output, and any mapping that this leaves empty.
pub(super) fn take(item: &mut Value) -> OutputAnnotations {
    let Some(metadata) = item.get_mut(ANNOTATIONS[0]) else { return OutputAnnotations::default() };
    let mut annotated = OutputAnnotations::default();
    if let Some(annotations) = metadata.get_mut(ANNOTATIONS[1]) {
        let texts = |names: [&'static str; 2]| {
            names.into_iter().filter_map(|name| annotations.get_text(name)).filter(|text| !text.is_empty())
        };
        annotated = OutputAnnotations {
            id: texts(ID).find_map(|id| id.parse().ok()),
            package: annotations.get_text(PACKAGE).map(String::from),
            paths: texts(PATH).map(String::from).collect(),
            indexes: texts(INDEX).filter_map(|index| index.parse().ok()).collect(),
        };
        if let Data::Map(entries) = &mut annotations.data {
            entries.retain(|(name, _)| !is_bookkeeping(&name.text));
        }
    }
    remove_if_empty(metadata, ANNOTATIONS[1]);
    remove_if_empty(item, ANNOTATIONS[0]);
    annotated
}

fn remove_if_empty(parent: &mut Value, key: &str) {
    if parent.get(key).is_some_and(|child| child.is_null() || child.as_map().is_some_and(<[_]>::is_empty)) {
        parent.remove(key);
    }
}

/// Puts back what [`take`] removed but the document in the file really has: an empty mapping, or bookkeeping
/// annotations that some tool once left there.
pub(super) fn restore(old: &Value, new: &mut Value) {
    restore_under(old, new, &ANNOTATIONS);
}

fn restore_under(old: &Value, new: &mut Value, keys: &[&str]) {
    let Some((key, deeper)) = keys.split_first() else {
        for (name, old) in old.entries().filter(|(name, _)| is_bookkeeping(name)) {
            new.insert(name, old.clone());
        }
        return;
    };
    let Some(old) = old.get(key) else { return };
    if let Some(new) = new.get_mut(key) {
        return restore_under(old, new, deeper);
    }
    let mut rest = Value::map([]);
    restore_under(old, &mut rest, deeper);
    match (old.entries().next(), rest.entries().next()) {
        (None, _) => new.insert(key, old.clone()),
        (_, Some(_)) => new.insert(key, rest.clone()),
        _ => {}
    }
}
