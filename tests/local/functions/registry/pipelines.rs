//! A pipeline gives what its steps give one by one, each reading the text that the last one wrote.
//! So nothing that the editor remembers (identities, Lists, schemas, indexes) may go stale.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Sandbox, documents};

const RUNS: u64 = 60;
const INPUT: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.test}
spec:
  group: example.test
  names: {kind: Queue, plural: queues}
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              size: {type: integer}
              parts: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id]}
---
apiVersion: example.test/v1
kind: Queue
metadata:
  name: a
spec:
  size: 1 # kpt-set: ${size}
  parts: [{id: x}]
---
apiVersion: v1
kind: List
items:
- apiVersion: example.test/v1
  kind: Stack
  metadata:
    name: &name b # kpt-set: ${name}
  spec:
    size: 1 # kpt-set: ${size}
    parts: [{id: x}]
- apiVersion: example.test/v1
  kind: Queue
  metadata: {name: *name}
  spec: {size: 1}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, spec: {}}
";

fn step(random: &mut Rng, number: usize, names: &mut Vec<String>) -> Value {
    // A selector goes on finding what a patch has renamed, which text cannot show. So a name that
    // may have been given up is not asked for again.
    let (kind, fresh) = (["Queue", "Stack"][random.usize(..2)], format!("n{number}"));
    let name = names[random.usize(..names.len())].clone();
    let patch =
        |target: Value, patch: Value| json!({"kind": "ApplyPatches", "patches": [{"target": target, "patch": patch}]});
    let replace = |target: Value, path: &str, value: Value| {
        patch(target, json!([{"op": "replace", "path": path, "value": value, "optional": true}]))
    };
    let (crd, list) = (json!({"kind": "CustomResourceDefinition"}), json!({"kind": "List"}));
    let (item, size) = (
        format!("/items/{}", random.usize(..3)),
        "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/size/type",
    );
    let new_item =
        json!({"apiVersion": "example.test/v1", "kind": kind, "metadata": {"name": fresh}, "spec": {"size": 1}});
    let choice = random.usize(..15);
    if choice < 4 {
        names.retain(|known| [*known != name, known == "a", known == "a", true][choice]);
        names.push(fresh.clone());
    }
    match choice {
        0 => replace(json!({"name": name}), "/metadata/name", json!(fresh)),
        1 => replace(list, &format!("{item}/metadata/name"), json!(fresh)),
        2 => json!({"kind": "ApplySetters", "setters": {"name": fresh, "size": number}}),
        3 => patch(list, json!([{"op": "add", "path": "/items/0", "value": new_item}])),
        4 => patch(list, json!([{"op": "remove", "path": item, "optional": true}])),
        5 => patch(json!({"name": name}), json!({"$patch": "delete"})),
        6 => replace(json!({"name": name, "group": "example.test"}), "/kind", json!(kind)),
        7 => replace(crd, size, json!(["string", "integer"][random.usize(..2)])),
        8 => replace(crd, "/spec/names/kind", json!(kind)),
        9 => replace(crd, "/spec/scope", json!("Cluster")),
        10 => patch(crd, json!({"$patch": "delete"})),
        11 => patch(json!({"namespace": "default"}), json!({"spec": {"seen": number}})),
        12 => patch(json!({"kind": kind}), json!({"spec": {"parts": [{"id": fresh}]}})),
        13 => patch(json!({"name": name}), json!({"spec": {"found": number}})),
        _ => json!({"kind": "ApplySetters", "setters": {"size": number}}),
    }
}

#[test]
fn a_pipeline_equals_its_steps_run_one_by_one() {
    let mut compared = 0;
    for seed in 0..RUNS {
        let (random, mut names) = (&mut Rng::with_seed(seed), ["a", "b", "c"].map(String::from).to_vec());
        let steps: Vec<Value> = (2..10).map(|number| step(random, number, &mut names)).collect();
        let sandbox = Sandbox::with(&[("whole.yaml", INPUT), ("stepwise.yaml", INPUT)]);
        sandbox.write("pipeline.json", json!({"kind": "Pipeline", "steps": steps}).to_string());
        steps.iter().enumerate().for_each(|(index, step)| sandbox.write(format!("step{index}.json"), step.to_string()));
        let whole = sandbox.sh("inlay apply -c pipeline.json whole.yaml");
        let stepwise = sandbox.sh("for step in step?.json; do inlay apply -c $step stepwise.yaml; done");
        assert_eq!(whole.status, stepwise.status, "seed {seed}: {}{}", whole.stderr, stepwise.stderr);
        if whole.status == Some(0) {
            let [whole, stepwise] = ["whole.yaml", "stepwise.yaml"].map(|name| documents(&sandbox.read(name)));
            assert_eq!(whole, stepwise, "seed {seed}: {}", json!(steps));
            compared += 1;
        }
    }
    assert!(compared > RUNS * 3 / 4, "only {compared} runs passed");
}
