//! Which kinds have no namespace. OpenAPI definitions do not say, so the built-in ones are listed.

use super::{CRD, Identity, Package, Selector};

/// By group.
const CLUSTER_SCOPED: &[(&str, &[&str])] = &[
    ("", &["ComponentStatus", "Namespace", "Node", "PersistentVolume"]),
    (
        "admissionregistration.k8s.io",
        &[
            "MutatingAdmissionPolicy",
            "MutatingAdmissionPolicyBinding",
            "MutatingWebhookConfiguration",
            "ValidatingAdmissionPolicy",
            "ValidatingAdmissionPolicyBinding",
            "ValidatingWebhookConfiguration",
        ],
    ),
    ("apiextensions.k8s.io", &[CRD]),
    ("apiregistration.k8s.io", &["APIService"]),
    ("authentication.k8s.io", &["SelfSubjectReview", "TokenReview"]),
    ("authorization.k8s.io", &["SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"]),
    ("certificates.k8s.io", &["CertificateSigningRequest", "ClusterTrustBundle"]),
    ("flowcontrol.apiserver.k8s.io", &["FlowSchema", "PriorityLevelConfiguration"]),
    ("networking.k8s.io", &["IPAddress", "IngressClass", "ServiceCIDR"]),
    ("node.k8s.io", &["RuntimeClass"]),
    ("policy", &["PodSecurityPolicy"]),
    ("rbac.authorization.k8s.io", &["ClusterRole", "ClusterRoleBinding"]),
    ("resource.k8s.io", &["DeviceClass", "ResourceSlice"]),
    ("scheduling.k8s.io", &["PriorityClass"]),
    ("storage.k8s.io", &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"]),
];

impl Package {
    /// By the built-in list, or by a CRD among the resources.
    pub fn is_cluster_scoped(&self, identity: &Identity) -> bool {
        let (group, kind) = (identity.group(), identity.kind.as_str());
        if let Some((_, kinds)) = CLUSTER_SCOPED.iter().find(|(name, _)| *name == group) {
            return kinds.contains(&kind);
        }
        let tree = &self.tree;
        let has = |map, key, text: &str| tree.get_text(map, key).is_some_and(|found| found == text);
        let crds = self.candidates(&Selector::of_kind(CRD));
        crds.into_iter().filter_map(|id| tree.get(self.root(id), "spec")).any(|spec| {
            has(spec, "scope", "Cluster")
                && has(spec, "group", group)
                && tree.get(spec, "names").is_some_and(|names| has(names, "kind", kind))
        })
    }

    /// The namespace that a resource would be put in.
    pub fn namespace_of<'i>(&self, identity: &'i Identity) -> &'i str {
        if identity.namespace.is_empty() && !self.is_cluster_scoped(identity) { "default" } else { &identity.namespace }
    }
}
