//! The config schema, and pipelines of several functions.

mod config_schema;
mod pipelines;
