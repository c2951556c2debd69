//! The state that is shared while one merge patch runs on all its resources.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::keys::MergeKeys;
use crate::diagnostic::Result;
use crate::schema::{Schema, Schemas};

/// The options of the running patch, and a cache of merge keys.
#[derive(Default)]
pub struct MergeContext {
    /// Whether the patch writes only what is missing.
    pub(super) if_absent: bool,
    keys: FxHashMap<Schema, Option<Rc<MergeKeys>>>,
}

impl MergeContext {
    /// Returns [`MergeKeys::of_list`], computed once for each schema.
    pub(super) fn keys_of_list(&mut self, schemas: &mut Schemas, list: Schema) -> Result<Option<Rc<MergeKeys>>> {
        if let Some(known) = self.keys.get(&list) {
            return Ok(known.clone());
        }
        let keys = MergeKeys::of_list(schemas, list)?.map(Rc::new);
        Ok(self.keys.entry(list).or_insert(keys).clone())
    }
}
