//! The fields of popular custom resources where an edit with no schema would go wrong.

use super::kustomization::{KUSTOMIZATION, is_kustomization};
use super::type_table::TypeSpec::{self, Builtin, ListOf, MapOf, Open, OptionalMergeKey};
use super::type_table::{INTEGER, STRING};
use crate::krm::Identity;

const ROLLOUT: TypeSpec = Open(&[("spec", Open(&[("template", Builtin("io.k8s.api.core.v1.PodTemplateSpec", &[]))]))]);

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
