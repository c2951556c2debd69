//! The lists that merge in Kubernetes 1.21, whose types kustomize 5.8 has built in.
//!
//! These differ from the current types that Inlay's own patches use, so they have a table of their own.

use crate::krm::kustomization::Gvk;

/// An object, or a list of objects, with only the fields that lead to a list that merges.
pub struct Type {
    pub merge_keys: Option<&'static [&'static str]>,
    fields: &'static [(&'static str, &'static Type)],
}

impl Type {
    pub fn field(&self, name: &str) -> Option<&'static Self> {
        self.fields.iter().find(|(own, _)| *own == name).map(|(_, field)| *field)
    }
}

const fn object(fields: &'static [(&'static str, &'static Type)]) -> Type {
    Type { merge_keys: None, fields }
}

const fn list(keys: &'static [&'static str], fields: &'static [(&'static str, &'static Type)]) -> Type {
    Type { merge_keys: Some(keys), fields }
}

const SET: Type = list(&[], &[]);
const BY_NAME: Type = list(&["name"], &[]);
const BY_IP: Type = list(&["ip"], &[]);
const BY_TYPE: Type = list(&["type"], &[]);
const MOUNTS: Type = list(&["mountPath"], &[]);
const DEVICES: Type = list(&["devicePath"], &[]);

const OBJECT_META: Type = object(&[("finalizers", &SET), ("ownerReferences", &list(&["uid"], &[]))]);
const METADATA: (&str, &Type) = ("metadata", &OBJECT_META);
const STATUS: (&str, &Type) = ("status", &object(&[("conditions", &BY_TYPE)]));

const CONTAINERS: Type = list(
    &["name"],
    &[
        ("env", &BY_NAME),
        ("ports", &list(&["containerPort", "protocol"], &[])),
        ("volumeMounts", &MOUNTS),
        ("volumeDevices", &DEVICES),
    ],
);
const EPHEMERAL_CONTAINERS: Type =
    list(&["name"], &[("env", &BY_NAME), ("volumeMounts", &MOUNTS), ("volumeDevices", &DEVICES)]);
const VOLUMES: Type = list(&["name"], &[("ephemeral", &object(&[("volumeClaimTemplate", &PLAIN)]))]);
const POD_SPEC: Type = object(&[
    ("containers", &CONTAINERS),
    ("initContainers", &CONTAINERS),
    ("ephemeralContainers", &EPHEMERAL_CONTAINERS),
    ("volumes", &VOLUMES),
    ("hostAliases", &BY_IP),
    ("imagePullSecrets", &BY_NAME),
    ("topologySpreadConstraints", &list(&["topologyKey", "whenUnsatisfiable"], &[])),
]);
const POD_TEMPLATE_SPEC: Type = object(&[METADATA, ("spec", &POD_SPEC)]);
const WORKLOAD_SPEC: Type = object(&[("template", &POD_TEMPLATE_SPEC)]);
const JOB_TEMPLATE_SPEC: Type = object(&[METADATA, ("spec", &WORKLOAD_SPEC)]);
const SERVICE_SPEC: Type = object(&[("ports", &list(&["port", "protocol"], &[]))]);

const PLAIN: Type = object(&[METADATA]);
const WITH_CONDITIONS: Type = object(&[METADATA, STATUS]);
const WORKLOAD: Type = object(&[METADATA, ("spec", &WORKLOAD_SPEC), STATUS]);
const CRON_JOB: Type = object(&[METADATA, ("spec", &object(&[("jobTemplate", &JOB_TEMPLATE_SPEC)]))]);
const POD: Type =
    object(&[METADATA, ("spec", &POD_SPEC), ("status", &object(&[("conditions", &BY_TYPE), ("podIPs", &BY_IP)]))]);
const POD_TEMPLATE: Type = object(&[METADATA, ("template", &POD_TEMPLATE_SPEC)]);
const SERVICE: Type = object(&[METADATA, ("spec", &SERVICE_SPEC), STATUS]);
const SERVICE_ACCOUNT: Type = object(&[METADATA, ("secrets", &BY_NAME)]);
const NODE: Type = object(&[
    METADATA,
    ("spec", &object(&[("podCIDRs", &SET)])),
    ("status", &object(&[("conditions", &BY_TYPE), ("addresses", &BY_TYPE)])),
]);
const COMPONENT_STATUS: Type = object(&[METADATA, ("conditions", &BY_TYPE)]);
const WEBHOOKS: Type = object(&[METADATA, ("webhooks", &BY_NAME)]);
const CSI_NODE: Type = object(&[METADATA, ("spec", &object(&[("drivers", &BY_NAME)]))]);
const KUSTOMIZATION: Type = object(&[("configMapGenerator", &BY_NAME), ("secretGenerator", &BY_NAME)]);

