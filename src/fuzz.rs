//! The checks that the targets in `fuzz/` run.

pub use crate::yaml::fuzz::yaml;
