//! A ClusterClass and a Cluster as they are written, in v1beta1 or v1beta2.

mod class;
mod metadata;
mod part;
mod patch;
mod topology;
mod worker_kind;

pub use class::{Class, Declaration, Reference, WorkerClass};
pub use metadata::Metadata;
pub use part::{Part, Text, find_all, whole_resources};
pub use patch::{Definition, Operation, Patch, Selector, Source};
pub use topology::{Cluster, Owner, Setting, Worker};
pub use worker_kind::WorkerKind;
