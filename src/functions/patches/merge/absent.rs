//! Which items a list lacks, for `ifAbsent` in a JSON patch.

use super::keys::{EntryIndex, MergeKeys};
use super::unkeyed::not_among;
use crate::diagnostic::Result;
use crate::edit::{Editor, Field};
use crate::yaml::Value;

/// A list has an item if one is equal, or has the same merge keys.
pub fn missing_items(editor: &mut Editor, field: &Field, items: &[Value]) -> Result<Vec<Value>> {
    let Some(list) = editor.node(field) else { return Ok(items.to_vec()) };
    let (mut lacking, schema) = (not_among(editor.tree(), list, items)?, editor.schema(field)?);
    if let Some(keys) = MergeKeys::of_list(editor.schemas(), schema)? {
        let old = EntryIndex::new(editor.tree(), list, &keys, &[]);
        let is_there = |item: &Value| {
            let found = keys.given(item).map(|given| old.find(&keys, &keys.with_defaults(&given)));
            // To fit several entries is to be there.
            found.is_ok_and(|found| found.map_or(true, |found| !found.is_empty()))
        };
        lacking.retain(|item| !is_there(item));
    }
    Ok(lacking)
}
