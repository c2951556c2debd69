//! The kinds that Kubernetes itself serves, as `k8s-openapi` knows them. Only constants are taken
//! from it, so none of its code is linked.

use k8s_openapi::{ClusterResourceScope, NamespaceResourceScope, Resource};

trait Scope {
    const IS_CLUSTER: bool;
}

impl Scope for ClusterResourceScope {
    const IS_CLUSTER: bool = true;
}

impl Scope for NamespaceResourceScope {
    const IS_CLUSTER: bool = false;
}

/// Returns a kind's group and name, and whether it is cluster-scoped.
const fn scope_of<R: Resource<Scope: Scope>>() -> (&'static str, &'static str, bool) {
    (R::GROUP, R::KIND, R::Scope::IS_CLUSTER)
}

macro_rules! kinds {
    ($($($module:ident)::+ { $($kind:ident),+ })+) => {
        const KINDS: &[&[(&str, &str, bool)]] =
            &[$({ use k8s_openapi::$($module)::+ as module; &[$(scope_of::<module::$kind>()),+] }),+];

        /// Reads a resource into its Rust type. Returns `None` for any other kind or version.
        #[cfg(test)]
        pub fn deserialize(resource: &serde_json::Value) -> Option<serde_json::Result<()>> {
            $({
                use k8s_openapi::$($module)::+ as module;
                $(if resource["apiVersion"] == module::$kind::API_VERSION && resource["kind"] == module::$kind::KIND {
                    return Some(serde_json::from_value::<module::$kind>(resource.clone()).map(drop));
                })+
            })+
            None
        }
    };
}

// Each kind is listed with its newest version.
kinds! {
    api::admissionregistration::v1 { MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding,
        MutatingWebhookConfiguration, ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
        ValidatingWebhookConfiguration }
    api::apiserverinternal::v1alpha1 { StorageVersion }
    api::apps::v1 { ControllerRevision, DaemonSet, Deployment, ReplicaSet, StatefulSet }
    api::authentication::v1 { SelfSubjectReview, TokenReview }
    api::authorization::v1 { LocalSubjectAccessReview, SelfSubjectAccessReview, SelfSubjectRulesReview,
        SubjectAccessReview }
    api::autoscaling::v2 { HorizontalPodAutoscaler }
    api::batch::v1 { CronJob, Job }
    api::certificates::v1 { CertificateSigningRequest, ClusterTrustBundle, PodCertificateRequest }
    api::coordination::v1 { Lease }
    api::coordination::v1beta1 { LeaseCandidate }
    api::core::v1 { Binding, ComponentStatus, ConfigMap, Endpoints, Event, LimitRange, Namespace, Node,
        PersistentVolume, PersistentVolumeClaim, Pod, PodTemplate, ReplicationController, ResourceQuota, Secret,
        Service, ServiceAccount }
    api::discovery::v1 { EndpointSlice }
    api::events::v1 { Event }
    api::flowcontrol::v1 { FlowSchema, PriorityLevelConfiguration }
    api::lifecycle::v1alpha1 { Eviction, EvictionRequest }
    api::networking::v1 { IPAddress, Ingress, IngressClass, NetworkPolicy, ServiceCIDR }
    api::node::v1 { RuntimeClass }
    api::policy::v1 { PodDisruptionBudget }
    api::rbac::v1 { ClusterRole, ClusterRoleBinding, Role, RoleBinding }
    api::resource::v1 { DeviceClass, DeviceTaintRule, ResourceClaim, ResourceClaimTemplate, ResourceSlice }
    api::resource::v1alpha3 { ResourcePoolStatusRequest }
    api::scheduling::v1 { PriorityClass }
    api::scheduling::v1alpha3 { CompositePodGroup }
    api::scheduling::v1beta1 { PodGroup, Workload }
    api::storage::v1 { CSIDriver, CSINode, CSIStorageCapacity, StorageClass, VolumeAttachment, VolumeAttributesClass }
    api::storagemigration::v1 { StorageVersionMigration }
    apiextensions_apiserver::pkg::apis::apiextensions::v1 { CustomResourceDefinition }
    kube_aggregator::pkg::apis::apiregistration::v1 { APIService }
}

/// Returns whether a built-in kind has no namespace, or `None` if the kind is not built in.
pub fn is_cluster_scoped(group: &str, kind: &str) -> Option<bool> {
    // This kind was removed in Kubernetes 1.25, but is still found in repositories.
    let retired = [("policy", "PodSecurityPolicy", true)];
    let mut known = KINDS.iter().copied().flatten().chain(&retired);
    known.find(|known| (known.1, known.0) == (kind, group)).map(|known| known.2)
}
