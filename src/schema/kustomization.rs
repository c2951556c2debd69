//! The types of a kustomization's scalars. kustomize refuses a number where it wants a string.
//!
//! Its lists and mappings are left without a type, since that would change how patches treat them.

use super::library::Library;
use super::types::{Kind, Type, TypeId};
use crate::krm::Identity;

const GROUP: &str = "kustomize.config.k8s.io";

enum Part {
    Scalar(Kind),
    ListOf(&'static Self),
    MapOf(&'static Self),
    /// The keys that have each type.
    Fields(&'static [(&'static str, Self)]),
}

use Part::{Fields, ListOf, MapOf, Scalar};

const STRING: Part = Scalar(Kind::String);
const BOOLEAN: Part = Scalar(Kind::Boolean);
const SELECTOR: Part = Fields(&[("group version kind name namespace labelSelector annotationSelector", STRING)]);
const GENERATOR_OPTIONS: Part =
    Fields(&[("labels annotations", MapOf(&STRING)), ("disableNameSuffixHash immutable", BOOLEAN)]);
const GENERATOR: Part = Fields(&[
    ("name namespace behavior type env", STRING),
    ("literals files envs", ListOf(&STRING)),
    ("options", GENERATOR_OPTIONS),
]);
const PATCH: Part = Fields(&[("path", STRING), ("target", SELECTOR), ("options", MapOf(&BOOLEAN))]);
const FIELD_OPTIONS: Part = Fields(&[("delimiter", STRING), ("index", Scalar(Kind::Integer)), ("create", BOOLEAN)]);
const REPLACEMENT: Part = Fields(&[
    ("path sourceValue", STRING),
    ("source", Fields(&[("group version kind name namespace fieldPath", STRING), ("options", FIELD_OPTIONS)])),
    (
        "targets",
        ListOf(&Fields(&[
            ("select", SELECTOR),
            ("reject", ListOf(&SELECTOR)),
            ("fieldPaths", ListOf(&STRING)),
            ("options", FIELD_OPTIONS),
        ])),
    ),
]);
const CHART: Part = Fields(&[
    ("name version repo releaseName namespace valuesFile valuesMerge nameTemplate kubeVersion", STRING),
    ("additionalValuesFiles apiVersions", ListOf(&STRING)),
    ("includeCRDs skipHooks skipTests debug devel", BOOLEAN),
]);
const LABELS: Part = Fields(&[("pairs", MapOf(&STRING)), ("includeSelectors includeTemplates", BOOLEAN)]);
const KUSTOMIZATION: Part = Fields(&[
    ("namespace namePrefix nameSuffix", STRING),
    ("commonLabels commonAnnotations", MapOf(&STRING)),
    ("resources bases components crds configurations buildMetadata", ListOf(&STRING)),
    ("labels", ListOf(&LABELS)),
    ("images imageTags", ListOf(&Fields(&[("name newName newTag tagSuffix digest", STRING)]))),
    ("replicas", ListOf(&Fields(&[("name", STRING), ("count", Scalar(Kind::Integer))]))),
    ("configMapGenerator secretGenerator", ListOf(&GENERATOR)),
    ("generatorOptions", GENERATOR_OPTIONS),
    ("patches patchesJson6902", ListOf(&PATCH)),
    ("replacements", ListOf(&REPLACEMENT)),
    ("helmCharts", ListOf(&CHART)),
    ("helmGlobals", Fields(&[("chartHome configHome", STRING)])),
]);

/// What a kustomization that names no kind is taken for.
pub(super) fn identity() -> Identity {
    Identity { kind: "Kustomization".into(), ..Identity::default() }
}

/// Flux's kind of the same name always has an apiVersion.
pub(super) fn type_of(identity: &Identity, library: &mut Library) -> Option<TypeId> {
    let is_one = matches!(identity.kind.as_str(), "Kustomization" | "Component")
        && (identity.group() == GROUP || (identity.api_version.is_empty() && identity.kind != "Component"));
    is_one.then(|| compile(&KUSTOMIZATION, library))
}

fn compile(part: &Part, library: &mut Library) -> TypeId {
    let mut compiled = Type::default();
    match part {
        Scalar(kind) => compiled.kind = Some(*kind),
        ListOf(item) => compiled.items = Some(compile(item, library)),
        MapOf(value) => compiled.other_fields = Some(compile(value, library)),
        Fields(fields) => {
            for (keys, part) in *fields {
                let id = compile(part, library);
                compiled.fields.extend(keys.split(' ').map(|key| (key.into(), id)));
            }
        }
    }
    library.add(compiled)
}
