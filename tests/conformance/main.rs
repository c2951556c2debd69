//! `make conformance`.

#![allow(clippy::disallowed_methods)]

#[path = "../support/mod.rs"]
mod support;

mod builtin_table;
mod cluster_class;
mod edit_fix;
mod flux;
mod generated;
mod kubectl_patch;
mod kustomize_build;
mod kustomize_images;
mod kustomize_replacements;
mod real_files;
mod real_images;
mod render;
mod review_check;
mod review_diff;
mod roles;
mod rollouts;
mod schema_merge;
mod why;
mod write_back;
