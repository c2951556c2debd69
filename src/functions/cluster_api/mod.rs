//! ClusterClasses as stock Cluster API runs them: what a Cluster gets, and list appends that it accepts.
//!
//! The law that ties the two functions: rendering an expanded class gives what `ApplyPatches` gives
//! by splicing.

mod actions;
mod admission;
mod crd;
mod expand;
mod json;
mod lints;
mod model;
mod render;
mod roles;

pub use expand::{ExpandClusterClass, ExpandClusterClassConfig};
pub use render::{RenderCluster, RenderClusterConfig};
