//! `make conformance`.

#[path = "../support/mod.rs"]
mod support;
