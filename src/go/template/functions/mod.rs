//! The functions of Go and sprig. None reads the clock, randomness or the environment.

mod call;
mod cluster_api;
mod decode;
mod encode;
mod lists;
mod logic;
mod maps;
mod numbers;
mod patterns;
mod printing;
mod strings;
mod table;

pub use call::FunctionLookup;
#[cfg(test)]
pub use cluster_api::cluster_api_names;
pub use cluster_api::find_cluster_api;
#[cfg(test)]
pub use table::names;
pub use table::{changes_maps, find};
