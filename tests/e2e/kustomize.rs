//! The functions as kustomize's transformers and generators.

use crate::support::{Outcome, Sandbox, Value, documents, project, read};

const WORKLOAD: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      serviceAccountName: robot
      containers:
      - name: web
        envFrom:
        - configMapRef: {name: settings}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: robot
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reader
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: readers
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
";

/// The two values of the `config.kubernetes.io/function` annotation that run a function.
fn runtimes(name: &str) -> [String; 2] {
    [format!("container: {{image: \"inlay/{name}:dev\"}}"), format!("exec: {{path: {name}}}")]
}

fn annotated(config: &str, runtime: &str) -> String {
    let annotation = format!("\nmetadata:\n  annotations:\n    config.kubernetes.io/function: '{runtime}'\n");
    config.replacen("\nmetadata:\n", &annotation, 1)
}

fn build(sandbox: &Sandbox) -> Outcome {
    sandbox.sh("kustomize build --enable-alpha-plugins --enable-exec .")
}

fn of_kind<'a>(built: &'a [Value], kind: &str) -> &'a Value {
    built.iter().find(|resource| resource["kind"] == kind).unwrap()
}

/// Builds the workload and a generated ConfigMap, with `settings` added to the kustomization.
fn patch_workload(settings: &str, patches: &str) -> Outcome {
    let kustomization = format!(
        "resources: [workload.yaml]\ntransformers: [edits.yaml]\n\
         configMapGenerator: [{{name: settings, literals: [a=b]}}]\n{settings}\n"
    );
    let config =
        format!("apiVersion: inlay.krm/v1\nkind: ApplyPatches\nmetadata:\n  name: edits\npatches:\n{patches}\n");
    build(&Sandbox::with(&[
        ("kustomization.yaml", &kustomization),
        ("workload.yaml", WORKLOAD),
        ("edits.yaml", &annotated(&config, "exec: {path: apply-patches}")),
    ]))
}

#[test]
fn three_transformers_run_by_container_and_by_exec() {
    // kustomize strips comments first, so only a marker inside a string reaches a transformer.
    let values = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: values\ndata:\n  values.yaml: |\n    \
                  tag: v1 # kpt-set: v${tag}\n    replicas: 1 # kpt-set: ${replicas}\n";
    for runtime in 0..2 {
        let kustomization = "resources: [deployment.yaml, values.yaml]\n\
                             transformers: [setters.yaml, patches.yaml, replacements.yaml]\n";
        let deployment = read(project().join("examples/shop/manifests/deployment.yaml"));
        let sandbox = Sandbox::with(&[
            ("kustomization.yaml", kustomization),
            ("deployment.yaml", &deployment),
            ("values.yaml", values),
        ]);
        for name in ["setters", "patches", "replacements"] {
            let config = read(project().join(format!("examples/shop/config/{name}.yaml")));
            sandbox.write(format!("{name}.yaml"), annotated(&config, &runtimes(&format!("apply-{name}"))[runtime]));
        }
        let built = documents(&build(&sandbox).ok().stdout);
        assert_eq!(built.len(), 2);
        assert_eq!(
            of_kind(&built, "ConfigMap")["data"]["values.yaml"],
            "tag: v1.5 # kpt-set: v${tag}\nreplicas: 3 # kpt-set: ${replicas}\n"
        );
        assert_eq!(
            of_kind(&built, "Deployment")["spec"]["template"]["spec"]["containers"][0]["args"],
            documents("[--port=8080, --leader-election-namespace=shop, --log=json, --metrics]")[0]
        );
    }
}

#[test]
fn a_generator_sets_marked_fields_by_container_and_by_exec() {
    let config = "apiVersion: inlay.krm/v1\nkind: Pipeline\nmetadata:\n  name: shop\nresources: [base]\n\
                  steps: [{kind: ApplySetters, setters: {tag: '2.0'}}]\n";
    let mounted = r#"container: {image: "inlay/inlay:dev", mounts: [{type: bind, src: base, dst: /base}]}"#;
    for runtime in [mounted, "exec: {path: inlay}"] {
        let built = build(&Sandbox::with(&[
            ("kustomization.yaml", "generators: [shop.yaml]\nnamePrefix: dev-\n"),
            ("shop.yaml", &annotated(config, runtime)),
            ("base/deployment.yaml", &read(project().join("examples/shop/manifests/deployment.yaml"))),
        ]));
        let built = documents(&built.ok().stdout);
        assert_eq!(built.len(), 1);
        assert_eq!(built[0]["metadata"], documents("{name: dev-web, namespace: shop}")[0]);
        assert_eq!(built[0]["spec"]["template"]["spec"]["containers"][0]["image"], "shop/web:2.0");
    }
}

#[test]
fn references_follow_a_rename() {
    let renames = ["ServiceAccount", "ClusterRole", "ConfigMap"].map(|kind| {
        format!("- target: {{kind: {kind}}}\n  patch: [{{op: replace, path: /metadata/name, value: new}}]\n")
    });
    for settings in ["", "namePrefix: dev-\nnamespace: shop"] {
        let built = documents(&patch_workload(settings, &renames.concat()).ok().stdout);
        let pod = &of_kind(&built, "Deployment")["spec"]["template"]["spec"];
        assert_eq!(pod["serviceAccountName"], "new");
        assert_eq!(of_kind(&built, "ClusterRoleBinding")["roleRef"]["name"], "new");
        let name = of_kind(&built, "ConfigMap")["metadata"]["name"].as_str().unwrap();
        assert!(name.starts_with("new-"), "{name}");
        assert_eq!(pod["containers"][0]["envFrom"][0]["configMapRef"]["name"], name);
    }
}

#[test]
fn a_hash_suffix_survives_new_annotations() {
    let patch = "- target: {name: settings}\n  patch: [{op: add, path: /metadata/annotations, value: {team: shop}}]";
    let built = documents(&patch_workload("namePrefix: dev-", patch).ok().stdout);
    let metadata = &of_kind(&built, "ConfigMap")["metadata"];
    assert_eq!(metadata["annotations"], documents("team: shop")[0]);
    assert!(metadata["name"].as_str().unwrap().starts_with("dev-settings-"), "{metadata:?}");
    let container = &of_kind(&built, "Deployment")["spec"]["template"]["spec"]["containers"][0];
    assert_eq!(container["envFrom"][0]["configMapRef"]["name"], metadata["name"]);
}

#[test]
fn deleted_resources_leave_the_build() {
    let built = documents(&patch_workload("", "- target: {kind: Cluster.*}\n  patch: {$patch: delete}").ok().stdout);
    let kinds: Vec<_> = built.iter().map(|resource| resource["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["ServiceAccount", "ConfigMap", "Deployment"]);
}

#[test]
fn a_failure_shows_why_and_builds_nothing() {
    let outcome = patch_workload("", "- target: {name: web}\n  patch: [{op: replace, path: /spec/replicas, value: 2}]");
    assert_eq!(outcome.fails_with(&["error: ", "/spec/replicas", "Deployment web"]).stdout, "");
}
