//! The fields of popular custom resources where an edit with no schema would go wrong.

use super::ValueKind;
use super::kustomization::{KUSTOMIZATION, is_kustomization};
use super::type_table::TypeSpec::{self, AtomicListOf, Builtin, ListOf, MapOf, Open, OptionalMergeKey};
use super::type_table::{BOOLEAN, INTEGER, STRING};
use crate::krm::Identity;

const INT_OR_STRING: TypeSpec = TypeSpec::Scalar(ValueKind::IntOrString);
const CANARY_STEP: TypeSpec = Open(&[("setWeight", INTEGER), ("pause", Open(&[("duration", INT_OR_STRING)]))]);
const CANARY: TypeSpec = Open(&[
    ("steps", AtomicListOf(&CANARY_STEP)),
    ("maxSurge maxUnavailable", INT_OR_STRING),
    ("scaleDownDelaySeconds scaleDownDelayRevisionLimit abortScaleDownDelaySeconds minPodsPerReplicaSet", INTEGER),
    ("dynamicStableScale", BOOLEAN),
]);
const BLUE_GREEN: TypeSpec = Open(&[
    ("maxUnavailable", INT_OR_STRING),
    ("previewReplicaCount autoPromotionSeconds", INTEGER),
    ("scaleDownDelaySeconds scaleDownDelayRevisionLimit abortScaleDownDelaySeconds", INTEGER),
    ("autoPromotionEnabled", BOOLEAN),
]);
const ROLLOUT_SPEC: TypeSpec = Open(&[
    ("template", Builtin("io.k8s.api.core.v1.PodTemplateSpec", &[])),
    ("selector", Builtin("io.k8s.apimachinery.pkg.apis.meta.v1.LabelSelector", &[])),
    ("replicas minReadySeconds revisionHistoryLimit progressDeadlineSeconds", INTEGER),
    ("paused progressDeadlineAbort", BOOLEAN),
    ("strategy", Open(&[("canary", CANARY), ("blueGreen", BLUE_GREEN)])),
]);
const ROLLOUT: TypeSpec = Open(&[("spec", ROLLOUT_SPEC)]);

const KNATIVE_POD: TypeSpec = Builtin(
    "io.k8s.api.core.v1.PodSpec",
    &[
        ("containers", OptionalMergeKey),
        ("containerConcurrency timeoutSeconds responseStartTimeoutSeconds idleTimeoutSeconds", INTEGER),
    ],
);
const KNATIVE_TEMPLATE: TypeSpec =
    Open(&[("metadata", Builtin(super::builtin::OBJECT_META, &[])), ("spec", KNATIVE_POD)]);
const KNATIVE_SERVICE: TypeSpec = Open(&[("spec", Open(&[("template", KNATIVE_TEMPLATE)]))]);

const NAME_AND_VALUE: TypeSpec = Open(&[("name value", STRING)]);
const ARGO_SOURCE: TypeSpec = Open(&[
    ("helm", Open(&[("parameters", ListOf(&NAME_AND_VALUE))])),
    ("plugin", Open(&[("env", ListOf(&NAME_AND_VALUE))])),
]);
const APPLICATION: TypeSpec = Open(&[("spec", Open(&[("source", ARGO_SOURCE), ("sources", ListOf(&ARGO_SOURCE))]))]);
const APPLICATION_SET: TypeSpec = Open(&[("spec", Open(&[("template", APPLICATION)]))]);

const FLUX_KUSTOMIZATION: TypeSpec = Open(&[("spec", Open(&[("postBuild", Open(&[("substitute", MapOf(&STRING))]))]))]);

/// Returns the built-in description of a custom kind, if there is one.
pub(super) fn type_of(identity: &Identity) -> Option<&'static TypeSpec> {
    Some(match (identity.group(), identity.kind.as_str()) {
        ("argoproj.io", "Rollout") => &ROLLOUT,
        ("argoproj.io", "Application") => &APPLICATION,
        ("argoproj.io", "ApplicationSet") => &APPLICATION_SET,
        ("serving.knative.dev", "Service" | "Configuration") => &KNATIVE_SERVICE,
        ("serving.knative.dev", "Revision") => &KNATIVE_TEMPLATE,
        ("kustomize.toolkit.fluxcd.io", "Kustomization") => &FLUX_KUSTOMIZATION,
        _ if is_kustomization(identity) => &KUSTOMIZATION,
        _ => return None,
    })
}
