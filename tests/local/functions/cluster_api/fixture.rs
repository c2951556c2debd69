//! A v1beta1 class whose control plane and workers share a machine template.

use crate::support::{Outcome, Sandbox, Value, documents};

pub const PLANE: &str = "{apiVersion: p.test/v1, kind: PlaneTemplate, matchResources: {controlPlane: true}}";
pub const HOSTS: &str =
    "{apiVersion: i.test/v1, kind: HostTemplate, matchResources: {machineDeploymentClass: {names: ['*']}}}";

pub const CLASS: &str = "\
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: c}
spec:
  infrastructure:
    ref: {apiVersion: i.test/v1, kind: NetTemplate, name: net}
  controlPlane:
    ref: {apiVersion: p.test/v1, kind: PlaneTemplate, name: plane}
    metadata: {labels: {from: class}}
    nodeDrainTimeout: 1s
    machineInfrastructure:
      ref: {apiVersion: i.test/v1, kind: HostTemplate, name: host}
  workers:
    machineDeployments:
    - class: w
      template:
        bootstrap: {ref: {apiVersion: b.test/v1, kind: BootTemplate, name: boot}}
        infrastructure: {ref: {apiVersion: i.test/v1, kind: HostTemplate, name: host}}
  variables:
  - {name: names, required: false, schema: {openAPIV3Schema: {type: array, maxItems: 2, items: {type: string}}}}
  - {name: open, required: false, schema: {openAPIV3Schema: {type: array, items: {type: string}, default: [a, b]}}}
  - {name: count, required: false, schema: {openAPIV3Schema: {type: integer, default: 1000000}}}
  - {name: on-off, required: false, schema: {openAPIV3Schema: {type: boolean}}}
  - {name: host, required: false, schema: {openAPIV3Schema: {type: string, format: hostname}}}
";

pub const REST: &str = "\
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: k}
spec:
  topology:
    class: c
    version: v1.33.0
    workers: {machineDeployments: [{class: w, name: web}]}
---
apiVersion: i.test/v1
kind: NetTemplate
metadata: {name: net}
spec: {template: {spec: {}}}
---
apiVersion: p.test/v1
kind: PlaneTemplate
metadata: {name: plane}
spec:
  template:
    spec:
      list: [old] # kept
      rows: [[old]]
      map: {}
      file: 'a: b'
---
apiVersion: i.test/v1
kind: HostTemplate
metadata: {name: host}
spec: {template: {spec: {list: []}}}
---
apiVersion: b.test/v1
kind: BootTemplate
metadata: {name: boot}
spec: {template: {spec: {}}}
";

/// `patches` is the text under that key. `@` stands for the path to a template's spec.
pub fn with_patches(patches: &str) -> Sandbox {
    let patches: String =
        patches.replace('@', "/spec/template/spec").lines().map(|line| format!("  {line}\n")).collect();
    Sandbox::with(&[("class.yaml", &format!("{CLASS}  patches:\n{patches}")), ("rest.yaml", REST)])
}

/// One patch, with one operation on each line.
pub fn with_operations(selector: &str, operations: &str) -> Sandbox {
    let operations: String = operations.lines().map(|line| format!("    - {}\n", line.trim())).collect();
    with_patches(&format!("- name: p\n  definitions:\n  - selector: {selector}\n    jsonPatches:\n{operations}"))
}

pub fn render(sandbox: &Sandbox, options: &str) -> Outcome {
    sandbox.sh(&format!("inlay cluster render {options} class.yaml rest.yaml"))
}

/// The `spec.template` of the copy for one use.
pub fn template(outcome: &Outcome, name: &str) -> Value {
    let is_named = |copy: &Value| copy["metadata"]["annotations"]["inlay.krm/use"] == name;
    documents(&outcome.stdout).into_iter().find(is_named).unwrap_or_else(|| panic!("{outcome:?}"))["spec"]["template"]
        .clone()
}

pub fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

/// Returns a CRD for `PlaneTemplate`, whose spec has just these properties.
pub fn crd(properties: &str) -> String {
    let nested = |inner: String, key| format!("{{type: object, properties: {{{key}: {inner}}}}}");
    let spec = format!("{{type: object, properties: {{file: {{type: string}}, map: {{type: object}}, {properties}}}}}");
    let schema = ["spec", "template", "spec"].into_iter().fold(spec, nested);
    format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: planes.p.test}}\nspec:
  group: p.test\n  names: {{kind: PlaneTemplate}}\n  versions: [{{name: v1, schema: {{openAPIV3Schema: {schema}}}}}]\n"
    )
}
