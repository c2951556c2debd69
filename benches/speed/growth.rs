//! Times the shapes of input on which an editor easily takes quadratic time, each at two sizes.

use std::path::Path;

use crate::measure::{self, Program, milliseconds};
use crate::workload::{self, indented, numbered};

const WIDE: &str = "apiVersion: example.test/v1\nkind: Wide\nmetadata:\n  name: wide\nspec:\n";
const POD: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: wide\nspec:\n  containers:\n  - name: main\n    env:\n";
const VARIABLE: &str = "    - name: V@_\n      value: old\n";

/// The resources, a config, and how often the output must contain `edited`.
type Case = (String, String, usize);

fn json_patch(operations: &str) -> String {
    format!("kind: ApplyPatches\npatches:\n- target: {{name: wide}}\n  patch:\n{}", indented(operations))
}

fn marked_keys(count: usize) -> Case {
    (
        WIDE.to_string() + &numbered("  k@: old # kpt-set: ${v}\n", count),
        "kind: ConfigMap\ndata: {v: edited}\n".into(),
        count,
    )
}

fn patched_keys(count: usize) -> Case {
    let operations = "- {op: remove, path: /spec/k@}\n- {op: add, path: /spec/n@, value: edited}\n";
    (WIDE.to_string() + &numbered("  k@: old\n", count), json_patch(&numbered(operations, count)), count)
}

/// Every edit lies on one line, whose end the writer must not search for each time.
fn items_on_one_line(count: usize) -> Case {
    let list = format!("  [{}]\n", numbered("{a: 'it''s old'}, ", count));
    let operation = "- {op: replace, path: /spec/@/a, value: it's edited}\n";
    (WIDE.to_string() + &list, json_patch(&numbered(operation, count)), count)
}

fn keys_beside_merge_key(count: usize) -> Case {
    let map = format!("  <<: {{a: old}}\n{}", numbered("  k@: old\n", count));
    let operation = "- {op: add, path: /spec/n@, value: [edited]}\n";
    (WIDE.to_string() + &map, json_patch(&numbered(operation, count)), count)
}

fn items_by_index(count: usize) -> Case {
    let operations = "- {op: replace, path: /spec/@, value: edited}\n- {op: add, path: /spec/-, value: edited}\n";
    (WIDE.to_string() + &numbered("- old@\n", count), json_patch(&numbered(operations, count)), 2 * count)
}

fn items_by_name(count: usize) -> Case {
    let operation = "- {op: replace, path: '/spec/containers/0/env/[name=V@_]/value', value: edited}\n";
    (POD.to_string() + &numbered(VARIABLE, count), json_patch(&numbered(operation, count)), count)
}

fn replaced_items(count: usize) -> Case {
    let target = "- {sourceValue: edited, targets: [{select: {kind: Pod}, fieldPaths: ['spec.containers.0.env.[name=V@_].value']}]}\n";
    (
        POD.to_string() + &numbered(VARIABLE, count),
        format!("kind: ApplyReplacements\nreplacements:\n{}", numbered(target, count)),
        count,
    )
}

fn merged_list(count: usize) -> Case {
    let patch =
        POD.to_string() + &numbered("    - {name: V@_, value: edited}\n    - {name: N@, value: edited}\n", count);
    (
        POD.to_string() + &numbered(VARIABLE, count),
        format!("kind: ApplyPatches\npatches:\n- patch:\n{}", indented(&indented(&patch))),
        2 * count,
    )
}

fn embedded(count: usize) -> Case {
    let entry = format!("    k@:\n      note: {}\n      state: old\n", "text ".repeat(12) + "end");
    let operation = "- {op: replace, path: /spec/file/k@0/state, value: edited}\n";
    let operations = numbered(operation, count / 10).replace("/k00/", "/k0/");
    (format!("{WIDE}  file: |\n{}", numbered(&entry, count)), json_patch(&operations), count / 10)
}

const CLUSTER: &str = "apiVersion: v1
kind: List
items:
- {apiVersion: a.test/v1, kind: PartTemplate, metadata: {name: part}, spec: {template: {spec: {list: [old]}}}}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: ClusterClass
  metadata: {name: wide}
  spec:
    infrastructure: &part {templateRef: {apiVersion: a.test/v1, kind: PartTemplate, name: part}}
    controlPlane: *part
    workers: {machineDeployments: [{class: worker, bootstrap: *part, infrastructure: *part}]}
    variables: [{name: zone, required: false, schema: {openAPIV3Schema: {type: string}}}]
    patches:
    - name: zone
      enabledIf: '{{ if .zone }}true{{ end }}'
      definitions:
      - selector: {apiVersion: a.test/v1, kind: PartTemplate, matchResources: {machineDeploymentClass: {names: ['*']}}}
        jsonPatches:
        - {op: add, path: /spec/template/spec/list/-, valueFrom: {template: '{{ lower `EDITED` }}-{{ .zone }}'}}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: wide}
  spec:
    topology:
      classRef: {name: wide}
      version: v1.33.1
      workers:
        machineDeployments:
