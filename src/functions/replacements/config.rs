//! The config of `apply-replacements`, as users write it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::krm::{Located, Raw, SelectorConfig};

/// Copies values from one field to others, in order.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ApplyReplacementsConfig {
    pub(super) replacements: Vec<Located<ReplacementEntry>>,
}

/// `source`, `sourceValue`, or `sources` and `format`, with `targets`; or else `path` alone.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ReplacementEntry {
    /// A file that holds a replacement, or a list of them.
    pub path: Option<String>,
    pub source: Option<Located<Box<SourceConfig>>>,
    pub source_value: Option<Raw>,
    /// The fields that `format` reads, by name.
    pub sources: Option<Located<BTreeMap<String, Located<SourceConfig>>>>,
    /// Text in which `${NAME}` stands for one of the `sources`, and `$${` for `${`.
    pub format: Option<Located<String>>,
    pub targets: Option<Vec<Located<TargetConfig>>>,
}

/// One field of one resource. Its kind, name and the like are matched as text, not as regexes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Source")]
pub(super) struct SourceConfig {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    pub label_selector: String,
    pub annotation_selector: String,
    pub field_selector: String,
    pub file: String,
    /// By default `metadata.name`.
    pub field_path: String,
    pub options: Option<Box<OptionsConfig>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Target")]
pub(super) struct TargetConfig {
    pub select: SelectorConfig,
    #[serde(default)]
    #[schemars(!default, with = "Option<Vec<SelectorConfig>>")]
    pub reject: Vec<Located<SelectorConfig>>,
    /// By default `metadata.name`.
    #[serde(default)]
    pub field_paths: Vec<String>,
    pub options: Option<Box<OptionsConfig>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "FieldOptions")]
pub(super) struct OptionsConfig {
    /// Only text that starts with this counts, and this part of it is left out.
    pub prefix: String,
    /// Only text that ends with this counts, and this part of it is left out.
    pub suffix: String,
    /// Splits the text into parts, of which `index` picks one.
    pub delimiter: String,
    pub index: i64,
    /// A regex, whose first group (or else whole match) is the part that counts.
    pub pattern: String,
    pub encoding: Option<Encoding>,
    /// Makes a target's field if it is missing.
    pub create: bool,
    /// Skips what is missing.
    pub optional: bool,
    /// Makes a target's field if it is missing, and keeps it if it is there.
    pub if_absent: bool,
    /// Makes one text of a source's items, with this between them.
    pub join: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Encoding {
    Base64,
}
