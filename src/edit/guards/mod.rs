//! The checks that every write goes through, so that no command can forget one.

mod api_server;
mod rules;
mod sops;
mod unknown_keys;

pub use api_server::ApiServerChecks;
pub(super) use rules::is_set;
