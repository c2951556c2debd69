//! Attaches a resource, and a field in it, to a diagnostic.

use super::{Package, ResourceId};
use crate::diagnostic::Diagnostic;
use crate::yaml::Path;

impl Diagnostic {
    /// Names a resource, for a result that needs no line.
    pub fn about(mut self, package: &Package, id: ResourceId) -> Self {
        if self.resource.is_none() {
            (self.resource, self.file) = (Some(package.identity(id).clone()), package.resource(id).file.clone());
        }
        self
    }

    /// Names a resource and a field in it, and points at as much of that path as exists.
    pub fn in_resource(self, package: &Package, id: ResourceId, path: &Path) -> Self {
        let root = package.root(id);
        let node = (0..=path.len()).rev().find_map(|length| package.tree.find(root, &path[..length]));
        let named = self.about(package, id).at(node.unwrap_or(root));
        if path.is_empty() { named } else { named.in_field(path.to_string()) }
    }
}
