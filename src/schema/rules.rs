//! The rules by which the API server refuses a mapping whose fields are each valid.

use Rule::{NeedsImage, OneBesides, OneOf, Ports, TypeForbids};

const RULES_BY_TYPE: &[(&str, &[Rule])] = &[
    ("AppArmorProfile", &[TypeForbids { types: &["RuntimeDefault", "Unconfined"], key: "localhostProfile" }]),
    ("Container", &[Ports { number: "containerPort", needs_names: false }, NeedsImage]),
    ("DeploymentStrategy", &[TypeForbids { types: &["Recreate"], key: "rollingUpdate" }]),
    ("EnvFromSource", &[OneOf(&["configMapRef", "secretRef"])]),
    ("EnvVar", &[OneOf(&["value", "valueFrom"])]),
    ("EnvVarSource", &[OneOf(&["configMapKeyRef", "fieldRef", "fileKeyRef", "resourceFieldRef", "secretKeyRef"])]),
    ("IngressBackend", &[OneOf(&["resource", "service"])]),
    ("LifecycleHandler", &[OneOf(&["exec", "httpGet", "sleep", "tcpSocket"])]),
    ("PersistentVolumeSpec", &[OneOf(&["csi", "fc", "hostPath", "iscsi", "local", "nfs"])]),
    ("PodDisruptionBudgetSpec", &[OneOf(&["maxUnavailable", "minAvailable"])]),
    ("PodResourceClaim", &[OneOf(&["resourceClaimName", "resourceClaimTemplateName"])]),
    ("Probe", &[OneOf(&["exec", "grpc", "httpGet", "tcpSocket"])]),
    ("SeccompProfile", &[TypeForbids { types: &["RuntimeDefault", "Unconfined"], key: "localhostProfile" }]),
    ("ServiceBackendPort", &[OneOf(&["name", "number"])]),
    ("ServiceSpec", &[Ports { number: "port", needs_names: true }]),
    ("StatefulSetUpdateStrategy", &[TypeForbids { types: &["OnDelete"], key: "rollingUpdate" }]),
    ("Volume", &[OneBesides("name")]),
    ("VolumeMount", &[OneOf(&["subPath", "subPathExpr"])]),
    ("WebhookClientConfig", &[OneOf(&["service", "url"])]),
];

/// A constraint on several keys of one mapping.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rule {
    /// At most one of these keys is set.
    OneOf(&'static [&'static str]),
    /// At most one key is set besides this one.
    OneBesides(&'static str),
    /// While `type` is one of `types`, `key` is not set.
    TypeForbids { types: &'static [&'static str], key: &'static str },
    /// The entries of `ports` have different names. They merge by the key `number`. With `needs_names`, every port
    /// needs a name if there is more than one.
    Ports { number: &'static str, needs_names: bool },
    /// A container has an image.
    NeedsImage,
}

impl Rule {
    /// Returns the rules for a built-in type, given its full name such as `io.k8s.api.core.v1.Probe`.
    pub fn for_type(definition: &str) -> Option<&'static [Self]> {
        let name = definition.rsplit('.').next()?;
        RULES_BY_TYPE.iter().find(|(of, _)| *of == name).map(|(_, rules)| *rules)
    }

    /// Returns whether this key of a mapping has a part in the rule.
    pub fn concerns(self, key: &str) -> bool {
        match self {
            OneOf(keys) => keys.contains(&key),
            // A `$` starts a directive, in a patch file.
            OneBesides(other) => key != other && !key.starts_with('$'),
            TypeForbids { key: forbidden, .. } => key == forbidden || key == "type",
            Ports { .. } => key == "ports",
            NeedsImage => key == "image",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_names_a_built_in_type_and_its_fields() {
        let table = include_str!("builtin.txt");
        for (name, rule) in RULES_BY_TYPE.iter().flat_map(|(name, rules)| rules.iter().map(move |rule| (name, rule))) {
            let line = table.lines().find(|line| line.contains(&format!(".v1.{name} @o"))).expect(name);
            let keys = match *rule {
                OneOf(keys) => keys.to_vec(),
                OneBesides(key) => vec![key],
                NeedsImage => vec!["image"],
                TypeForbids { key, .. } => vec!["type", key],
                Ports { .. } => vec!["ports"],
            };
            for key in keys {
                assert!(line.contains(&format!("\t{key} ")), "{name}.{key}");
            }
        }
    }
}
