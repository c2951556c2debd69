//! The types of a kustomization. kustomize refuses an unknown key, and a number where it wants a string.

use super::type_table::TypeSpec::{self, Any, Closed, ListOf, MapOf, Open};
use super::type_table::{BOOLEAN, INTEGER, STRING};
use crate::krm::{GROUP, Identity};

const SELECTOR: TypeSpec = Open(&[("group version kind name namespace labelSelector annotationSelector", STRING)]);
const GENERATOR_OPTIONS: TypeSpec =
    Closed(&[("labels annotations", MapOf(&STRING)), ("disableNameSuffixHash immutable", BOOLEAN)]);
const GENERATOR: TypeSpec = Closed(&[
    ("name namespace behavior type env", STRING),
    ("literals files envs", ListOf(&STRING)),
    ("options", GENERATOR_OPTIONS),
]);
const PATCH: TypeSpec = Closed(&[("path", STRING), ("patch", Any), ("target", SELECTOR), ("options", MapOf(&BOOLEAN))]);
const FIELD_OPTIONS: TypeSpec = Open(&[("delimiter", STRING), ("index", INTEGER), ("create", BOOLEAN)]);
const REPLACEMENT: TypeSpec = Open(&[
    ("path sourceValue", STRING),
    ("source", Open(&[("group version kind name namespace fieldPath", STRING), ("options", FIELD_OPTIONS)])),
    (
        "targets",
        ListOf(&Open(&[
            ("select", SELECTOR),
            ("reject", ListOf(&SELECTOR)),
            ("fieldPaths", ListOf(&STRING)),
            ("options", FIELD_OPTIONS),
        ])),
    ),
]);
const CHART: TypeSpec = Closed(&[
    ("name version repo releaseName namespace valuesFile valuesMerge nameTemplate kubeVersion", STRING),
    ("additionalValuesFiles apiVersions", ListOf(&STRING)),
    ("includeCRDs skipHooks skipTests debug devel", BOOLEAN),
    ("valuesInline", Open(&[])),
]);
const LABELS: TypeSpec =
    Closed(&[("pairs", MapOf(&STRING)), ("includeSelectors includeTemplates", BOOLEAN), ("fields", ListOf(&Any))]);

pub(super) const KUSTOMIZATION: TypeSpec = Closed(&[
    ("namespace namePrefix nameSuffix", STRING),
    ("commonLabels commonAnnotations openapi", MapOf(&STRING)),
    ("resources bases components crds configurations buildMetadata", ListOf(&STRING)),
    ("generators transformers validators patchesStrategicMerge vars helmChartInflationGenerator", ListOf(&Any)),
    ("labels", ListOf(&LABELS)),
    ("images imageTags", ListOf(&Closed(&[("name newName newTag tagSuffix digest", STRING)]))),
    ("replicas", ListOf(&Closed(&[("name", STRING), ("count", INTEGER)]))),
    ("configMapGenerator secretGenerator", ListOf(&GENERATOR)),
    ("generatorOptions", GENERATOR_OPTIONS),
    ("patches patchesJson6902", ListOf(&PATCH)),
    ("replacements", ListOf(&REPLACEMENT)),
    ("helmCharts", ListOf(&CHART)),
    ("helmGlobals", Closed(&[("chartHome configHome", STRING)])),
    ("sortOptions", Closed(&[("order", STRING), ("legacySortOptions", MapOf(&ListOf(&STRING)))])),
]);

/// Returns the identity that a kustomization with no `kind` is taken to have.
pub(super) fn identity() -> Identity {
    Identity { kind: "Kustomization".into(), ..Identity::default() }
}

/// Whether this is kustomize's own kind. Flux's `Kustomization` differs by always having its own apiVersion.
pub(super) fn is_kustomization(identity: &Identity) -> bool {
    matches!(identity.kind.as_str(), "Kustomization" | "Component")
        && (identity.group() == GROUP || (identity.api_version.is_empty() && identity.kind != "Component"))
}
