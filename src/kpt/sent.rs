//! The documents that are sent to a function, kept to compare its output with.

use super::files::Item;
use crate::diagnostic::{Diagnostic, Result};
use crate::krm::Resources;
use crate::yaml::Value;

/// A document as a function gets it, but for the bookkeeping.
pub struct Sent {
    pub item: Item,
    pub value: Value,
}

impl Sent {
    pub fn new(package: &Resources, item: Item) -> Result<Self> {
        let hint = "a function can only be sent plain data; mend the document, or keep it from the function";
        let value = package.tree.document_value(package.root(item.id));
        Ok(Self {
            value: value.map_err(|error| {
                Diagnostic::from(error).about(package, item.id).at(package.root(item.id)).hint(hint)
            })?,
            item,
        })
    }
}
