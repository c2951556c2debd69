//! The parts of Go's behaviour that users' configs rely on: regexes, templates and semantic versions.

pub mod regexp;
mod search_cost;
mod semver;
pub mod template;

pub use regexp::{MAX_COMPILED, NfaRegexp, Regexp, TOO_MANY, compile, compile_whole};
pub use semver::is_version_range;
