//! Builds the ResourceList that a function is sent. It is evenly indented, as kpt's is, and keeps comments, quotes,
//! flow collections, aliases and merge keys.

use std::collections::BTreeMap;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kpt::annotations::{self, ANNOTATIONS, DocumentPlace};
use crate::kpt::item::SentItem;
use crate::krm::Resources;
use crate::yaml::{NodeId, Tree, Value};

/// The most keys and values in a function's input or output, since both are copied in memory.
const MAX_EXCHANGED: usize = 8_000_000;
const MAX_EXCHANGED_TEXT: usize = 128 << 20;

/// Fails if the tree is too large to be copied. `side` is what the error calls it.
pub(super) fn check_size(tree: &Tree, side: &str) -> Result<()> {
    let limit = match (tree.node_count() > MAX_EXCHANGED, tree.byte_count() > MAX_EXCHANGED_TEXT) {
        (true, _) => format!("{MAX_EXCHANGED} keys and values"),
        (_, true) => format!("{} MiB", MAX_EXCHANGED_TEXT >> 20),
        _ => return Ok(()),
    };
    let message = format!("{side} goes past the limit of {limit} for an external function");
    Err(Diagnostic::new(Code::SizeLimit, message).hint("run it on fewer files at a time"))
}

/// Returns the text of the ResourceList. An item's id annotation is its position, from 1.
pub(super) fn resource_list(resources: &Resources, items: &[SentItem], config: Option<Value>) -> Result<String> {
    let mut text = String::from("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:");
    text += if items.is_empty() { " []\n" } else { "\n" };
    for (position, SentItem { item, value }) in items.iter().enumerate() {
        let mut value = resources.tree.restore_aliases(resources.root(item.id), value.clone(), "a", &ANNOTATIONS);
        annotations::add(&mut value, &item.place, Some(position + 1));
        text += &Value::list([value]).to_yaml()?;
    }
    if let Some(config) = config {
        text += &Value::map([("functionConfig", config)]).to_yaml()?;
    }
    Ok(text)
}

/// Returns a document as a `functionConfig`. It may be among the items too, so its anchors get other names.
pub(super) fn config_of_document(tree: &Tree, root: NodeId, place: Option<&DocumentPlace>) -> Result<Value> {
    let mut config = tree.restore_aliases(root, tree.value(root)?, "c", &ANNOTATIONS);
    if let Some(place) = place {
        annotations::add(&mut config, place, None);
    }
    Ok(config)
}

/// Returns a ConfigMap with these `data`. Of two pairs with one name, the last counts.
pub(super) fn config_of_pairs(pairs: &[(String, String)]) -> Value {
    let last: BTreeMap<&str, Value> = pairs.iter().map(|(name, text)| (&**name, Value::string(text))).collect();
    Value::map([
        ("apiVersion", Value::string("v1")),
        ("kind", Value::string("ConfigMap")),
        ("metadata", Value::map([("name", Value::string("function-input"))])),
        ("data", Value::map(last)),
    ])
}
