//! `make conformance`.

#[path = "../support/mod.rs"]
mod support;

mod schema_merge;
