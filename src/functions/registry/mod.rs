//! The table of functions, and what runs them: steps, pipelines and the ResourceList driver.
//!
//! Each function stands once in the table, with its kinds, its config's schema, its help and its constructor.
//! Dispatch, the binaries, `inlay schema config` and the hint for an unknown kind all come from there.

mod config_schema;
mod driver;
mod environment;
mod pipeline;
mod pipeline_resources;
mod spec;
mod step;
mod table;
#[cfg(test)]
mod tests;

pub use config_schema::{config_kinds, config_schema};
pub use driver::{USAGE_ERROR, main, serve};
pub use environment::{is_strict_by_environment, read_environment};
pub use spec::FunctionSpec;
pub use step::Step;
pub use table::{
    APPLY_PATCHES, APPLY_REPLACEMENTS, APPLY_SETTERS, CREATE_SETTERS, LIST_SETTERS, SET_IMAGE, specs, specs_of_image,
};
