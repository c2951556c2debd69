//! The config kinds of `apply-patches`, as users write them.

use schemars::JsonSchema;
use serde::Deserialize;

use super::json::schema;
use super::match_resources::MatchResources;
use super::merge::MergeOptions;
use crate::diagnostic::Result;
use crate::functions::variables::Variable;
use crate::krm::{Located, Raw, SelectorConfig};
use crate::yaml::{Error, NodeId, Tree, Value};

/// Applies JSON patches and strategic merge patches, in order.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ApplyPatchesConfig {
    /// Declarations, as in a ClusterClass.
    pub(super) variables: Vec<Variable>,
    /// What `valueFrom` and `enabledIf` read.
    #[schemars(with = "Option<std::collections::BTreeMap<String, Raw>>")]
    pub(super) values: Option<Raw>,
    pub(super) patches: Vec<Located<PatchEntry>>,
}

/// kustomize's kind for one patch.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PatchTransformerConfig {
    target: Option<Located<Box<SelectorConfig>>>,
    /// Resources that the target selects, but that are left alone.
    reject: Vec<Located<SelectorConfig>>,
    /// A JSON patch or a strategic merge patch, as a string or as plain YAML.
    #[schemars(schema_with = "schema::patch")]
    patch: Option<Raw>,
    /// A file that holds the patch.
    path: Option<String>,
    options: MergeOptions,
}

impl From<PatchTransformerConfig> for PatchEntry {
    fn from(PatchTransformerConfig { target, reject, patch, path, options }: PatchTransformerConfig) -> Self {
        Self { target, reject, patch, path, options, ..Self::default() }
    }
}

/// A patch as in a kustomization, with `patch` or `path`; or as in a ClusterClass, with `definitions`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct PatchEntry {
    pub name: String,
    #[serde(rename = "description")]
    _description: String,
    /// A Go template. The patch runs if it renders `true`.
    pub enabled_if: Option<Located<String>>,
    pub target: Option<Located<Box<SelectorConfig>>>,
    /// Resources that the target selects, but that are left alone.
    pub reject: Vec<Located<SelectorConfig>>,
    /// A JSON patch or a strategic merge patch, as a string or as plain YAML.
    #[schemars(schema_with = "schema::patch")]
    pub patch: Option<Raw>,
    /// A file that holds the patch.
    pub path: Option<String>,
    pub options: MergeOptions,
    pub definitions: Option<Vec<Located<Definition>>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Definition {
    pub selector: TemplateSelector,
    #[schemars(schema_with = "schema::operations")]
    pub json_patches: Raw,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct TemplateSelector {
    #[serde(default)]
    pub api_version: String,
    pub kind: String,
    pub match_resources: Option<MatchResources>,
}

/// Reads a value from a config with its comments but without its style, so that it
/// takes the style of where it is written.
pub(super) fn read_value(tree: &Tree, node: NodeId) -> Result<Value> {
    let mut value = tree.value(node)?;
    if let Some(key) = value.repeated_key() {
        return Err(Error::RepeatedKey(key.into()).into());
    }
    value.forget_style();
    Ok(value)
}
