//! Looks up what the schemas say of a field.

use smol_str::SmolStr;

use super::Field;
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::krm::{ResourceId, Role};
use crate::schema::{ListMerge, Schema, ValueKind};
use crate::yaml::NodeId;

impl Editor {
    /// Returns the field's schema, which is [`Schema::UNKNOWN`] if nothing describes the field.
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

    /// Returns the schema that describes a mapping's keys. For a resource within a resource, that is the schema of its
    /// kind.
    pub fn schema_within(&mut self, field: &Field) -> Result<Schema> {
        let schema = self.schema(field)?;
        if !field.path.is_empty()
            && self.workspace.schemas.is_free_form(schema)
            && let Some(node) = self.node(field)
        {
            return self.workspace.schemas.refine(&mut self.workspace.resources, schema, node);
        }
        Ok(schema)
    }

    /// Returns the type that the schema gives the field, such as a string or a list.
    pub fn kind(&mut self, field: &Field) -> Result<Option<ValueKind>> {
        let schema = self.schema(field)?;
        self.workspace.schemas.kind(schema)
    }

    /// Returns the keys that identify a list's items. There are none if the schemas do not say, or disagree.
    pub fn merge_keys(&mut self, list: &Field) -> Vec<SmolStr> {
        match self.schema(list).and_then(|schema| self.workspace.schemas.merge(schema)) {
            Ok(Some(ListMerge::ByKeys { keys, .. })) => keys.clone(),
            _ => Vec::new(),
        }
    }

    /// Returns the `openAPIV3Schema` of the CRD that is in force for a resource, as it is written.
    pub fn crd_schema(&mut self, id: ResourceId) -> Result<Option<NodeId>> {
        self.workspace.schemas.load_sources(&mut self.workspace.resources)?;
        let identity = self.resources().identity(id);
        let crds = self.resources().crds_of(identity).map(|(id, _)| self.resources().resource(id));
        let crds = crds.filter(|crd| crd.identity.is_crd() && crd.role() == Role::Ordinary).map(|crd| crd.root);
        Ok(self.workspace.schemas.crd_schema(self.tree(), &identity.gvk(), crds))
    }
}
