//! The tests that need only Rust and bash: `make test`. The folders mirror those of `src`.

#![allow(clippy::disallowed_methods)]

#[path = "../support/mod.rs"]
mod support;

mod cli;
mod docs;
mod edit;
mod functions;
mod kpt;
mod krm;
mod kustomize;
mod layers;
mod report;
mod review;
mod schema;