";

fn cluster_workers(count: usize) -> Case {
    let worker = "        - {class: worker, name: w@, variables: {overrides: [{name: zone, value: z@}]}}\n";
    (CLUSTER.to_string() + &numbered(worker, count), "kind: RenderCluster\n".into(), 2 * count)
}

fn images(count: usize) -> Case {
    let places = "  - {image: 'shop/web@:old'}\n  - {repository: shop/web@, tag: old}\n";
    let images = numbered("- {name: shop/web@, newTag: edited}\n", count);
    (WIDE.to_string() + &numbered(places, count), format!("kind: SetImages\nimages:\n{images}"), 2 * count)
}

/// Each step edits one CRD, and then merges a list by what that CRD says.
fn steps_with_crds(count: usize) -> Case {
    let pair = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: crd@}
spec:
  group: a.test
  names: {kind: K@}
  versions:
  - name: v1
    schema: {openAPIV3Schema: {properties: {list: {type: array, x-kubernetes-list-type: set}}}}
---
apiVersion: a.test/v1
kind: K@
metadata: {name: one}
list: [edited]
---
";
    let step = "\
- kind: ApplyPatches
  patches:
  - {target: {name: crd@}, patch: {spec: {scope: Namespaced}}}
  - {target: {kind: K@, namespace: default}, patch: {list: [edited too]}}
";
    (numbered(pair, count), format!("kind: Pipeline\nsteps:\n{}", numbered(step, count)), 2 * count)
}

type Shape = (&'static str, fn(usize) -> Case, usize);

const SHAPES: [Shape; 12] = [
    ("100,000 keys, each with a marker", marked_keys, 100_000),
    ("100,000 keys, each removed and another added", patched_keys, 100_000),
    ("100,000 keys added beside a merge key and 100,000 others", keys_beside_merge_key, 100_000),
    ("100,000 list items on one line, each edited", items_on_one_line, 100_000),
    ("100,000 list items, each replaced by index and another appended", items_by_index, 100_000),
    ("100,000 list items, each patched by `[name=...]`", items_by_name, 100_000),
    ("10,000 list items, each with its own replacement", replaced_items, 10_000),
    ("A merge of 20,000 entries into a list of 10,000", merged_list, 10_000),
    ("A 10 MB embedded document with 10,000 edits", embedded, 100_000),
    ("A pipeline of 2,000 steps over 2,000 CRDs", steps_with_crds, 2_000),
    ("10,000 Cluster workers, each rendered with an override", cluster_workers, 10_000),
    ("100,000 images, each in two places and with its own new tag", images, 100_000),
];

pub fn run(folder: &Path) {
    println!("\n| Shape | Time | Against a tenth of it |\n|---|---|---|");
    let row =
        |name: &str, [short, long]: [f64; 2]| println!("| {name} | {} | {:.1} |", milliseconds(long), long / short);
    for (name, make, count) in SHAPES {
        let [small, large] = [count / 10, count].map(|count| {
            let (resources, config, edits) = make(count);
            let resources: Vec<String> = resources.split_terminator("---\n").map(String::from).collect();
            let program = Program::ours("inlay", &[]).reading(
                folder,
                &count.to_string(),
                &workload::resource_list(&resources, &config),
            );
            let output = program.output();
            assert_eq!(output[..output.find("\nfunctionConfig:").unwrap()].matches("edited").count(), edits, "{name}");
            program
        });
        row(name, measure::medians([(&small, 3), (&large, 1)], 5));
    }
    row(
        "`inlay apply` in place on 10,000 files",
        [1_000, 10_000].map(|count| in_place(&folder.join(format!("files-{count}")), count)),
    );
    for (name, times) in crate::render::growth(folder) {
        row(name, times);
    }
}

fn in_place(folder: &Path, count: usize) -> f64 {
    let files: Vec<_> = (0..count).map(|number| folder.join(format!("{}/{number}.yaml", number / 100))).collect();
    for (file, text) in files.iter().zip(workload::apps(count.div_ceil(3))) {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
    let set = |round| {
        Program::ours("inlay", &["apply", "--set", &format!("stage=round{round}"), folder.to_str().unwrap()]).seconds()
    };
    let time = measure::median((0..5).map(set).collect());
    assert!(files.iter().all(|file| std::fs::read_to_string(file).unwrap().contains("namespace: round4")));
    time
}
