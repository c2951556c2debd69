//! The resources that a function is sent, and what kpt requires of each.

use super::annotations::DocumentPlace;
use crate::diagnostic::{Diagnostic, Result};
use crate::krm::{ResourceId, Resources};
use crate::yaml::{NodeId, Shape, Tree, Value};

/// A resource that a function may be sent.
#[derive(Clone)]
pub(super) struct PackageItem {
    pub id: ResourceId,
    /// The index of the resource's file in [`PackageFiles`](super::PackageFiles).
    pub file: usize,
    pub place: DocumentPlace,
}

/// A resource with the value that a function was sent, without the bookkeeping annotations. The function's output is
/// compared with it.
pub(super) struct SentItem {
    pub item: PackageItem,
    pub value: Value,
}

impl SentItem {
    pub fn new(resources: &Resources, item: PackageItem) -> Result<Self> {
        let hint = "a function can only be sent plain data; mend the document, or keep it from the function";
        let value = resources.tree.document_value(resources.root(item.id));
        Ok(Self {
            value: value.map_err(|error| {
                Diagnostic::from(error).about(resources, item.id).at(resources.root(item.id)).hint(hint)
            })?,
            item,
        })
    }
}

const REQUIRED: [&[&str]; 3] = [&["apiVersion"], &["kind"], &["metadata", "name"]];

/// Returns the reason why a document in the file `path` is not a resource, if there is one.
pub(super) fn defect(document: &Value, path: &str) -> Option<String> {
    if document.shape() != Shape::Map {
        return Some(format!("it is {}", document.describe()));
    }
    missing(path, |keys| {
        let value = keys.iter().try_fold(document, |value, key| value.get(key)).filter(|value| !value.is_null());
        value?.text().map(String::from)
    })
}

/// Does the same as [`defect`] for a document in the tree, without copying it.
pub(super) fn defect_at(tree: &Tree, root: NodeId, path: &str) -> Option<String> {
    if tree.shape(root) != Shape::Map {
        return Some(format!("it is {}", tree.describe(root)));
    }
    missing(path, |keys| {
        tree.text_unless_null(keys.iter().try_fold(root, |node, key| tree.get(node, key))?).map(String::from)
    })
}

/// Names the first required field for which `text` finds no value. A kustomization needs none.
fn missing(path: &str, text: impl Fn(&[&str]) -> Option<String>) -> Option<String> {
    let keys = REQUIRED.into_iter().find(|keys| text(keys).is_none_or(|text| text.is_empty()))?;
    let is_kustomization = matches!(path.rsplit('/').next(), Some("kustomization.yaml" | "kustomization.yml"))
        || match text(&["apiVersion"]) {
            Some(version) => version.starts_with("kustomize.config.k8s.io"),
            None => text(&["kind"]).is_some_and(|kind| kind == "Kustomization"),
        };
    (!is_kustomization).then(|| format!("it has no `{}`", keys.join(".")))
}
