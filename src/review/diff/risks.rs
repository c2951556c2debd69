//! Finds the changes that a cluster will refuse, or that destroy data.

use super::fields::FieldChange;
use super::resources::ObjectKey;
use crate::diagnostic::Code;
use crate::yaml::Value;

/// What it means if an immutable field is absent.
#[derive(Clone, Copy)]
enum IfAbsent {
    Nothing,
    /// The API server gives it this value.
    Default(&'static str),
    /// The cluster chooses a value, which may be the very one that the other version spells out.
    Assigned,
}

use IfAbsent::{Assigned, Default, Nothing};

/// Each row has a group, some of its kinds, and some fields that the API server lets no update change.
const IMMUTABLE: &[(&str, &str, &str, IfAbsent)] = &[
    ("apps", "Deployment StatefulSet DaemonSet ReplicaSet", "spec.selector", Nothing),
    ("apps", "StatefulSet", "spec.volumeClaimTemplates spec.serviceName", Nothing),
    ("apps", "StatefulSet", "spec.podManagementPolicy", Default("OrderedReady")),
    ("batch", "Job", "spec.selector spec.template spec.podFailurePolicy", Nothing),
    ("batch", "Job", "spec.completionMode", Default("NonIndexed")),
    ("rbac.authorization.k8s.io", "RoleBinding ClusterRoleBinding", "roleRef.kind roleRef.name", Nothing),
    ("", "PersistentVolumeClaim", "spec.accessModes spec.selector", Nothing),
    ("", "PersistentVolumeClaim", "spec.storageClassName spec.volumeName", Assigned),
    ("", "PersistentVolumeClaim", "spec.volumeMode", Default("Filesystem")),
    ("", "Service", "spec.clusterIP", Assigned),
    ("", "Secret", "type", Default("Opaque")),
    ("storage.k8s.io", "StorageClass", "provisioner parameters", Nothing),
    ("storage.k8s.io", "StorageClass", "reclaimPolicy", Default("Delete")),
    ("storage.k8s.io", "StorageClass", "volumeBindingMode", Default("Immediate")),
    ("scheduling.k8s.io", "PriorityClass", "value", Nothing),
    ("apiextensions.k8s.io", "CustomResourceDefinition", "spec.scope", Nothing),
];

/// The fields that `immutable: true` freezes in a ConfigMap or a Secret.
const FROZEN: &str = "data binaryData stringData immutable";

/// Each row has a group, a kind, and what the cluster deletes along with such a resource.
const HOLDS_DATA: [(&str, &str, &str); 3] = [
    ("", "Namespace", "everything in it"),
    ("", "PersistentVolumeClaim", "its volume's data, unless the volume's reclaim policy is Retain"),
    ("apiextensions.k8s.io", "CustomResourceDefinition", "every resource of its kind"),
];

/// A risk in one resource.
pub struct Finding {
    pub code: Code,
    pub message: String,
    /// The position of the first change that brings the risk about.
    pub change: usize,
}

pub fn find(old: Option<&Value>, new: Option<&Value>, changes: &[FieldChange]) -> Vec<Finding> {
    match (old, new) {
        (Some(old), Some(new)) => immutable_fields(old, new, changes),
        (Some(old), None) => deleted_data(ObjectKey::of(old)).into_iter().collect(),
        (None, _) => Vec::new(),
    }
}

fn deleted_data(key: ObjectKey) -> Option<Finding> {
    let (.., loss) = HOLDS_DATA.iter().find(|(group, kind, _)| (*group, *kind) == (key.group, key.kind))?;
    Some(Finding { code: Code::DataDeleted, message: format!("deleting this {} deletes {loss}", key.kind), change: 0 })
}

fn immutable_fields(old: &Value, new: &Value, changes: &[FieldChange]) -> Vec<Finding> {
    let key = ObjectKey::of(old);
    // A generated resource that gets a new hash is created anew, and not updated.
    if key != ObjectKey::of(new) {
        return Vec::new();
    }
    let rows =
        IMMUTABLE.iter().filter(|(group, kinds, ..)| *group == key.group && kinds.split(' ').any(|it| it == key.kind));
    let is_frozen = matches!((key.group, key.kind), ("", "ConfigMap" | "Secret"))
        && old.get("immutable").is_some_and(Value::is_true);
    let rows = rows.map(|&(.., fields, if_absent)| (fields, if_absent)).chain(is_frozen.then_some((FROZEN, Nothing)));
    let fields = rows.flat_map(|(fields, if_absent)| fields.split(' ').map(move |field| (field, if_absent)));
    let finding = |(field, _): (&str, IfAbsent)| {
        let is_related = |change: &FieldChange| change.keys().zip(field.split('.')).all(|(a, b)| a == b);
        let message = format!("{field} cannot change once this {} exists, so the update will be refused", key.kind);
        Some(Finding { code: Code::ImmutableField, message, change: changes.iter().position(is_related)? })
    };
    fields.filter(|&(field, if_absent)| differs([old, new], field, if_absent)).filter_map(finding).collect()
}

fn differs(versions: [&Value; 2], field: &str, if_absent: IfAbsent) -> bool {
    let values = versions.map(|root| field.split('.').try_fold(root, Value::get).filter(|value| !value.is_null()));
    match (values, if_absent) {
        ([Some(only), None] | [None, Some(only)], Default(default)) => only.text() != Some(default),
        // No cluster assigns `None`, which makes a Service headless.
        ([None, Some(new)], Assigned) => new.text() == Some("None"),
        ([Some(_), None], Assigned) => false,
        ([old, new], _) => old != new,
    }
}
