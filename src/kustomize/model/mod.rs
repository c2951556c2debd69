//! The data that a build works on: resources with their history, and their values as kustomize types them.

mod annotations;
mod generated;
mod id;
mod json;
mod lineage;
mod location;
mod openapi;
mod order;
mod origins;
mod provenance;
mod reencode;
mod resource;
mod resource_set;
pub mod scalar;
mod secrets;
mod selector;

pub use generated::absorb_generator_annotations;
pub use id::{Id, NO_NAMESPACE};
pub use json::push_go_json;
pub use lineage::{By, Cause, Lineage, Method, Revision};
pub use location::Location;
pub use openapi::{OpenApi, Schema};
pub use order::KindOrder;
pub use origins::{restore_origins, set_origins};
pub use provenance::{ORIGIN_ANNOTATION, Provenance, TRANSFORMERS_ANNOTATION};
pub use reencode::{RoundTrip, json_value, reencode};
pub use resource::{Behavior, History, Resource};
pub use resource_set::ResourceSet;
pub use secrets::KnownSecrets;
pub use selector::Selector;
