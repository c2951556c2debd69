//! The fields of built-in types that take one of a few words. The built-in table has no `enum`, so these are listed
//! here.

const PROTOCOLS: &[&str] = &["TCP", "UDP", "SCTP"];
const ACCESS_MODES: &[&str] = &["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"];
const VOLUME_MODES: &[&str] = &["Block", "Filesystem"];
const FAILURE_POLICIES: &[&str] = &["Ignore", "Fail"];
const PROFILES: &[&str] = &["RuntimeDefault", "Localhost", "Unconfined"];

const CHOICES: &[(&str, &str, &[&str])] = &[
    ("AppArmorProfile", "type", PROFILES),
    ("Container", "imagePullPolicy", &["Always", "IfNotPresent", "Never"]),
    ("Container", "terminationMessagePolicy", &["File", "FallbackToLogsOnError"]),
    ("ContainerPort", "protocol", PROTOCOLS),
    ("CronJobSpec", "concurrencyPolicy", &["Allow", "Forbid", "Replace"]),
    ("CustomResourceDefinitionSpec", "scope", &["Cluster", "Namespaced"]),
    ("DaemonSetUpdateStrategy", "type", &["RollingUpdate", "OnDelete"]),
    ("DeploymentStrategy", "type", &["RollingUpdate", "Recreate"]),
    ("HTTPGetAction", "scheme", &["HTTP", "HTTPS"]),
    ("HTTPIngressPath", "pathType", &["Exact", "Prefix", "ImplementationSpecific"]),
    ("JobSpec", "completionMode", &["NonIndexed", "Indexed"]),
    ("LabelSelectorRequirement", "operator", &["In", "NotIn", "Exists", "DoesNotExist"]),
    ("MutatingWebhook", "failurePolicy", FAILURE_POLICIES),
    ("NetworkPolicyPort", "protocol", PROTOCOLS),
    ("NetworkPolicySpec", "policyTypes", &["Ingress", "Egress"]),
    ("PersistentVolumeClaimSpec", "accessModes", ACCESS_MODES),
    ("PersistentVolumeClaimSpec", "volumeMode", VOLUME_MODES),
    ("PersistentVolumeSpec", "accessModes", ACCESS_MODES),
    ("PersistentVolumeSpec", "persistentVolumeReclaimPolicy", &["Retain", "Delete", "Recycle"]),
    ("PersistentVolumeSpec", "volumeMode", VOLUME_MODES),
    ("PodSpec", "dnsPolicy", &["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]),
    ("PodSpec", "restartPolicy", &["Always", "OnFailure", "Never"]),
    ("RoleRef", "kind", &["Role", "ClusterRole"]),
    ("SeccompProfile", "type", PROFILES),
    ("ServicePort", "protocol", PROTOCOLS),
    ("ServiceSpec", "externalTrafficPolicy", &["Cluster", "Local"]),
    ("ServiceSpec", "sessionAffinity", &["ClientIP", "None"]),
    ("ServiceSpec", "type", &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"]),
    ("StatefulSetSpec", "podManagementPolicy", &["OrderedReady", "Parallel"]),
    ("StorageClass", "volumeBindingMode", &["Immediate", "WaitForFirstConsumer"]),
    ("Subject", "kind", &["ServiceAccount", "User", "Group"]),
    ("Toleration", "effect", &["NoSchedule", "PreferNoSchedule", "NoExecute"]),
    ("TopologySpreadConstraint", "whenUnsatisfiable", &["DoNotSchedule", "ScheduleAnyway"]),
    ("ValidatingWebhook", "failurePolicy", FAILURE_POLICIES),
];

/// Returns each such field of a type, with its words.
pub fn of_type(name: &str) -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    CHOICES.iter().filter(move |(of, ..)| *of == name).map(|&(_, field, choices)| (field, choices))
}

#[cfg(test)]
mod tests {
    use crate::schema::builtin;

    #[test]
    fn every_row_names_a_field_of_a_built_in_type() {
        for (name, field, _) in super::CHOICES {
            let mut types = builtin::definitions().filter(|(full, _)| full.ends_with(&format!(".v1.{name}")));
            assert!(types.any(|(_, raw)| raw.parts().1.any(|(key, _)| key == *field)), "{name}.{field}");
        }
    }
}
