//! `RenderCluster`: makes one patched copy of each template for each use that a Cluster makes of it.

mod apply;
mod builtins;
mod copies;
mod declarations;
mod filter;
mod function;
mod operands;
mod resolved_cluster;
mod uses;
mod variables;

pub use function::{RenderCluster, RenderClusterConfig};
