//! Attaches a resource, and a field in it, to a diagnostic.

use super::{ResourceId, Resources};
use crate::diagnostic::Diagnostic;
use crate::yaml::Path;

impl Diagnostic {
    /// Names a resource, for a result that needs no line.
    pub fn about(mut self, resources: &Resources, id: ResourceId) -> Self {
        if self.resource.is_none() {
            (self.resource, self.file) = (Some(resources.identity(id).clone()), resources.resource(id).file.clone());
        }
        self
    }

    /// Names a resource and a field in it, and points at as much of that path as exists.
    pub fn in_resource(self, resources: &Resources, id: ResourceId, path: &Path) -> Self {
        let root = resources.root(id);
        let node = (0..=path.len()).rev().find_map(|length| resources.tree.find(root, &path[..length]));
        let named = self.about(resources, id).at(node.unwrap_or(root));
        if path.is_empty() { named } else { named.in_field(path.to_string()) }
    }
}
