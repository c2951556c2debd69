//! Attaches a resource, and a field in it, to a diagnostic.

use super::{ResourceId, Resources};
use crate::diagnostic::Diagnostic;
use crate::yaml::Path;

impl Diagnostic {
    /// Names the resource and its file, unless the diagnostic names one already.
    pub fn about(mut self, resources: &Resources, id: ResourceId) -> Self {
        if self.resource.is_none() {
            self.resource = Some(resources.identity(id).clone());
            self.file.clone_from(&resources.resource(id).file);
        }
        self
    }

    /// Names a resource and a field in it, and points at the line of the field or of its nearest ancestor.
    pub fn in_resource(self, resources: &Resources, id: ResourceId, path: &Path) -> Self {
        let root = resources.root(id);
        let node = (0..=path.len()).rev().find_map(|length| resources.tree.find(root, &path[..length]));
        let named = self.about(resources, id).at(node.unwrap_or(root));
        if path.is_empty() { named } else { named.in_field(path.to_string()) }
    }
}
