//! Looks up what the schemas say of a field.

use smol_str::SmolStr;

use super::Field;
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::krm::{ResourceId, Role};
use crate::schema::{ListMerge, Schema, ValueKind};
use crate::yaml::NodeId;

impl Editor {
    pub fn schema(&mut self, field: &Field) -> Result<Schema> {
        match field.lookups.schema {
            Some((schema, version)) if version == self.schema_version => Ok(schema),
            _ => self.look_up_schema(field),
        }
    }

    fn look_up_schema(&mut self, Field { resource, path, .. }: &Field) -> Result<Schema> {
        let root_schema = self.workspace.schemas.of_resource(&mut self.workspace.resources, *resource)?;
        if let Some(known) = path.schema_in(root_schema) {
            return Ok(known);
        }
        let root = self.resources().root(*resource);
        let (schema, is_by_path_alone) =
            self.workspace.schemas.at(&mut self.workspace.resources, root_schema, root, path)?;
        if is_by_path_alone {
            path.remember_schema_in(root_schema, schema);
        }
        Ok(schema)
    }

    /// The schema of a mapping's entries: where it is a resource of its own, that of its kind.
    pub fn schema_within(&mut self, field: &Field) -> Result<Schema> {
        let schema = self.schema(field)?;
        let node =
            (!field.path.is_empty() && self.workspace.schemas.is_free_form(schema)).then(|| self.node(field)).flatten();
        node.map_or(Ok(schema), |node| self.workspace.schemas.refine(&mut self.workspace.resources, schema, node))
    }

    /// What the schema says that the field is.
    pub fn kind(&mut self, field: &Field) -> Result<Option<ValueKind>> {
        let schema = self.schema(field)?;
        self.workspace.schemas.kind(schema)
    }

    /// The fields that tell a list's items apart; none where the schemas do not say, or disagree.
    pub fn merge_keys(&mut self, list: &Field) -> Vec<SmolStr> {
        match self.schema(list).and_then(|schema| self.workspace.schemas.merge(schema)) {
            Ok(Some(ListMerge::ByKeys { keys, .. })) => keys.clone(),
            _ => Vec::new(),
        }
    }

    /// The `openAPIV3Schema` of the CRD in force for a resource.
    pub fn crd_schema(&mut self, id: ResourceId) -> Result<Option<NodeId>> {
        self.workspace.schemas.load_sources(&mut self.workspace.resources)?;
        let identity = self.resources().identity(id);
        let crds = self.resources().crds_of(identity).map(|(id, _)| self.resources().resource(id));
        let crds = crds.filter(|crd| crd.identity.is_crd() && crd.role() == Role::Ordinary).map(|crd| crd.root);
        Ok(self.workspace.schemas.crd_schema(self.tree(), &identity.gvk(), crds))
    }
}
