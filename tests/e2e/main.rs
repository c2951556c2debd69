//! `make e2e`.

#[path = "../support/mod.rs"]
mod support;
