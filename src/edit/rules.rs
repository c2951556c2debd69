//! What the API server refuses, though two valid parts can come to it.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::cause::Veil;
use crate::krm::{Diagnostic, listing};
use crate::yaml::{NodeId, Tree, Value};
use Rule::{Needs, OneBeside, OneOf, Ports, TypeBars};

/// By built-in type.
const RULES: &[(&str, Rule)] = &[
    ("AppArmorProfile", TypeBars { types: &["RuntimeDefault", "Unconfined"], key: "localhostProfile" }),
    ("Container", Ports { number: "containerPort", needs_names: false }),
    ("DeploymentStrategy", TypeBars { types: &["Recreate"], key: "rollingUpdate" }),
    ("EnvVar", OneOf(&["value", "valueFrom"])),
    ("EnvVarSource", OneOf(&["configMapKeyRef", "fieldRef", "fileKeyRef", "resourceFieldRef", "secretKeyRef"])),
    ("IngressBackend", OneOf(&["resource", "service"])),
    ("LifecycleHandler", OneOf(&["exec", "httpGet", "sleep", "tcpSocket"])),
    ("PersistentVolumeSpec", OneOf(&["csi", "fc", "hostPath", "iscsi", "local", "nfs"])),
    ("PodDisruptionBudgetSpec", OneOf(&["maxUnavailable", "minAvailable"])),
    ("PodResourceClaim", OneOf(&["resourceClaimName", "resourceClaimTemplateName"])),
    ("Probe", OneOf(&["exec", "grpc", "httpGet", "tcpSocket"])),
    ("SeccompProfile", TypeBars { types: &["RuntimeDefault", "Unconfined"], key: "localhostProfile" }),
    ("ServiceBackendPort", OneOf(&["name", "number"])),
    ("ServiceSpec", Ports { number: "port", needs_names: true }),
    ("StatefulSetUpdateStrategy", TypeBars { types: &["OnDelete"], key: "rollingUpdate" }),
    ("TopologySpreadConstraint", Needs("maxSkew")),
    ("Volume", OneBeside("name")),
    ("VolumeMount", OneOf(&["subPath", "subPathExpr"])),
    ("WebhookClientConfig", OneOf(&["service", "url"])),
];

