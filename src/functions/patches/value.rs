//! The values that patches write.

use crate::diagnostic::Result;
use crate::yaml::{Error, NodeId, Tree, Value};

/// A value from a config, ready to take the look of where it is written.
pub(super) fn read_value(tree: &Tree, node: NodeId) -> Result<Value> {
    let mut value = tree.value(node)?;
    if let Some(key) = value.repeated_key() {
        return Err(Error::RepeatedKey(key.into()).into());
    }
    value.forget_style();
    Ok(value)
}
