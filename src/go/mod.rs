//! The parts of Go's behaviour that users' configs rely on: regexes, templates and semantic versions.

pub mod go_pattern;
mod search_cost;
mod semver;
pub mod template;

pub use go_pattern::{Checker, Compiled, MAX_COMPILED, TOO_MANY, compile, compile_whole};
pub use semver::is_version_range;
