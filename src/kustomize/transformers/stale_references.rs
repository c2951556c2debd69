//! Finds the references that still have a resource's old name after kustomize has updated those that it knows.
//!
//! A string counts as a reference only if the keys around it say which kind it names.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{CRD, LOCAL_CONFIG};
use crate::kustomize::context::Context;
use crate::kustomize::model::{Location, Resource, ResourceSet};
use crate::yaml::{Data, Value};

/// The words by which keys name a kind, other than the kind itself.
const SYNONYMS: [(&str, &str); 6] = [
    ("backend", "Service"),
    ("certificate", "Secret"),
    ("claim", "PersistentVolumeClaim"),
    ("credential", "Secret"),
    ("parent", "Gateway"),
    ("scaletarget", "Deployment"),
];
/// The kinds that a key may name by a word alone. Keys such as `role` or `cluster` too often mean something else.
const KINDS_IN_KEYS: [&str; 5] = ["ConfigMap", "Secret", "Service", "ServiceAccount", "PersistentVolumeClaim"];

pub fn report(context: &Context, resources: &ResourceSet) {
    let deployed = || resources.iter().filter(|it| it.annotation(LOCAL_CONFIG).is_none_or(|value| value == "false"));
    let mut renamed: FxHashMap<&str, Vec<&Resource>> = FxHashMap::default();
    for resource in deployed() {
        for previous in resource.history.previous_ids.iter().filter(|previous| previous.name != resource.id.name) {
            let namesakes = renamed.entry(&previous.name).or_default();
            if !namesakes.last().is_some_and(|last| std::ptr::eq(*last, resource)) {
                namesakes.push(resource);
            }
        }
    }
    if renamed.is_empty() {
        return;
    }
    let present = deployed().map(|resource| (&*resource.id.gvk.kind, &*resource.id.name)).collect();
    let search = Search { context, renamed, present };
    for referrer in deployed().filter(|resource| ![CRD, "ConfigMap", "Secret"].contains(&&*resource.id.gvk.kind)) {
        search.walk(referrer, &referrer.root, "", &Location::default());
    }
}

struct Search<'s> {
    context: &'s Context<'s>,
    /// The resources that once had each name, and have another now.
    renamed: FxHashMap<&'s str, Vec<&'s Resource>>,
    /// The kind and the name of each resource.
    present: FxHashSet<(&'s str, &'s str)>,
}

impl Search<'_> {
    /// `holder` is the key of the value, or of the list that holds it.
    fn walk(&self, referrer: &Resource, value: &Value, holder: &str, location: &Location) {
        for (position, child) in value.children().enumerate() {
            let key = value.as_map().map(|entries| entries[position].0.text.as_str());
            match &child.data {
                _ if matches!(key, Some("metadata" | "status" | "matchLabels" | "selector")) => {}
                Data::Scalar(name) => {
                    let Some(namesakes) = self.renamed.get(name.text.as_str()) else { continue };
                    let kind = match key {
                        Some("name") => value.get_text("kind").or_else(|| kind_in_key(holder)),
                        key => kind_in_key(key.unwrap_or(holder)),
                    };
                    let Some(kind) = kind.filter(|&kind| !self.present.contains(&(kind, &name.text))) else { continue };
                    let namespace = value.get_text("namespace").unwrap_or(&referrer.id.namespace);
                    let group = group_in(value).filter(|_| key == Some("name"));
                    let is_meant = |it: &&&Resource| {
                        let gvk = &it.id.gvk;
                        gvk.kind == kind && group.is_none_or(|group| gvk.group == group) && may_be_in(it, namespace)
                    };
                    // A resource's own name in its spec says what to call something else.
                    if let Some(meant) = namesakes.iter().find(is_meant).filter(|it| !std::ptr::eq(**it, referrer)) {
                        let field = location.child(position).path(&referrer.root);
                        let warning = stale(meant, namespace).at_origin(child.origin).in_field(field);
                        self.context
                            .warn(referrer.without_secrets(meant.without_secrets(warning.about_built(&referrer.id))));
                    }
                }
                _ => self.walk(referrer, child, key.unwrap_or(holder), &location.child(position)),
            }
        }
    }
}

/// Returns the kind that a key such as `secretName`, `configMapKeyRef` or `imagePullSecrets` names.
fn kind_in_key(key: &str) -> Option<&'static str> {
    let key = key.to_ascii_lowercase();
    let stem = ["s", "name", "ref", "key"].iter().fold(&*key, |stem, end| stem.strip_suffix(end).unwrap_or(stem));
    // An ExternalSecret's `secretKey` is a key within a Secret.
    if key.ends_with("key") || key.ends_with("keys") {
        return None;
    }
    let named = KINDS_IN_KEYS.into_iter().find(|kind| stem.ends_with(&kind.to_ascii_lowercase()));
    named.or_else(|| SYNONYMS.iter().find(|(word, _)| stem != key && stem.ends_with(word)).map(|&(_, kind)| kind))
}

/// Returns the API group that a reference spells out.
fn group_in(reference: &Value) -> Option<&str> {
    let in_version = || Some(reference.get_text("apiVersion")?.split_once('/')?.0);
    let group = reference.get_text("group").or(reference.get_text("apiGroup")).or_else(in_version)?;
    Some(if group == "core" { "" } else { group })
}

/// Whether a resource is or was in a namespace. One that is not written may be any.
fn may_be_in(resource: &Resource, namespace: &str) -> bool {
    namespace.is_empty() || resource.id.namespace.is_empty() || resource.ids().any(|id| id.namespace == namespace)
}

fn stale(meant: &Resource, namespace: &str) -> Diagnostic {
    let id = &meant.id;
    let message = format!("this reference keeps the old name of the {} that is now {:?}", id.gvk.kind, id.name);
    let hint = if !id.is_cluster_scoped && id.namespace != namespace {
        "kustomize follows a rename only within one namespace, so give both the same one"
    } else if meant.history.needs_hash {
        "list this field in a `nameReference` under `configurations`, or set `disableNameSuffixHash`"
    } else {
        "list this field in a `nameReference` under `configurations`, or write the new name"
    };
    Diagnostic::new(Code::StaleReference, message).hint(hint)
}
