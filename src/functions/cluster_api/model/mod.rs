//! The typed model of a ClusterClass and a Cluster, read from v1beta1 or v1beta2.

mod class;
mod metadata;
mod patch;
mod reader;
mod topology;
mod worker_kind;

pub use class::{Class, TemplateRef, VariableDefinition, WorkerClass};
pub use metadata::Metadata;
pub use patch::{ClassPatch, OperationValue, PatchDefinition, PatchOperation, PatchSelector};
pub use reader::{FieldReader, LocatedText, find_all, whole_resources};
pub use topology::{Cluster, MachineSettings, VariableValue, Worker};
pub use worker_kind::WorkerKind;
