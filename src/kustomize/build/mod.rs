//! Runs the steps of every kustomization in the graph, from the bases up, and then the steps of the top alone.

mod finish;
mod provenance;
mod schedule;
mod steps;

use std::path::Path;
use std::sync::Arc;

use super::additions;
use super::context::Context;
use super::field_spec::TransformerConfig;
use super::load::{Folder, Graph, first_document};
use super::model::{OpenApi, Resource, ResourceSet};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{Pair, Var};

pub use schedule::BaseCache;

/// The only version of the built-in types that kustomize has.
const BUILTIN_VERSION: &str = "v1.21.2";

/// All that a kustomization passes up to the one that includes it.
#[derive(Clone, Default)]
struct Accumulation {
    resources: ResourceSet,
    config: Option<Arc<TransformerConfig>>,
    vars: Vec<Var>,
}

/// Returns the finished resources in their final order.
pub fn run(context: &Context, folder: &Path) -> Result<Vec<Resource>> {
    additions::prepare_setters(context)?;
    let graph = Graph::load(context, Folder::top(context, folder)?)?;
    load_openapi(context, &graph)?;
    let accumulation = schedule::accumulate(context, &graph)?;
    finish::finish(context, &graph.nodes[0].kustomization, accumulation)
}

/// Reads the first `openapi` file, before any patch runs, so that it holds whatever the order of the bases.
fn load_openapi(context: &Context, graph: &Graph) -> Result<()> {
    let is_setting = |pair: &Pair| matches!(&*pair.key, "path" | "version") && !pair.value.is_empty();
    let mut nodes = graph.load_order.iter().map(|&index| &graph.nodes[index]);
    let Some(node) = nodes.find(|node| node.kustomization.openapi.iter().any(is_setting)) else { return Ok(()) };
    let field = |name: &str| node.kustomization.openapi.iter().find(|pair| *pair.key == *name);
    match (field("path"), field("version")) {
        (Some(_), Some(Pair { key, .. })) => {
            Err(Diagnostic::new(Code::InvalidConfig, "`openapi` takes a `path` or a `version`, not both")
                .at_origin(key.origin))
        }
        (None, Some(Pair { value, .. })) if **value != *BUILTIN_VERSION => Err(Diagnostic::new(
            Code::InvalidConfig,
            format!("kustomize has only the version {BUILTIN_VERSION} built in"),
        )
        .at_origin(value.origin)
        .hint("remove `openapi`, or give a `path`")),
        (Some(Pair { value: path, .. }), None) => {
            let document = first_document(context, &*node.folder.read(context, path)?)?;
            context.openapi.get_or_init(|| document.as_ref().map(OpenApi::new).unwrap_or_default());
            Ok(())
        }
        (None, _) => Ok(()),
    }
}
