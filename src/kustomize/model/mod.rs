//! The data that a build works on: resources with their history, and their values as kustomize types them.

mod annotations;
mod id;
mod json;
mod location;
mod openapi;
mod order;
mod provenance;
mod reencode;
mod resource;
mod resource_set;
pub mod scalar;
mod selector;

pub use id::Id;
pub use json::push_go_json;
pub use location::Location;
pub use openapi::{OpenApi, Schema};
pub use order::KindOrder;
pub use provenance::{ORIGIN_ANNOTATION, Provenance, TRANSFORMERS_ANNOTATION};
pub use reencode::{Trip, json_value, reencode};
pub use resource::{Behavior, History, Resource};
pub use resource_set::ResourceSet;
pub use selector::Selector;
