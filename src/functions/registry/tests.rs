//! What the functions write into a built-in resource still reads as its Rust type in `k8s-openapi`.

use serde_json::json;

use crate::functions::testing::run;
use crate::krm::deserialize;

const RESOURCES: [&str; 2] = [
    "apiVersion: apps/v1
kind: Deployment
metadata:
  name: web # kpt-set: ${text}
  labels:
    version: a # kpt-set: ${text}
spec:
  replicas: 1 # kpt-set: ${number}
  selector: {}
  template:
    spec:
      containers:
      - name: app
        args: [a] # kpt-set: ${list}
        env:
        - name: A
          value: a # kpt-set: ${number}
",
    "apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
  - port: 80 # kpt-set: ${number}
    targetPort: http # kpt-set: ${number}
    name: http # kpt-set: ${text}
",
];

#[test]
fn edited_resources_still_deserialize() {
    for (text, resource) in ["1", "1.10", "true", "null", "1e3", "0x1F", "[a]", "a: b"]
        .into_iter()
        .flat_map(|text| RESOURCES.map(|it| (text, it)))
    {
        let target = json!({"select": {}, "fieldPaths": ["metadata.annotations.a", "metadata.finalizers[0]"], "options": {"create": true}});
        let number = json!({"select": {}, "fieldPaths": ["metadata.generation", "metadata.labels.b"], "options": {"create": true}});
        let steps = json!([
            {"kind": "ApplySetters", "setters": {"text": text, "number": "8", "list": "[1, true]"}},
            {"kind": "ApplyReplacements", "replacements": [{"sourceValue": text, "targets": [target]}, {"sourceValue": "2", "targets": [number]}]},
        ]);
        let mut resource =
            run(resource, &json!({"kind": "Pipeline", "steps": steps}).to_string()).ok().documents().remove(0);
        assert_eq!(resource["metadata"]["annotations"]["a"], text);
        deserialize(&resource).unwrap().unwrap_or_else(|error| panic!("{error}: {resource}"));
        resource["metadata"]["labels"]["b"] = json!(2);
        assert!(deserialize(&resource).unwrap().is_err());
    }
}
