//! A schema for a custom kind must not cost a built-in kind its own, whatever the order.

use serde_json::{Value, json};

use crate::generated::json_documents;
use crate::support::{Sandbox, command, read, run, shared};

const KINDS: [(&str, &str); 2] = [("argoproj.io/v1alpha1", "Rollout"), ("apps/v1", "Deployment")];
const CRD: &str = "rollout-crd.yaml";
const OPENAPI: &str = "rollouts-only-openapi.json";

fn workload((api_version, kind): (&str, &str), containers: &Value) -> Value {
    let spec = json!({"template": {"spec": {"containers": containers}}});
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "web"}, "spec": spec})
}

fn containers(image: &str, env: &Value) -> Value {
    json!([{"name": "app", "image": image, "env": env, "ports": [{"containerPort": 80}]}, {"name": "proxy", "image": "p"}])
}

#[test]
fn a_rollout_and_a_deployment_merge_in_every_order() {
    let sandbox = Sandbox::new();
    sandbox.copy(&shared("data/argo-rollouts"), ".");
    let (a, b) = (json!({"name": "A", "value": "a"}), json!({"name": "B", "value": "b"}));
    let (old, new) = (containers("a:1", &json!([a])), containers("a:2", &json!([b, a])));
    let patch = json!([{"name": "app", "image": "a:2", "env": [b]}]);
    let orders = [KINDS, [KINDS[1], KINDS[0]]];
    let schemas: [(&[&str], Option<usize>); 8] = [
        (&[CRD], None),
        (&[OPENAPI], None),
        (&[CRD, OPENAPI], None),
        (&[OPENAPI, CRD], None),
        (&[], Some(0)),
        (&[], Some(1)),
        (&[], Some(2)),
        (&[OPENAPI], Some(1)),
    ];
    for (files, crd_position) in schemas {
        for (resources, patches) in orders.iter().flat_map(|resources| orders.map(|patches| (resources, patches))) {
            let config = json!({
                "apiVersion": "inlay.krm/v1",
                "kind": "ApplyPatches",
                "schemas": files.iter().map(|file| json!({"path": file})).collect::<Vec<_>>(),
                "patches": patches.map(|kind| json!({"patch": workload(kind, &patch)})),
            });
            sandbox.write("config.json", config.to_string());
            let mut stream = resources.map(|kind| format!("{}\n", workload(kind, &old))).to_vec();
            crd_position.inspect(|&position| stream.insert(position, read(sandbox.path().join(CRD))));
            let mut inlay = command("inlay");
            inlay.args(["apply", "--strict", "-c", "config.json"]).current_dir(sandbox.path());
            let mut merged = json_documents(&run(&mut inlay, stream.join("---\n")).ok().stdout);
            merged.retain(|resource| resource["kind"] != "CustomResourceDefinition");
            assert_eq!(merged, resources.map(|kind| workload(kind, &new)), "{config}, CRD at {crd_position:?}");
        }
    }
}
