//! How a diagnostic names a resource and its file.

use std::fmt;

use smol_str::SmolStr;

/// The API version, kind, name and namespace of a resource.
///
/// Any part may be empty: a kustomization has no name, and a values file has nothing at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    pub api_version: SmolStr,
    pub kind: SmolStr,
    pub name: SmolStr,
    pub namespace: SmolStr,
}

impl Identity {
    /// Returns the identity with each of its four parts passed through `convert`.
    pub fn map_parts(&self, convert: impl Fn(&str) -> SmolStr) -> Self {
        let [api_version, kind, name, namespace] =
            [&self.api_version, &self.kind, &self.name, &self.namespace].map(|part| convert(part));
        Self { api_version, kind, name, namespace }
    }
}

/// Formats the identity as `apps/v1 Deployment shop/web`.
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name =
            if self.namespace.is_empty() { self.name.to_string() } else { format!("{}/{}", self.namespace, self.name) };
        let parts: Vec<&str> =
            [self.api_version.as_str(), &self.kind, &name].into_iter().filter(|part| !part.is_empty()).collect();
        if parts.is_empty() { f.write_str("a document with no kind or name") } else { f.write_str(&parts.join(" ")) }
    }
}

/// The file that a resource is from.
#[derive(Clone, Debug, Default)]
pub struct FileRef {
    pub path: SmolStr,
    /// The position of the resource among the file's documents.
    pub index: usize,
    /// The kpt package that `path` is relative to. It is empty outside a render.
    pub package: SmolStr,
}
