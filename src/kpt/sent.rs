//! The documents that are sent to a function, kept to compare its output with.

use super::files::PackageItem;
use crate::diagnostic::{Diagnostic, Result};
use crate::krm::Resources;
use crate::yaml::Value;

/// A document as a function gets it, but for the bookkeeping.
pub struct SentItem {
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
