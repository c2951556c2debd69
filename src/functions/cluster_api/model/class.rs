//! A ClusterClass: its references, variables and patches.

use super::reader::check_unique;
use super::{ClassPatch, FieldReader, LocatedText, Metadata, WorkerKind};
use crate::diagnostic::{Code, ConfigLocation, Result};
use crate::krm::{ResourceId, Resources};
use crate::yaml::Value;

/// A class's reference to a template.
#[derive(Clone, Debug)]
pub struct TemplateRef {
    pub location: ConfigLocation,
    pub api_version: String,
    pub kind: String,
    pub name: String,
}

pub struct WorkerClass {
    pub kind: WorkerKind,
    pub name: LocatedText,
    pub metadata: Metadata,
    pub bootstrap: TemplateRef,
    pub infrastructure: TemplateRef,
}

/// One entry of a class's `variables`.
pub struct VariableDefinition {
    pub name: LocatedText,
    pub required: Option<bool>,
    /// The variable's `openAPIV3Schema`.
    pub schema: Value,
    pub schema_location: ConfigLocation,
}

/// A ClusterClass.
pub struct Class {
    pub id: ResourceId,
    pub is_v1beta1: bool,
    pub infrastructure: TemplateRef,
    pub control_plane: TemplateRef,
    pub machine_infrastructure: Option<TemplateRef>,
    pub control_plane_metadata: Metadata,
    /// The whole of `spec.controlPlane`.
    pub control_plane_fields: Value,
    pub workers: Vec<WorkerClass>,
    pub variables: Vec<VariableDefinition>,
    pub patches: Vec<ClassPatch>,
    /// The location of `spec.patches`, if the class has that key.
    pub patches_location: Option<ConfigLocation>,
}

impl Class {
    pub fn read(resources: &Resources, id: ResourceId) -> Result<Self> {
        let spec = FieldReader::of_resource(resources, id)?.require("spec")?;
        let plane = spec.require("controlPlane")?;
        let mut workers = Vec::new();
        for kind in WorkerKind::ALL {
            let of_kind = spec.each(&["workers", kind.list_key()], |field| WorkerClass::read(field, kind))?;
            check_unique(of_kind.iter().map(|worker| &worker.name), "worker class")?;
            workers.extend(of_kind);
        }
        let class = Self {
            id,
            is_v1beta1: spec.is_v1beta1,
            infrastructure: TemplateRef::read(&spec.require("infrastructure")?)?,
            control_plane: TemplateRef::read(&plane)?,
            machine_infrastructure: plane.get("machineInfrastructure")?.as_ref().map(TemplateRef::read).transpose()?,
            control_plane_metadata: Metadata::read(Some(&plane))?,
            control_plane_fields: plane.value()?,
            workers,
            variables: spec.each(&["variables"], VariableDefinition::read)?,
            patches: spec.get("patches")?.map_or(Ok(Vec::new()), |list| ClassPatch::read_all(&list))?,
            patches_location: spec.get("patches")?.map(|field| field.location),
        };
        check_unique(class.variables.iter().map(|variable| &variable.name), "variable")?;
        check_unique(class.patches.iter().map(|patch| &patch.name), "patch name")?;
        Ok(class)
    }

    /// Whether an extension declares more variables once the class is in a cluster.
    pub fn discovers_variables(&self) -> bool {
        self.patches.iter().any(|patch| patch.external.as_ref().is_some_and(|external| external.discovers_variables))
    }
}

impl TemplateRef {
    fn read(parent: &FieldReader) -> Result<Self> {
        let field = parent.require_either("ref", "templateRef")?;
        let api_version = field.name("apiVersion")?;
        let kind = field.name("kind")?;
        if !api_version.text.contains('/') {
            return Err(api_version
                .location
                .diagnostic(Code::InvalidClusterClass, "a template's apiVersion needs a group and a version"));
        }
        if kind.text.strip_suffix("Template").is_none_or(str::is_empty) {
            return Err(kind
                .location
                .diagnostic(Code::InvalidClusterClass, "Cluster API takes only a kind whose name ends in `Template`"));
        }
        Ok(Self {
            api_version: api_version.text,
            kind: kind.text,
            name: field.name("name")?.text,
            location: field.location,
        })
    }

    pub fn group(&self) -> &str {
        self.api_version.split('/').next().unwrap_or_default()
    }
}

impl WorkerClass {
    fn read(field: &FieldReader, kind: WorkerKind) -> Result<Self> {
        let parent = if field.is_v1beta1 { field.require_either("template", "bootstrap")? } else { field.clone() };
        Ok(Self {
            kind,
            name: field.name("class")?,
            metadata: Metadata::read(Some(&parent))?,
            bootstrap: TemplateRef::read(&if field.is_v1beta1 {
                parent.require("bootstrap")?
            } else {
                parent.require_either("template", "bootstrap")?
            })?,
            infrastructure: TemplateRef::read(&parent.require("infrastructure")?)?,
        })
    }
}

impl VariableDefinition {
    fn read(field: &FieldReader) -> Result<Self> {
        let name = field.name("name")?;
        if name.text == "builtin" || name.text.contains('.') {
            return Err(name
                .location
                .diagnostic(Code::InvalidClusterClass, "a variable's name cannot be `builtin` or hold a dot")
                .hint("rename it"));
        }
        let schema = field.require("schema")?.require("openAPIV3Schema")?;
        let required = field.get("required")?.map(|_| field.flag("required")).transpose()?;
        Ok(Self { name, required, schema: schema.value()?, schema_location: schema.location })
    }
}
