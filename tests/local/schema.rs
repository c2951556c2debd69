//! A schema costs nothing, and can do no harm, until an edit needs it.

use crate::support::{Outcome, call};

/// Patches one kind, beside a CRD for `Widget` of a megabyte whose last field is broken.
fn patch(kind: &str) -> Outcome {
    let fields: String = (0..40_000).map(|number| format!("field{number}: {{type: string}}, ")).collect();
    let schema = format!("{{openAPIV3Schema: {{properties: {{{fields}last: {{type: lsit}}}}}}}}");
    let documents = format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: widgets.a.test}}
spec: {{group: a.test, names: {{kind: Widget}}, versions: [{{name: v1, schema: {schema}}}]}}
---\n{{apiVersion: a.test/v1, kind: Widget, metadata: {{name: w}}}}
---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c}}}}"
    );
    let patches = format!("patches: [{{target: {{kind: {kind}}}, patch: {{data: {{a: b}}}}}}]");
    call("apply-patches", &documents, &format!("apiVersion: inlay.krm/v1\nkind: ApplyPatches\n{patches}"))
}

#[test]
fn a_big_broken_crd_is_read_only_when_its_kind_is_edited() {
    let outcome = patch("ConfigMap").ok();
    assert!(outcome.stderr.is_empty() && outcome.stdout.contains("{name: c}, data: {a: b}}"), "{}", outcome.stderr);
    patch("Widget").fails_with(&["the CRD widgets.a.test is broken", "last.type"]);
}
