//! A ClusterClass: its references, variables and patches.

use super::part::check_unique;
use super::{Metadata, Part, Patch, Text, WorkerKind};
use crate::diagnostic::{Code, ConfigLocation, Result};
use crate::krm::{ResourceId, Resources};
use crate::yaml::Value;

#[derive(Clone, Debug)]
pub struct Reference {
    pub site: ConfigLocation,
    pub api_version: String,
    pub kind: String,
    pub name: String,
}

pub struct WorkerClass {
    pub kind: WorkerKind,
    pub name: Text,
    pub metadata: Metadata,
    pub bootstrap: Reference,
    pub infrastructure: Reference,
}

pub struct Declaration {
    pub name: Text,
    pub required: Option<bool>,
    /// The `openAPIV3Schema`.
    pub schema: Value,
    pub schema_site: ConfigLocation,
}

pub struct Class {
    pub id: ResourceId,
    pub is_old: bool,
    pub infrastructure: Reference,
    pub control_plane: Reference,
    pub machine_infrastructure: Option<Reference>,
    pub control_plane_metadata: Metadata,
    /// All of `spec.controlPlane`.
    pub control_plane_fields: Value,
    pub workers: Vec<WorkerClass>,
    pub variables: Vec<Declaration>,
    pub patches: Vec<Patch>,
    /// Of the list, if it is there.
    pub patches_site: Option<ConfigLocation>,
}

impl Class {
    pub fn read(resources: &Resources, id: ResourceId) -> Result<Self> {
        let spec = Part::of_resource(resources, id)?.require("spec")?;
        let plane = spec.require("controlPlane")?;
        let mut workers = Vec::new();
        for kind in WorkerKind::ALL {
            let of_kind = spec.each(&["workers", kind.list_key()], |part| WorkerClass::read(part, kind))?;
            check_unique(of_kind.iter().map(|worker| &worker.name), "worker class")?;
            workers.extend(of_kind);
        }
        let class = Self {
            id,
            is_old: spec.is_old,
            infrastructure: Reference::read(&spec.require("infrastructure")?)?,
            control_plane: Reference::read(&plane)?,
            machine_infrastructure: plane.get("machineInfrastructure")?.as_ref().map(Reference::read).transpose()?,
            control_plane_metadata: Metadata::read(Some(&plane))?,
            control_plane_fields: plane.value()?,
            workers,
            variables: spec.each(&["variables"], Declaration::read)?,
            patches: spec.get("patches")?.map_or(Ok(Vec::new()), |list| Patch::read_all(&list))?,
            patches_site: spec.get("patches")?.map(|part| part.site),
        };
        check_unique(class.variables.iter().map(|variable| &variable.name), "variable")?;
        check_unique(class.patches.iter().map(|patch| &patch.name), "patch name")?;
        Ok(class)
    }

    /// An extension declares more variables once the class is in a cluster.
    pub fn discovers_variables(&self) -> bool {
        self.patches.iter().any(|patch| patch.external.as_ref().is_some_and(|external| external.discovers_variables))
    }
}

impl Reference {
    fn read(holder: &Part) -> Result<Self> {
        let part = holder.require_either("ref", "templateRef")?;
        let (api_version, kind) = (part.name("apiVersion")?, part.name("kind")?);
        if !api_version.text.contains('/') {
            return Err(api_version
                .site
                .diagnostic(Code::InvalidClusterClass, "a template's apiVersion needs a group and a version"));
        }
        if kind.text.strip_suffix("Template").is_none_or(str::is_empty) {
            return Err(kind
                .site
                .diagnostic(Code::InvalidClusterClass, "Cluster API takes only a kind whose name ends in `Template`"));
        }
        Ok(Self { api_version: api_version.text, kind: kind.text, name: part.name("name")?.text, site: part.site })
    }

    pub fn group(&self) -> &str {
        self.api_version.split('/').next().unwrap_or_default()
    }
}

impl WorkerClass {
    fn read(part: &Part, kind: WorkerKind) -> Result<Self> {
        let holder = if part.is_old { part.require_either("template", "bootstrap")? } else { part.clone() };
        Ok(Self {
            kind,
            name: part.name("class")?,
            metadata: Metadata::read(Some(&holder))?,
            bootstrap: Reference::read(&if part.is_old {
                holder.require("bootstrap")?
            } else {
                holder.require_either("template", "bootstrap")?
            })?,
            infrastructure: Reference::read(&holder.require("infrastructure")?)?,
        })
    }
}

impl Declaration {
    fn read(part: &Part) -> Result<Self> {
        let name = part.name("name")?;
        if name.text == "builtin" || name.text.contains('.') {
            return Err(name
                .site
                .diagnostic(Code::InvalidClusterClass, "a variable's name cannot be `builtin` or hold a dot")
                .hint("rename it"));
        }
        let schema = part.require("schema")?.require("openAPIV3Schema")?;
        let required = part.get("required")?.map(|_| part.flag("required")).transpose()?;
        Ok(Self { name, required, schema: schema.value()?, schema_site: schema.site })
    }
}
