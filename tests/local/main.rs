//! The tests that need only Rust and bash: `make test`.

#[path = "../support/mod.rs"]
mod support;

mod docs;

mod golden;
