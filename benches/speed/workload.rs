//! The benchmark's input: small apps of three resources and about 1.6 kB each, and five jobs on them.

const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: depot-@
  namespace: trial # kpt-set: ${stage}
  labels:
    app.kubernetes.io/instance: depot-@
    app.kubernetes.io/component: api
spec:
  replicas: 3 # kpt-set: ${size}
  selector:
    matchLabels:
      app.kubernetes.io/instance: depot-@
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: depot-@
    spec:
      priorityClassName: ordinary
      containers:
      # Takes the orders.
      - name: server
        image: example.test/depot-@:4.1 # kpt-set: example.test/depot-@:${release}
        args:
        - --log=json
        - --listen=0.0.0.0:9000
        env:
        - name: BROKER
          value: none
        - name: RETRIES
          value: \"5\"
        ports:
        - name: grpc
          containerPort: 9000
        resources:
          requests: {cpu: 250m, memory: 64Mi}
        livenessProbe:
          httpGet:
            path: /alive
            port: grpc
      - name: logs
        image: example.test/logs:7
";
const SERVICE: &str = "\
apiVersion: v1
kind: Service
metadata:
  name: depot-@
  namespace: trial # kpt-set: ${stage}
spec:
  selector:
    app.kubernetes.io/instance: depot-@
  ports:
  - name: grpc
    port: 443
    targetPort: grpc
";
const CONFIG_MAP: &str = "\
apiVersion: v1
kind: ConfigMap
metadata:
  name: depot-@
  namespace: trial # kpt-set: ${stage}
data:
  broker: queue-@.example.test
  depot.yaml: |
    topic: orders-@
    batch: 20
    regions: [north, west]
";

const JSON_PATCH: &str = "\
- target: {kind: Deployment}
  patch: |
    - {op: replace, path: /spec/replicas, value: 6}
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --trace}
    - {op: remove, path: /spec/template/spec/containers/0/livenessProbe}
";
const MERGE_PATCH: &str = "\
- target: {kind: Deployment}
  patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: each}
    spec:
      template:
        spec:
          containers:
          - name: server
            env:
            - {name: BROKER, value: queue.example.test}
";
const NAMED_PATCH: &str = r#"- target: {kind: Service, name: depot-@}
  patch: '[{"op": "replace", "path": "/spec/ports/0/port", "value": 8443}]'
"#;
const REPLACEMENT: &str = r#"- source: {kind: ConfigMap, name: depot-@, fieldPath: data.broker}
  targets:
  - select: {kind: Deployment, name: depot-@}
    fieldPaths: ["spec.template.spec.containers.[name=server].env.[name=BROKER].value"]
"#;

pub struct Job {
    pub name: &'static str,
    pub binary: &'static str,
}

pub const JOBS: [Job; 5] = [
    Job { name: "setters", binary: "apply-setters" },
    Job { name: "json", binary: "apply-patches" },
    Job { name: "merge", binary: "apply-patches" },
    Job { name: "replacements", binary: "apply-replacements" },
    Job { name: "many", binary: "inlay" },
];

/// Repeats `template` for each number below `count`, with the number in place of `@`.
pub fn numbered(template: &str, count: usize) -> String {
    (0..count).map(|number| template.replace('@', &number.to_string())).collect()
}

pub fn indented(text: &str) -> String {
    text.lines().flat_map(|line| ["  ", line, "\n"]).collect()
}

pub fn apps(count: usize) -> Vec<String> {
    (0..count)
        .flat_map(|number| [DEPLOYMENT, SERVICE, CONFIG_MAP].map(|text| text.replace('@', &number.to_string())))
        .collect()
}

pub fn resource_list(documents: &[String], config: &str) -> String {
    let items: String = documents.iter().map(|document| format!("-{}", &indented(document)[1..])).collect();
    format!(
        "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{items}functionConfig:\n{}",
        indented(config)
    )
}

impl Job {
    /// Returns the job's patches and its replacements, each as kustomize takes them.
    fn edits(&self, apps: usize) -> [Option<String>; 2] {
        let (patches, replacements) = match self.name {
            "json" => (Some(JSON_PATCH.into()), None),
            "merge" => (Some(MERGE_PATCH.into()), None),
            "replacements" => {
                (None, Some(REPLACEMENT.replace("Deployment, name: depot-@", "Deployment").replace('@', "0")))
            }
            "many" => (Some(numbered(NAMED_PATCH, apps)), Some(numbered(REPLACEMENT, apps))),
            _ => (None, None),
        };
        [patches.map(|text| format!("patches:\n{text}")), replacements.map(|text| format!("replacements:\n{text}"))]
    }

    /// Returns the job as part of a kustomization, or `None` for setters, which kustomize does not have.
    pub fn kustomization(&self, apps: usize) -> Option<String> {
        Some(self.edits(apps).into_iter().flatten().collect()).filter(|text: &String| !text.is_empty())
    }

    pub fn resource_list(&self, count: usize) -> String {
        let config = match self.edits(count) {
            [None, None] => "kind: ConfigMap\ndata: {stage: real, size: '6', release: '4.2'}\n".into(),
            [Some(patches), None] => format!("kind: ApplyPatches\n{patches}"),
            [None, Some(replacements)] => format!("kind: ApplyReplacements\n{replacements}"),
            [Some(patches), Some(replacements)] => {
                format!(
                    "kind: Pipeline\nsteps:\n- kind: ApplyPatches\n{}- kind: ApplyReplacements\n{}",
                    indented(&patches),
                    indented(&replacements)
                )
            }
        };
        resource_list(&apps(count), &config)
    }

    /// Returns the right output for the app with this number, made by replacing text.
    pub fn expected(&self, number: usize) -> [String; 3] {
        let probe = "        livenessProbe:\n          httpGet:\n            path: /alive\n            port: grpc\n";
        let changes: &[(&str, &str)] = match self.name {
            "setters" => {
                &[("namespace: trial", "namespace: real"), ("replicas: 3", "replicas: 6"), (":4.1 #", ":4.2 #")]
            }
            "json" => &[("replicas: 3", "replicas: 6"), (":9000\n", ":9000\n        - --trace\n"), (probe, "")],
            "merge" => &[("value: none", "value: queue.example.test")],
            "replacements" => &[("value: none", "value: queue-0.example.test")],
            _ => &[("value: none", "value: queue-@.example.test"), ("port: 443", "port: 8443")],
        };
        let edit = |text: &str| changes.iter().fold(text.to_string(), |text, (old, new)| text.replace(old, new));
        [DEPLOYMENT, SERVICE, CONFIG_MAP].map(|text| edit(text).replace('@', &number.to_string()))
    }
}
