//! A config's `schemas`: checked at once, but read only when an edit needs them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::hints::{FieldHint, Hint};
use crate::diagnostic::{ConfigLocation, Result};
use crate::krm::{Config, ConfigFolder, Located, Raw, ResolvedPath, Resources};
use crate::yaml::Tree;

/// A file, an inline document, or a hint: give `path`, `openapi`, or `kind` with `fields`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SchemaEntry {
    /// A file of CRDs, OpenAPI v2 or v3, or hints.
    path: Option<String>,
    /// The same inline, as a mapping or a string.
    openapi: Option<Raw>,
    group: Option<String>,
    version: Option<String>,
    kind: Option<String>,
    /// By field path.
    fields: Option<BTreeMap<String, Located<FieldHint>>>,
}

/// A file, an inline document or a hint that describes kinds.
#[derive(Clone, Debug)]
pub(super) enum SchemaSource {
    File { name: String, resolved: ResolvedPath, location: Option<ConfigLocation> },
    Inline(ConfigLocation),
    Hint(Hint),
}

/// The schemas that a config or the command line gives.
#[derive(Clone, Debug, Default)]
pub struct SchemaSources(pub(super) Vec<SchemaSource>);

impl SchemaSources {
    pub fn from_config(config: &Config, resources: &Resources) -> Result<Self> {
        let Some(location) = config.field(&resources.tree, "schemas")? else { return Ok(Self::default()) };
        let entries = location.parse::<Vec<Located<SchemaEntry>>>(&resources.tree)?.into_iter().enumerate();
        let source = |(index, entry): (_, Located<SchemaEntry>)| {
            entry.value.source(location.part(format_args!("[{index}]"), entry.node), &config.folder, resources)
        };
        entries.map(source).collect::<Result<_>>().map(Self)
    }

    /// Returns the source for a file that `--schema` names.
    pub fn of_file(resolved: ResolvedPath) -> Self {
        let name =
            if let ResolvedPath::Disk { name, .. } = &resolved { name.clone() } else { "the schema on stdin".into() };
        Self(vec![SchemaSource::File { name, resolved, location: None }])
    }
}

impl FromIterator<Self> for SchemaSources {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        Self(all.into_iter().flat_map(|sources| sources.0).collect())
    }
}

impl SchemaEntry {
    fn source(self, location: ConfigLocation, folder: &ConfigFolder, resources: &Resources) -> Result<SchemaSource> {
        let is_hint = self.group.is_some() || self.version.is_some() || self.kind.is_some() || self.fields.is_some();
        match (&self.path, &self.openapi, is_hint) {
            (Some(path), None, false) => {
                let resolved = resources.locate(folder, path).map_err(|error| error.caused_by(&location))?;
                Ok(SchemaSource::File { name: path.clone(), resolved, location: Some(location) })
            }
            (None, Some(inline), false) => Ok(SchemaSource::Inline(location.part("openapi", inline.node))),
            _ => self.hint(location).map(SchemaSource::Hint),
        }
    }

    fn hint(self, location: ConfigLocation) -> Result<Hint> {
        match self {
            Self { path: None, openapi: None, group, version, kind: Some(kind), fields: Some(fields) } => {
                Hint::new(location, (group, version, kind), &fields)
            }
            _ => Err(location.error("a schema is given by just one of `path`, `openapi`, and `kind` with `fields`")),
        }
    }
}

/// Reads a hint that stands in a schema file.
pub(super) fn read_hint(tree: &Tree, location: ConfigLocation) -> Result<Hint> {
    location.parse::<SchemaEntry>(tree)?.hint(location)
}