/// Each row has a group, its versions, some of its kinds, and their type.
const KINDS: &[(&str, &str, &str, &Type)] = &[
    ("apps", "v1", "Deployment StatefulSet DaemonSet ReplicaSet", &WORKLOAD),
    ("apps", "v1", "ControllerRevision", &PLAIN),
    ("", "v1", "ConfigMap Secret Endpoints Event Binding LimitRange ResourceQuota PersistentVolume", &PLAIN),
    ("", "v1", "Namespace PersistentVolumeClaim", &WITH_CONDITIONS),
    ("", "v1", "Service", &SERVICE),
    ("", "v1", "ServiceAccount", &SERVICE_ACCOUNT),
    ("", "v1", "Pod", &POD),
    ("", "v1", "PodTemplate", &POD_TEMPLATE),
    ("", "v1", "ReplicationController", &WORKLOAD),
    ("", "v1", "Node", &NODE),
    ("", "v1", "ComponentStatus", &COMPONENT_STATUS),
    (
        "admissionregistration.k8s.io",
        "v1 v1beta1",
        "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
        &WEBHOOKS,
    ),
    ("apiextensions.k8s.io", "v1 v1beta1", "CustomResourceDefinition", &PLAIN),
    ("apiregistration.k8s.io", "v1 v1beta1", "APIService", &WITH_CONDITIONS),
    ("authentication.k8s.io", "v1", "TokenRequest", &PLAIN),
    ("authentication.k8s.io", "v1 v1beta1", "TokenReview", &PLAIN),
    ("authorization.k8s.io", "v1 v1beta1", "SubjectAccessReview LocalSubjectAccessReview", &PLAIN),
    ("authorization.k8s.io", "v1 v1beta1", "SelfSubjectAccessReview SelfSubjectRulesReview", &PLAIN),
    ("autoscaling", "v1 v2beta1 v2beta2", "HorizontalPodAutoscaler", &PLAIN),
    ("autoscaling", "v1", "Scale", &PLAIN),
    ("batch", "v1", "Job", &WORKLOAD),
    ("batch", "v1 v1beta1", "CronJob", &CRON_JOB),
    ("certificates.k8s.io", "v1 v1beta1", "CertificateSigningRequest", &PLAIN),
    ("coordination.k8s.io", "v1 v1beta1", "Lease", &PLAIN),
    ("discovery.k8s.io", "v1 v1beta1", "EndpointSlice", &PLAIN),
    ("events.k8s.io", "v1 v1beta1", "Event", &PLAIN),
    ("extensions", "v1beta1", "Ingress", &PLAIN),
    ("flowcontrol.apiserver.k8s.io", "v1beta1", "FlowSchema PriorityLevelConfiguration", &PLAIN),
    ("kustomize.config.k8s.io", "v1beta1", "Kustomization", &KUSTOMIZATION),
    ("networking.k8s.io", "v1 v1beta1", "Ingress IngressClass", &PLAIN),
    ("networking.k8s.io", "v1", "NetworkPolicy", &PLAIN),
    ("node.k8s.io", "v1 v1beta1", "RuntimeClass", &PLAIN),
    ("policy", "v1 v1beta1", "PodDisruptionBudget", &WITH_CONDITIONS),
    ("policy", "v1beta1", "PodSecurityPolicy Eviction", &PLAIN),
    ("rbac.authorization.k8s.io", "v1 v1beta1", "Role ClusterRole RoleBinding ClusterRoleBinding", &PLAIN),
    ("scheduling.k8s.io", "v1 v1beta1", "PriorityClass", &PLAIN),
    ("storage.k8s.io", "v1 v1beta1", "StorageClass CSIDriver VolumeAttachment", &PLAIN),
    ("storage.k8s.io", "v1 v1beta1", "CSINode", &CSI_NODE),
    ("storage.k8s.io", "v1beta1", "CSIStorageCapacity", &PLAIN),
];

pub fn of_kind(gvk: &Gvk) -> Option<&'static Type> {
    let lists = |words: &str, wanted: &str| words.split(' ').any(|word| word == wanted);
    let row = KINDS.iter().find(|(group, versions, kinds, _)| {
        gvk.group == *group && lists(kinds, &gvk.kind) && lists(versions, &gvk.version)
    });
    row.map(|&(.., own)| own)
}

/// Returns the type that a `$ref` in an `openapi` file names, such as `io.k8s.api.core.v1.PodSpec`.
pub fn named(name: &str) -> Option<&'static Type> {
    Some(match name.strip_prefix("io.k8s.")?.rsplit('.').next()? {
        "ObjectMeta" => &OBJECT_META,
        "Container" => &const { object(CONTAINERS.fields) },
        "EphemeralContainer" => &const { object(EPHEMERAL_CONTAINERS.fields) },
        "Volume" => &const { object(VOLUMES.fields) },
        "PodSpec" => &POD_SPEC,
        "PodTemplateSpec" => &POD_TEMPLATE_SPEC,
        "PodTemplate" => &POD_TEMPLATE,
        "DeploymentSpec" | "StatefulSetSpec" | "DaemonSetSpec" | "ReplicaSetSpec" | "JobSpec" => &WORKLOAD_SPEC,
        "JobTemplateSpec" => &JOB_TEMPLATE_SPEC,
        "ServiceSpec" => &SERVICE_SPEC,
        "PersistentVolumeClaim" => &WITH_CONDITIONS,
        _ => return None,
    })
}
