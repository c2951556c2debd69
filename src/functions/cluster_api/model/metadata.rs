//! Labels and annotations, which Cluster API lays over one another.

use std::collections::BTreeMap;

use super::FieldReader;
use crate::diagnostic::Result;
use crate::yaml::Value;

#[derive(Clone, Debug, Default)]
pub struct Metadata {
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
}

impl Metadata {
    /// Reads the `metadata` in `parent`, either of which may be missing.
    pub fn read(parent: Option<&FieldReader>) -> Result<Self> {
        let read = |key| -> Result<BTreeMap<_, _>> {
            let map = parent.map(|parent| parent.at(&["metadata", key])).transpose()?.flatten();
            let mut entries = map.map_or(Ok(Vec::new()), |map| map.entries())?;
            entries.retain(|(_, field)| !field.tree.is_null(field.location.node));
            entries.into_iter().map(|(name, field)| Ok((name, field.text()?.text))).collect()
        };
        Ok(Self { labels: read("labels")?, annotations: read("annotations")? })
    }

    /// Returns this metadata with `top` laid over it.
    pub fn under(mut self, top: &Self) -> Self {
        self.labels.extend(top.labels.clone());
        self.annotations.extend(top.annotations.clone());
        self
    }

    pub fn maps(&self) -> [(&'static str, &BTreeMap<String, String>); 2] {
        [("labels", &self.labels), ("annotations", &self.annotations)]
    }

    pub fn to_value(&self) -> Value {
        Value::map(
            self.maps().into_iter().filter(|(_, map)| !map.is_empty()).map(|(key, map)| {
                (key, Value::map(map.iter().map(|(name, text)| (name.as_str(), Value::string(text)))))
            }),
        )
    }
}
