//! kustomize's own field specs, as tables.
//!
//! A kind is written `GROUP/VERSION/KIND`, where an empty part matches anything, or as just `KIND`.

use super::{FieldSpec, FieldSpecs, NameReference, Section, TransformerConfig};
use crate::krm::kustomization::Gvk;

const RBAC: &str = "rbac.authorization.k8s.io";
const ADMISSION: &str = "admissionregistration.k8s.io";

const TEMPLATE: &str = "spec/template";
const JOB_TEMPLATE: &str = "spec/jobTemplate";
const JOB_POD_TEMPLATE: &str = "spec/jobTemplate/spec/template";

/// The kinds that hold a pod, each with the path of its pod's spec.
const WORKLOADS: [(&str, &str); 6] = [
    ("Pod", "spec"),
    ("Deployment", "spec/template/spec"),
    ("DaemonSet", "spec/template/spec"),
    ("StatefulSet", "spec/template/spec"),
    ("Job", "spec/template/spec"),
    ("CronJob", "spec/jobTemplate/spec/template/spec"),
];
const REPLICA_SET: (&str, &str) = ("ReplicaSet", "spec/template/spec");
const REPLICATION_CONTROLLER: (&str, &str) = ("ReplicationController", "spec/template/spec");
const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

fn gvk(text: &str) -> Gvk {
    let mut parts = text.rsplit('/');
    let mut next = || parts.next().unwrap_or_default().into();
    Gvk { kind: next(), version: next(), group: next() }
}

impl FieldSpecs {
    /// Adds a path that is never created, for each of the kinds that spaces separate.
    fn existing(&mut self, kinds: &str, path: &str) -> &mut Self {
        self.0.extend(kinds.split(' ').map(|kind| FieldSpec::new(gvk(kind), path, false)));
        self
    }

    /// Adds a path that is created if it is missing.
    fn created(&mut self, kinds: &str, path: &str) -> &mut Self {
        self.0.extend(kinds.split(' ').map(|kind| FieldSpec::new(gvk(kind), path, true)));
        self
    }

    /// Adds a path below the pod's spec of each kind.
    fn in_pods(&mut self, kinds: &[(&str, &str)], path: &str) -> &mut Self {
        for (kind, pod) in kinds {
            self.existing(kind, &format!("{pod}/{path}"));
        }
        self
    }

    fn in_containers(&mut self, kinds: &[(&str, &str)], path: &str) -> &mut Self {
        for list in CONTAINER_LISTS {
            self.in_pods(kinds, &format!("{list}/{path}"));
        }
        self
    }

    /// Adds the labels or the annotations of a resource and of its templates.
    fn in_metadata(&mut self, key: &str, stateful_set: &str) -> &mut Self {
        let workloads = format!("Deployment ReplicaSet DaemonSet {stateful_set} batch//Job /v1/ReplicationController");
        self.created("", &format!("metadata/{key}"))
            .created(&workloads, &format!("{TEMPLATE}/metadata/{key}"))
            .created("batch//CronJob", &format!("{JOB_TEMPLATE}/metadata/{key}"))
            .created("batch//CronJob", &format!("{JOB_POD_TEMPLATE}/metadata/{key}"))
    }
}

pub fn config() -> TransformerConfig {
    let mut config = TransformerConfig::default();
    config.specs_mut(Section::NamePrefix).existing("", "metadata/name");
    config.specs_mut(Section::NameSuffix).existing("", "metadata/name");
    config
        .specs_mut(Section::Namespace)
        .created("Namespace", "metadata/name")
        .created("apiregistration.k8s.io//APIService", "spec/service/namespace")
        .existing(
            "apiextensions.k8s.io//CustomResourceDefinition",
            "spec/conversion/webhook/clientConfig/service/namespace",
        );
    for set in [Section::TemplateLabels, Section::CommonLabels] {
        config
            .specs_mut(set)
            .in_metadata("labels", "apps//StatefulSet")
            .created("apps//StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels");
    }
    add_selectors(config.specs_mut(Section::CommonLabels));
    config.specs_mut(Section::CommonAnnotations).in_metadata("annotations", "StatefulSet");
    config
        .specs_mut(Section::Replicas)
        .created("Deployment ReplicationController ReplicaSet StatefulSet", "spec/replicas");
    for pod in ["spec", "spec/template/spec"] {
        for path in ["containers[]/image", "initContainers[]/image", "volumes[]/image/reference"] {
            config.specs_mut(Section::Images).created("", &format!("{pod}/{path}"));
        }
    }
    add_var_references(config.specs_mut(Section::VarReference));
    config.name_references = name_references();
    config
}

fn add_selectors(specs: &mut FieldSpecs) {
    specs
        .created("/v1/Service /v1/ReplicationController", "spec/selector")
        .created("Deployment ReplicaSet DaemonSet apps//StatefulSet", "spec/selector/matchLabels")
        .existing("batch//Job policy//PodDisruptionBudget", "spec/selector/matchLabels")
        .existing("batch//CronJob", &format!("{JOB_TEMPLATE}/spec/selector/matchLabels"));
    for peer in ["spec", "spec/ingress/from", "spec/egress/to"] {
        specs.existing("networking.k8s.io//NetworkPolicy", &format!("{peer}/podSelector/matchLabels"));
    }
    let mut terms = vec!["topologySpreadConstraints".to_owned()];
    for affinity in ["podAffinity", "podAntiAffinity"] {
        terms.push(format!("affinity/{affinity}/requiredDuringSchedulingIgnoredDuringExecution"));
        terms.push(format!("affinity/{affinity}/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm"));
    }
    for term in terms {
        specs.existing(
            "apps//Deployment apps//StatefulSet",
            &format!("{TEMPLATE}/spec/{term}/labelSelector/matchLabels"),
        );
    }
}

