//! What the merges of one patch share.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::keys::MergeKeys;
use crate::diagnostic::Result;
use crate::schema::{Schema, Schemas};

#[derive(Default)]
pub struct MergeContext {
    /// The patch writes only what is missing.
    pub(super) if_absent: bool,
    keys: FxHashMap<Schema, Option<Rc<MergeKeys>>>,
}

impl MergeContext {
    /// As [`MergeKeys::of_list`].
    pub(super) fn keys_of_list(&mut self, schemas: &mut Schemas, list: Schema) -> Result<Option<Rc<MergeKeys>>> {
        if let Some(known) = self.keys.get(&list) {
            return Ok(known.clone());
        }
        let keys = MergeKeys::of_list(schemas, list)?.map(Rc::new);
        Ok(self.keys.entry(list).or_insert(keys).clone())
    }
}
