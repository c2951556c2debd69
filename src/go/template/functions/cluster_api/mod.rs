//! The functions of Cluster API: sprig's hermetic set, without Helm's.

mod addresses;
mod arithmetic;
mod digests;
mod table;
mod words;

pub use table::find as find_cluster_api;
#[cfg(test)]
pub use table::names as cluster_api_names;
