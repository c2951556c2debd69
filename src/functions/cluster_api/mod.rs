//! ClusterClasses as Cluster API runs them.
//!
//! `render` shows the templates that a Cluster gets. `expand` rewrites list appends into operations that Cluster API
//! accepts. Rendering an expanded class gives what `ApplyPatches` gives by splicing.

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
