//! Generates the configs of kustomize's builtin plugins.

use super::fields;
use super::repository::{Layer, block, indented};

/// Returns an entry that holds the config, or that names a file with it.
fn entry(layer: &mut Layer, kind: &str, metadata: &str, body: &str) -> String {
    let name = layer.random.u32(..);
    let config = format!("apiVersion: builtin\nkind: {kind}\nmetadata: {{name: c{name}{metadata}}}\n{body}\n");
    if layer.one_in(3) { block(&config) } else { layer.file(&config) }
}

pub fn generators(layer: &mut Layer) {
    layer.list("generators", 8, 1, |layer| {
        let (kind, body) = match layer.random.usize(..3) {
            0 => ("ConfigMapGenerator", fields::generator(layer, "ConfigMap")),
            1 => ("SecretGenerator", fields::generator(layer, "Secret")),
            _ => {
                let service = format!(
                    "kubernetesService: {{name: iam-{}{}}}",
                    layer.folder.clone(),
                    layer.maybe(", namespace: shop")
                );
                ("IAMPolicyGenerator", format!("cloud: gke\n{service}\nserviceAccount: {{name: a, projectId: p}}"))
            }
        };
        Some(entry(layer, kind, "", &body))
    });
}

pub fn transformers(layer: &mut Layer) {
    layer.list("transformers", 4, 2, transformer);
    layer.list("validators", 30, 1, |layer| {
        let body = "labels: {validated-by: me}\nfieldSpecs: [{kind: Absent, path: metadata/labels, create: true}]";
        Some(entry(layer, "LabelTransformer", "", body))
    });
}

fn transformer(layer: &mut Layer) -> Option<String> {
    let target = layer.any_of(&[])?;
    let names = "fieldSpecs: [{path: metadata/name}, {kind: Widget, path: spec/image}]";
    let (kind, body) = match layer.random.usize(..14) {
        0 => (
            "LabelTransformer",
            format!(
                "labels: {}\nfieldSpecs: [{{path: metadata/labels, create: true}}, {{kind: Service, path: spec/selector}}]",
                fields::pairs(layer)
            ),
        ),
        1 => (
            "AnnotationsTransformer",
            "annotations: {n: 1.50, b: true}\nfieldSpecs: [{path: metadata/annotations, create: true}]".into(),
        ),
        2 => ("PrefixTransformer", format!("prefix: t-\n{names}")),
        3 => ("SuffixTransformer", format!("Suffix: -t\n{names}")),
        4 => ("PrefixSuffixTransformer", format!("prefix: u-\n{}{names}", layer.maybe("suffix: -u\n"))),
        5 => {
            let subjects = layer.pick(&["defaultOnly", "allServiceAccounts", "none"]);
            let body = format!("{}setRoleBindingSubjects: {subjects}", layer.maybe("unsetOnly: true\n"));
            return Some(entry(layer, "NamespaceTransformer", ", namespace: moved", &body));
        }
        6 => (
            "ImageTagTransformer",
            format!("imageTag: {}\n{}", fields::image(layer), layer.maybe("fieldSpecs: [{path: spec/image}]")),
        ),
        7 => (
            "ReplicaCountTransformer",
            format!(
                "replica: {{name: {}, count: 4}}\nfieldSpecs: [{{kind: {}, path: spec/replicas, create: true}}]",
                target.name, target.kind
            ),
        ),
        8 => ("PatchTransformer", fields::patch(layer)?),
        9 => ("PatchStrategicMergeTransformer", format!("patches: {}", block(&fields::merge_patch(layer, &target)))),
        10 => (
            "PatchJson6902Transformer",
            format!(
                "target: {{kind: {}, name: {}}}\njsonOp: {}",
                target.kind,
                target.name,
                block(&fields::json_patch(layer, &target))
            ),
        ),
        11 => (
            "ReplacementTransformer",
            format!("replacements:\n- {}", indented(&fields::replacement(layer)?, 2).trim_start()),
        ),
        12 => {
            let field = layer.pick(&[
                "fieldPath: metadata/namespace",
                "fieldPath: spec/added",
                "fieldPath: spec/image, filePathPosition: 1",
            ]);
            (
                "ValueAddTransformer",
                format!("{}targets: [{{selector: {{kind: {}}}, {field}}}]", layer.maybe("value: v\n"), target.kind),
            )
        }
        _ => ("HashTransformer", String::new()),
    };
    Some(entry(layer, kind, "", &body))
}
