//! `make conformance`.

#[path = "../support/mod.rs"]
mod support;

mod builtin_table;
mod cluster_class;
mod generated;
mod kubectl_patch;
mod kustomize_replacements;
mod real_files;
mod render;
mod rollouts;
mod schema_merge;
