//! The parts of Go's behaviour that users' configs rely on: regexes, templates and semantic versions.

mod regexp;
mod search_cost;
mod semver;
pub mod template;

pub use regexp::{NfaRegexp, Regexp, RegexpError};
pub use semver::is_version_range;