#[derive(Clone, Copy)]
pub enum Rule {
    /// At most one of these keys is set.
    OneOf(&'static [&'static str]),
    /// At most one key is set besides this one.
    OneBeside(&'static str),
    /// While `type` is one of these, the key is not set.
    TypeBars { types: &'static [&'static str], key: &'static str },
    /// The entries of `ports`, which merge by `number`, have different names.
    Ports { number: &'static str, needs_names: bool },
    /// An entry of a patch that lacks this key cannot be meant as a new one.
    Needs(&'static str),
}

impl Rule {
    /// `definition` is a full name, such as `io.k8s.api.core.v1.Probe`.
    pub fn of(definition: &str) -> Option<Self> {
        let name = definition.rsplit('.').next()?;
        RULES.iter().find(|(of, _)| *of == name).map(|(_, rule)| *rule)
    }

    pub fn is_about(self, key: &str) -> bool {
        match self {
            OneOf(keys) => keys.contains(&key),
            OneBeside(other) => key != other,
            TypeBars { key: barred, .. } => key == barred || key == "type",
            Ports { .. } => key == "ports",
            Needs(_) => false,
        }
    }

    /// Whether the mapping has already made the choice that `key` would make with `value`.
    pub fn bars(self, tree: &Tree, map: NodeId, key: &str, value: &Value) -> bool {
        let is_set = |wanted| self.set_keys(tree, map).any(|set| set == wanted);
        match self {
            _ if value.is_null() || value.text() == Some("") => false,
            OneOf(_) | OneBeside(_) => self.is_about(key) && self.set_keys(tree, map).any(|set| set != key),
            TypeBars { types, key: barred } if key == "type" => {
                value.text().is_some_and(|text| types.contains(&text)) && is_set(barred)
            }
            TypeBars { types, key: barred } => key == barred && has_type(tree, map, types),
            Ports { .. } | Needs(_) => false,
        }
    }

    pub fn is_broken(self, tree: &Tree, map: NodeId) -> bool {
        let entries = |key: &&str| tree.entry(map, key).map_or(0, |found| 1 + usize::from(found.repeated));
        match self {
            OneOf(keys) if keys.iter().map(entries).sum::<usize>() < 2 => false,
            OneOf(_) | OneBeside(_) => self.set_keys(tree, map).nth(1).is_some(),
            TypeBars { types, key } => has_type(tree, map, types) && self.set_keys(tree, map).any(|set| set == key),
            Ports { needs_names, .. } => clashing_ports(tree, map, needs_names).is_some(),
            Needs(_) => false,
        }
    }

    /// Says how `map` breaks the rule, and what `patch`, which was merged into it, lacks.
    pub fn explain(self, tree: &Tree, map: NodeId, patch: &Value, veil: Veil) -> Option<Diagnostic> {
        let (fault, hint) = match self {
            OneOf(_) | OneBeside(_) => {
                let keys: Vec<_> = self.set_keys(tree, map).collect();
                let hint = match keys.iter().find(|key| patch.get(key).is_none()) {
                    Some(old) => format!("add `{old}: null` to the patch"),
                    None => "take all but one of them out of the patch".into(),
                };
                (format!("{} together", listing(&keys)), hint)
            }
            TypeBars { key, .. } => {
                let hint = match patch.get(key) {
                    Some(_) => "give another `type` in the patch".into(),
                    None => format!("add `{key}: null` to the patch"),
                };
                (format!("{key:?} beside the type {}", veil.quote(&tree.get_text(map, "type")?)), hint)
            }
            Ports { number, needs_names } => {
                let pair = clashing_ports(tree, map, needs_names)?;
                let given = patch.get("ports").map_or(&[][..], Value::items);
                let is_old = |text: &Cow<str>| !given.iter().any(|entry| entry.get_text(number) == Some(text));
                let old = pair.iter().filter_map(|&port| tree.get_text(port, number)).find(is_old);
                let old = old.as_deref().map_or("NUMBER", |old| veil.show(old));
                let fault = match pair.map(|port| port_name(tree, port)) {
                    [Some(name), Some(_)] => format!("two `ports` with the name {}", veil.quote(&name)),
                    _ => "several `ports`, of which one has no name".into(),
                };
                let delete = format!("`- {{{number}: {old}, $patch: delete}}`");
                (
                    fault,
                    format!(
                        "ports merge by number: to renumber one, add {delete} to the patch's; else give each its own name"
                    ),
                )
            }
            Needs(_) => return None,
        };
        Some(Diagnostic::new(format!("the merge leaves {fault}, which the API server refuses")).hint(hint))
    }

    /// To Kubernetes, null and empty text are not set.
    fn set_keys(self, tree: &Tree, map: NodeId) -> impl Iterator<Item = Cow<'_, str>> {
        tree.entries(map).filter_map(move |(key, value)| {
            let key = tree.text(key).filter(|key| self.is_about(key))?;
            (!tree.is_null(value) && tree.text(value).is_none_or(|text| !text.is_empty())).then_some(key)
        })
    }
}

fn has_type(tree: &Tree, map: NodeId, types: &[&str]) -> bool {
    tree.get_text(map, "type").is_some_and(|text| types.contains(&&*text))
}

fn port_name(tree: &Tree, port: NodeId) -> Option<Cow<'_, str>> {
    tree.text_unless_null(tree.get(port, "name")?).filter(|name| !name.is_empty())
}

fn clashing_ports(tree: &Tree, map: NodeId, needs_names: bool) -> Option<[NodeId; 2]> {
    let ports = tree.get(map, "ports").filter(|&ports| tree.len(ports) > 1)?;
    let mut seen = FxHashMap::default();
    tree.items(ports).find_map(|port| match port_name(tree, port) {
        Some(name) => seen.insert(name, port).map(|first| [first, port]),
        None if needs_names => tree.items(ports).find(|&other| other != port).map(|other| [port, other]),
        None => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_broken_by_two_entries_that_are_set() {
        for (text, is_broken) in
            [("a: 1\nc: 1", false), ("a: 1\nb:", false), ("a: 1\nb: 1", true), ("a: 1\na: 1", true)]
        {
            let mut tree = Tree::default();
            let source = tree.parse(text.into()).unwrap();
            let map = tree.documents(source).next().unwrap();
            assert_eq!(OneOf(&["a", "b"]).is_broken(&tree, map), is_broken, "{text}");
        }
    }

    #[test]
    fn every_rule_names_a_built_in_type_and_its_fields() {
        let table = include_str!("../schema/builtin.txt");
        for (name, rule) in RULES {
            let line = table.lines().find(|line| line.contains(&format!(".v1.{name} {{"))).expect(name);
            let keys = match *rule {
                OneOf(keys) => keys.to_vec(),
                OneBeside(key) | Needs(key) => vec![key],
                TypeBars { key, .. } => vec!["type", key],
                Ports { .. } => vec!["ports"],
            };
            keys.iter().for_each(|key| assert!(line.contains(&format!("\t{key} ")), "{name}.{key}"));
        }
    }
}
