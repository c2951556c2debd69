//! Reads the schemas of a CustomResourceDefinition.

use kube::core::GroupVersionKind;

use super::node::{Dialect, Node};
use crate::yaml::Value;

/// Returns the schema of each version. A CRD that lacks its names describes no kind; it may be a patch for one.
pub fn versions(crd: &Value) -> Vec<(GroupVersionKind, Node)> {
    let Some(spec) = crd.get("spec") else { return Vec::new() };
    let Some((group, kind)) = spec.get_text("group").zip(spec.get("names").and_then(|names| names.get_text("kind")))
    else {
        return Vec::new();
    };
    let is_beta = crd.get_text("apiVersion") == Some("apiextensions.k8s.io/v1beta1");
    let preserves = spec.get("preserveUnknownFields").filter(|flag| !flag.is_null()).map_or(is_beta, Value::is_true);
    let dialect = if preserves { Dialect::Preserved } else { Dialect::Pruned };
    let listed = spec.get("versions").map_or(&[][..], Value::items);
    let listed = listed.iter().map(|version| (version.get_text("name"), version.get("schema")));
    // A v1beta1 CRD has one `validation` for all versions, and maybe one `version`.
    let lone = spec.get("versions").is_none().then(|| (spec.get_text("version"), None));
    let read = |(version, schema): (Option<&str>, Option<&Value>)| {
        let schema = schema.or_else(|| spec.get("validation")).and_then(|schema| schema.get("openAPIV3Schema"));
        let node = Node::new(schema.unwrap_or(&Value::map([])), dialect);
        Some((GroupVersionKind::gvk(group, version?, kind), node))
    };
    listed.chain(lone).filter_map(read).collect()
}