fn add_var_references(specs: &mut FieldSpecs) {
    let pods = [&WORKLOADS[..], &[REPLICA_SET]].concat();
    for path in ["args", "command", "env/value", "volumeMounts/mountPath"] {
        specs.in_containers(&pods, path);
    }
    specs
        .existing("Pod", "spec/volumes/nfs/server")
        .existing("Deployment ReplicaSet DaemonSet Job", &format!("{TEMPLATE}/spec/volumes/nfs/server"))
        .existing("CronJob", &format!("{JOB_POD_TEMPLATE}/volumes/nfs/server"))
        .existing("StatefulSet", "spec/volumeClaimTemplates/spec/nfs/server")
        .existing("PersistentVolume", "spec/nfs/server")
        .existing("Deployment", &format!("{TEMPLATE}/metadata/annotations"))
        .existing("Ingress", "spec/rules/host")
        .existing("Ingress", "spec/tls/hosts")
        .existing("Ingress", "spec/tls/secretName")
        .existing("Service", "spec/ports/port")
        .existing("Service", "spec/ports/targetPort")
        .existing("", "metadata/labels")
        .existing("", "metadata/annotations");
}

fn name_references() -> Vec<NameReference> {
    let mut references = Vec::new();
    let mut add = |target: &str, fill: &dyn Fn(&mut FieldSpecs) -> &mut FieldSpecs| {
        let mut referrers = FieldSpecs::default();
        fill(&mut referrers);
        references.push(NameReference { target: gvk(target), referrers });
    };
    let data_users = [&[("/v1/Pod", "spec"), REPLICA_SET, ("PodTemplate", "template/spec")], &WORKLOADS[1..]].concat();
    let pods = [&WORKLOADS[..], &[REPLICATION_CONTROLLER]].concat();
    let bindings = format!("{RBAC}//RoleBinding {RBAC}//ClusterRoleBinding");
    add("/v1/ConfigMap", &|specs| {
        specs
            .in_pods(&data_users, "volumes/configMap/name")
            .in_pods(&data_users, "volumes/projected/sources/configMap/name")
            .in_containers(&data_users, "env/valueFrom/configMapKeyRef/name")
            .in_containers(&data_users, "envFrom/configMapRef/name")
            .existing("Node", "spec/configSource/configMap")
            .existing("Role ClusterRole", "rules/resourceNames")
            .existing("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap")
    });
    add("/v1/Secret", &|specs| {
        for parameter in ["secretName", "adminSecretName", "userSecretName", "secretRef"] {
            specs.existing("StorageClass", &format!("parameters/{parameter}"));
        }
        specs
            .in_pods(&data_users, "volumes/secret/secretName")
            .in_pods(&data_users, "volumes/projected/sources/secret/name")
            .in_pods(&data_users, "imagePullSecrets/name")
            .in_containers(&data_users, "env/valueFrom/secretKeyRef/name")
            .in_containers(&data_users, "envFrom/secretRef/name")
            .existing("Ingress", "spec/tls/secretName")
            .existing("Ingress", r"metadata/annotations/ingress.kubernetes.io\/auth-secret")
            .existing("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-secret")
            .existing("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret")
            .existing("ServiceAccount", "imagePullSecrets/name")
            .existing("Role ClusterRole", "rules/resourceNames")
            .existing("PersistentVolume", "spec/azureFile/secretName")
            .existing("serving.knative.dev/v1/Service", "spec/template/spec/containers/env/valueFrom/secretKeyRef/name")
    });
    add("/v1/Service", &|specs| {
        specs
            .existing("apps//StatefulSet", "spec/serviceName")
            .existing("Ingress", "spec/rules/http/paths/backend/serviceName")
            .existing("Ingress", "spec/rules/http/paths/backend/service/name")
            .existing("Ingress", "spec/backend/serviceName")
            .existing("Ingress", "spec/defaultBackend/service/name")
            .existing("apiregistration.k8s.io//APIService", "spec/service/name")
            .existing(&format!("{ADMISSION}//ValidatingWebhookConfiguration"), "webhooks/clientConfig/service")
            .existing(&format!("{ADMISSION}//MutatingWebhookConfiguration"), "webhooks/clientConfig/service")
    });
    add("/v1/ServiceAccount", &|specs| specs.existing(&bindings, "subjects").in_pods(&pods, "serviceAccountName"));
    add("/v1/PersistentVolumeClaim", &|specs| specs.in_pods(&pods, "volumes/persistentVolumeClaim/claimName"));
    add("scheduling.k8s.io/v1/PriorityClass", &|specs| specs.in_pods(&pods, "priorityClassName"));
    add(&format!("{RBAC}//Role"), &|specs| specs.existing(&format!("{RBAC}//RoleBinding"), "roleRef/name"));
    add(&format!("{RBAC}//ClusterRole"), &|specs| specs.existing(&bindings, "roleRef/name"));
    add("/v1/PersistentVolume", &|specs| {
        specs.existing("PersistentVolumeClaim", "spec/volumeName").existing("ClusterRole", "rules/resourceNames")
    });
    add("storage.k8s.io/v1/StorageClass", &|specs| {
        specs
            .existing("PersistentVolume PersistentVolumeClaim", "spec/storageClassName")
            .existing("StatefulSet", "spec/volumeClaimTemplates/spec/storageClassName")
    });
    for scaled in ["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"] {
        add(scaled, &|specs| specs.existing("HorizontalPodAutoscaler", "spec/scaleTargetRef/name"));
    }
    add(&format!("{ADMISSION}//ValidatingAdmissionPolicy"), &|specs| {
        specs.existing(&format!("{ADMISSION}//ValidatingAdmissionPolicyBinding"), "spec/policyName")
    });
    references
}
