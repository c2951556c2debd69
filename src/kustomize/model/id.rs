//! The identity of a resource, by kustomize's rules.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::diagnostic::Identity;
use crate::krm::kustomization::{Gvk, Target};
use crate::kustomize::context::Context;
use crate::yaml::Value;

/// The namespace that kustomize records for a resource that can have none.
pub const NO_NAMESPACE: &str = "_non_namespaceable_";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Id {
    pub gvk: Gvk,
    pub name: SmolStr,
    /// The namespace as it is written, which may be empty.
    pub namespace: SmolStr,
    pub is_cluster_scoped: bool,
}

impl Id {
    pub fn new(context: &Context, gvk: Gvk, name: SmolStr, namespace: SmolStr) -> Self {
        let is_cluster_scoped =
            is_builtin_cluster_scoped(&gvk) || context.openapi.get().is_some_and(|api| api.is_cluster_scoped(&gvk));
        Self { gvk, name, namespace, is_cluster_scoped }
    }

    pub fn of(context: &Context, root: &Value) -> Self {
        let metadata = |key| first(root, "metadata").map_or("", |metadata| first_text(metadata, key)).into();
        let gvk = Gvk::from_api_version(first_text(root, "apiVersion"), first_text(root, "kind"));
        Self::new(context, gvk, metadata("name"), metadata("namespace"))
    }

    /// The namespace in which the name is unique.
    pub fn effective_namespace(&self) -> &str {
        match self.namespace.as_str() {
            _ if self.is_cluster_scoped => NO_NAMESPACE,
            "" => "default",
            namespace => namespace,
        }
    }

    /// Returns the key that must be unique among resources.
    pub fn key(&self) -> (&str, &str, &Gvk) {
        (&self.name, self.effective_namespace(), &self.gvk)
    }

    /// Whether each part that the target gives is equal to this one's.
    pub fn has_parts_of(&self, target: &Target) -> bool {
        (target.name.is_empty() || *target.name == self.name)
            && (target.namespace.is_empty() || *target.namespace == *self.effective_namespace())
            && target.gvk.selects(&self.gvk)
    }

    pub fn identity(&self) -> Arc<Identity> {
        Arc::new(Identity {
            api_version: self.gvk.api_version().into(),
            kind: self.gvk.kind.clone(),
            name: self.name.clone(),
            namespace: self.namespace.clone(),
        })
    }
}

/// Where a patch repeats a key, kustomize finds the patch's resource by the first.
fn first<'v>(map: &'v Value, key: &str) -> Option<&'v Value> {
    map.entries().find(|(own, _)| *own == key).map(|(_, value)| value)
}

fn first_text<'v>(map: &'v Value, key: &str) -> &'v str {
    first(map, key).filter(|value| !value.is_null()).and_then(Value::text).unwrap_or_default()
}

/// kustomize knows a fixed list of kinds, from Kubernetes 1.21, and takes any other for namespaced.
fn is_builtin_cluster_scoped(gvk: &Gvk) -> bool {
    const BOTH: &[&str] = &["v1", "v1beta1"];
    let (group, versions): (&str, &[&str]) = match gvk.kind.as_str() {
        "Namespace" | "Node" | "NodeProxyOptions" | "PersistentVolume" | "ComponentStatus" => ("", &["v1"]),
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => ("admissionregistration.k8s.io", BOTH),
        "CustomResourceDefinition" => ("apiextensions.k8s.io", BOTH),
        "APIService" => ("apiregistration.k8s.io", BOTH),
        "CertificateSigningRequest" => ("certificates.k8s.io", BOTH),
        "IngressClass" => ("networking.k8s.io", BOTH),
        "RuntimeClass" => ("node.k8s.io", BOTH),
        "ClusterRole" | "ClusterRoleBinding" => ("rbac.authorization.k8s.io", BOTH),
        "PriorityClass" => ("scheduling.k8s.io", BOTH),
        "CSIDriver" | "CSINode" | "StorageClass" | "VolumeAttachment" => ("storage.k8s.io", BOTH),
        "FlowSchema" | "PriorityLevelConfiguration" => ("flowcontrol.apiserver.k8s.io", &["v1beta1"]),
        "PodSecurityPolicy" => ("policy", &["v1beta1"]),
        _ => return false,
    };
    gvk.group == group && versions.contains(&gvk.version.as_str())
}
