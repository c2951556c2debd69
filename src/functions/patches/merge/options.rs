//! What an entry's `options` let a merge patch do.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "PatchOptions")]
pub struct MergeOptions {
    pub allow_name_change: bool,
    pub allow_kind_change: bool,
    /// A merge patch writes only what is missing.
    pub if_absent: bool,
}
