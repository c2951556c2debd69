//! A variable's declaration, as users write it in a config.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::krm::Raw;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Variable {
    pub name: String,
    #[serde(default)]
    pub required: bool,
    pub schema: Option<VariableSchema>,
    #[serde(rename = "metadata")]
    _metadata: Option<Raw>,
    #[serde(rename = "deprecatedV1Beta1Metadata")]
    _old_metadata: Option<Raw>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VariableSchema {
    #[serde(rename = "openAPIV3Schema")]
    pub open_api: Raw,
}
