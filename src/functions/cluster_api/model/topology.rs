//! A Cluster that is built from a class.

use super::reader::check_unique;
use super::{FieldReader, LocatedText, Metadata, WorkerKind};
use crate::diagnostic::{Code, ConfigLocation, Result};
use crate::krm::{ResourceId, Resources};
use crate::yaml::Value;

/// The longest name of a worker, which becomes a label's value.
const MAX_WORKER_NAME: usize = 63;

/// The value that a Cluster gives a variable.
#[derive(Clone, Debug)]
pub struct VariableValue {
    pub name: LocatedText,
    pub value: Value,
}

/// What the control plane and each worker may set for themselves.
#[derive(Default)]
pub struct MachineSettings {
    pub replicas: Option<usize>,
    pub metadata: Metadata,
    pub overrides: Vec<VariableValue>,
}

/// A machine deployment or a machine pool in a Cluster's topology.
pub struct Worker {
    pub kind: WorkerKind,
    pub class: LocatedText,
    pub name: LocatedText,
    pub settings: MachineSettings,
}

pub struct Cluster {
    pub id: ResourceId,
    /// The location of `spec.topology`.
    pub location: ConfigLocation,
    pub name: String,
    pub metadata: Metadata,
    pub class: LocatedText,
    /// The namespace of the class. It is empty if the Cluster names none, and has none itself.
    pub class_namespace: String,
    pub version: String,
    pub service_domain: Option<String>,
    pub services: Vec<String>,
    pub pods: Vec<String>,
    pub variables: Vec<VariableValue>,
    pub control_plane: MachineSettings,
    /// The whole of `spec.topology.controlPlane`.
    pub control_plane_fields: Value,
    pub workers: Vec<Worker>,
}

impl Cluster {
    pub fn has_topology(resources: &Resources, id: ResourceId) -> bool {
        let tree = &resources.tree;
        let topology = tree.get(resources.root(id), "spec").and_then(|spec| tree.get(spec, "topology"));
        topology.is_some_and(|topology| !tree.is_null(topology))
    }

    pub fn read(resources: &Resources, id: ResourceId) -> Result<Self> {
        let root = FieldReader::of_resource(resources, id)?;
        let spec = root.require("spec")?;
        let topology = spec.require("topology")?;
        let class = topology.require_either("class", "classRef")?;
        let (class, class_namespace) = if root.is_v1beta1 {
            (class.text()?, topology.text_at(&["classNamespace"])?)
        } else {
            (class.name("name")?, class.text_at(&["namespace"])?)
        };
        let blocks = |key| spec.each(&["clusterNetwork", key, "cidrBlocks"], |block| Ok(block.text()?.text));
        let plane = topology.get("controlPlane")?;
        let mut workers = Vec::new();
        for kind in WorkerKind::ALL {
            let of_kind = topology.each(&["workers", kind.list_key()], |field| Worker::read(field, kind))?;
            check_unique(of_kind.iter().map(|worker| &worker.name), "worker name")?;
            workers.extend(of_kind);
        }
        Ok(Self {
            id,
            name: root.require("metadata")?.name("name")?.text,
            metadata: Metadata::read(Some(&root))?,
            class,
            class_namespace: class_namespace
                .map_or_else(|| resources.identity(id).namespace.to_string(), |own| own.text),
            version: read_version(&topology)?,
            service_domain: spec.text_at(&["clusterNetwork", "serviceDomain"])?.map(|domain| domain.text),
            services: blocks("services")?,
            pods: blocks("pods")?,
            variables: VariableValue::read_all(&topology, &["variables"])?,
            control_plane: plane.as_ref().map(MachineSettings::read).transpose()?.unwrap_or_default(),
            control_plane_fields: plane.map_or(Ok(Value::map([])), |plane| plane.value())?,
            workers,
            location: topology.location,
        })
    }

    /// Returns the Cluster's variables, and all overrides.
    pub fn settings(&self) -> impl Iterator<Item = &VariableValue> {
        let owners = self.workers.iter().map(|worker| &worker.settings).chain([&self.control_plane]);
        self.variables.iter().chain(owners.flat_map(|settings| &settings.overrides))
    }
}

fn read_version(topology: &FieldReader) -> Result<String> {
    let version = topology.name("version")?;
    let numbers = version.text.strip_prefix('v').unwrap_or(&version.text);
    if semver::Version::parse(numbers).is_err() {
        return Err(version
            .location
            .diagnostic(Code::InvalidClusterClass, "the version is not a semantic version")
            .hint("write all three numbers, as in v1.33.1"));
    }
    Ok(format!("v{numbers}"))
}

impl VariableValue {
    fn read_all(parent: &FieldReader, keys: &[&str]) -> Result<Vec<Self>> {
        let settings = parent
            .each(keys, |field| Ok(Self { name: field.name("name")?, value: field.require("value")?.value()? }))?;
        check_unique(settings.iter().map(|setting| &setting.name), "variable")?;
        Ok(settings)
    }
}

impl MachineSettings {
    fn read(field: &FieldReader) -> Result<Self> {
        if let Some(variables) = field.get("variables")? {
            variables.only(&["overrides"])?;
        }
        Ok(Self {
            replicas: field.count("replicas")?,
            metadata: Metadata::read(Some(field))?,
            overrides: VariableValue::read_all(field, &["variables", "overrides"])?,
        })
    }
}

impl Worker {
    fn read(field: &FieldReader, kind: WorkerKind) -> Result<Self> {
        let name = field.name("name")?;
        let is_word = |c: char| c.is_ascii_alphanumeric();
        let is_label = name.text.len() <= MAX_WORKER_NAME
            && name.text.starts_with(is_word)
            && name.text.ends_with(is_word)
            && name.text.chars().all(|c| is_word(c) || "-_.".contains(c));
        if !is_label {
            let hint = format!("use at most {MAX_WORKER_NAME} letters and digits, with `-`, `_` or `.` between them");
            return Err(name
                .location
                .diagnostic(Code::InvalidClusterClass, "a worker's name must be a valid label value")
                .hint(hint));
        }
        Ok(Self { kind, class: field.name("class")?, name, settings: MachineSettings::read(field)? })
    }
}
