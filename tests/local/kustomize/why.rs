//! `inlay why`, and `inlay get` on what a kustomization builds.

use serde_json::{Value, json};

use crate::support::Sandbox;

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: app
        image: shop/web:1
        args: [--host, $(HOST)]
        envFrom: [{configMapRef: {name: settings}}]
        env:
        - {name: URL, value: 'db://user:none@host'}
      - name: proxy
        image: shop/proxy:1
";
const BASE: &str = "\
resources: [web.yaml]
configMapGenerator:
- name: settings
  envs: [settings.env]
  files: [app.yaml]
";
const CONTAINERS: &str = "spec.template.spec.containers";

/// Returns a base, and an overlay `prod` whose kustomization has `rest` from its second line on.
fn shop(rest: &str) -> Sandbox {
    Sandbox::with(&[
        ("base/kustomization.yaml", BASE),
        ("base/web.yaml", WEB),
        ("base/settings.env", "ZONE=north\r\nLEVEL=info\r\n"),
        ("base/app.yaml", "# tuned\ncache:\n  size: 5\n  mode: lru\n"),
        ("prod/kustomization.yaml", &format!("resources: [../base]\n{rest}")),
    ])
}

fn answers(sandbox: &Sandbox, question: &str) -> Value {
    serde_json::from_str(&sandbox.sh(&format!("inlay why {question} prod -o json")).ok().stdout).unwrap()
}

/// Checks the writes of the only answer, each as `FILE:LINE BY VALUE`, and then `FILE:LINE` of its source.
#[track_caller]
fn assert_writes(sandbox: &Sandbox, question: &str, expected: &[&str]) {
    let answers = answers(sandbox, question);
    let [answer] = &answers.as_array().unwrap()[..] else { panic!("{answers}") };
    let place = |place: &Value| {
        format!("{}:{}", place["file"].as_str().unwrap().replace("kustomization.yaml", "k"), place["line"])
    };
    let describe = |write: &Value| {
        let value =
            write.get("value").map_or("gone".into(), |value| value.as_str().map_or(value.to_string(), String::from));
        let from = write.get("from").map(|from| format!(" {}", place(from))).unwrap_or_default();
        format!("{} {} {value}{from}", place(write), write["by"].as_str().unwrap())
    };
    assert_eq!(answer["writes"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>(), expected);
    assert_eq!(answer.get("value"), answer["writes"][0].get("value"));
}

fn merge_patch(spec: &str) -> String {
    format!(
        "patches:\n- target: {{kind: Deployment}}\n  patch: |\n    kind: Any\n    metadata: {{name: any}}\n    spec:\n      {}\n",
        spec.replace('\n', "\n      ")
    )
}

#[test]
fn prints_each_write_from_the_newest_even_if_it_is_equal() {
    let sandbox =
        shop(&format!("{}replicas: [{{name: web, count: 5}}]\nnamespace: shop\n", merge_patch("replicas: 1")));
    let expected = "\
apps/v1 Deployment shop/web: spec.replicas is 5
  prod/kustomization.yaml:9  replicas  5
  prod/kustomization.yaml:8  patch     1
  base/web.yaml:5            resource  1
";
    assert_eq!(sandbox.sh("inlay why spec.replicas prod").ok().stdout, expected);
    assert!(sandbox.sh("cd prod && inlay why spec.replicas").ok().stdout.contains("  ../base/web.yaml:5 "));
}

#[test]
fn names_each_of_a_kustomizations_own_steps() {
    let sandbox = shop(
        "namePrefix: a-\nnameSuffix: -z\nnamespace: shop\nlabels: [{pairs: {team: one}}, {pairs: {team: two}}]\n\
         commonAnnotations: {owner: me}\nimages:\n- {name: shop/web, newName: mirror/web}\n- {name: mirror/web, newTag: '2'}\n- {name: mirror/web}\n",
    );
    let names = ["prod/k:3 nameSuffix a-web-z", "prod/k:2 namePrefix a-web", "base/web.yaml:3 resource web"];
    for name in ["web", "a-web", "a-web-z"] {
        assert_writes(&sandbox, &format!("metadata.name --name {name}"), &names);
    }
    assert_writes(&sandbox, "metadata.namespace --name web", &["prod/k:4 namespace shop"]);
    assert_writes(&sandbox, "metadata.labels.team --name web", &["prod/k:5 labels two", "prod/k:5 labels one"]);
    assert_writes(&sandbox, "metadata.annotations --name web", &[r#"prod/k:6 annotations {"owner":"me"}"#]);
    let images =
        ["prod/k:9 images mirror/web:2", "prod/k:8 images mirror/web:1", "base/web.yaml:10 resource shop/web:1"];
    assert_writes(&sandbox, &format!("{CONTAINERS}.0.image"), &images);
}

#[test]
fn follows_a_generated_name_to_its_hash_and_its_references() {
    let sandbox = shop("");
    let name = sandbox.sh("inlay get metadata.name --kind ConfigMap --in prod").ok().stdout;
    let name = name.trim();
    assert_writes(
        &sandbox,
        "metadata.name --name settings",
        &[&format!("base/k:3 hash {name}"), "base/k:3 generator settings"],
    );
    let reference = [&*format!("base/k:3 reference {name} base/k:3"), "base/web.yaml:12 resource settings"];
    assert_writes(&sandbox, &format!("{CONTAINERS}.0.envFrom.0.configMapRef.name"), &reference);
}

#[test]
fn a_generator_keeps_the_history_of_what_it_merges_or_replaces() {
    let overlay = |behavior| {
        shop(&format!("configMapGenerator:\n- name: settings\n  behavior: {behavior}\n  literals: [LEVEL=debug]\n"))
    };
    let merged = overlay("merge");
    assert_writes(&merged, "data.LEVEL", &["prod/k:5 generator debug", "base/settings.env:2 generator info"]);
    assert_writes(&merged, "data.ZONE", &["base/settings.env:1 generator north"]);
    assert_writes(
        &overlay("replace"),
        "data.ZONE",
        &["prod/k:3 generator gone", "base/settings.env:1 generator north"],
    );
}

#[test]
fn follows_list_items_that_a_patch_has_moved() {
    let sandbox =
        shop(&merge_patch("template: {spec: {containers: [{name: new, image: a}, {name: proxy, image: b}]}}"));
    assert_writes(&sandbox, &format!("{CONTAINERS}.0.image"), &["prod/k:8 patch a"]);
    assert_writes(
        &sandbox,
        &format!("{CONTAINERS}.1.image"),
        &["prod/k:8 patch b", "base/web.yaml:16 resource shop/proxy:1"],
    );
    assert_writes(&sandbox, &format!("{CONTAINERS}.2.image"), &["base/web.yaml:10 resource shop/web:1"]);
}

#[test]
fn names_each_operation_of_a_json_patch() {
    let operations = "\
patches:
- target: {kind: Deployment}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/0, value: --first}
    - {op: replace, path: /spec/template/spec/containers/0/args/1, value: --server}
    - {op: move, from: /spec/replicas, path: /spec/minReadySeconds}
";
    let sandbox = shop(operations);
    assert_writes(&sandbox, &format!("{CONTAINERS}.0.args.0"), &["prod/k:5 patch --first"]);
    assert_writes(
        &sandbox,
        &format!("{CONTAINERS}.0.args.1"),
        &["prod/k:6 patch --server", "base/web.yaml:11 resource --host"],
    );
    assert_writes(&sandbox, "spec.minReadySeconds", &["prod/k:7 patch 1 base/web.yaml:5"]);
    assert_writes(&sandbox, "spec.replicas", &["prod/k:7 patch gone", "base/web.yaml:5 resource 1"]);
}

#[test]
fn names_the_line_of_a_merge_patch_that_removes_a_field() {
    let sandbox = shop(&merge_patch(
        "paused: true\nreplicas: null\ntemplate:\n  spec:\n    containers:\n    - name: app\n      $patch: delete",
    ));
    assert_writes(&sandbox, "spec.replicas", &["prod/k:9 patch gone", "base/web.yaml:5 resource 1"]);
    let image = format!("'{CONTAINERS}[name=app].image'");
    assert_writes(&sandbox, &image, &["prod/k:14 patch gone", "base/web.yaml:10 resource shop/web:1"]);
    assert!(sandbox.sh("inlay why spec.replicas prod").ok().stdout.contains("spec.replicas is not set\n"));
}

#[test]
fn a_copy_names_its_source() {
    let copies = "\
replacements:
- source: {kind: ConfigMap, fieldPath: data.ZONE}
  targets:
  - select: {kind: ConfigMap}
    fieldPaths: ['data.[app.yaml].cache.mode']
  - select: {kind: Deployment}
    fieldPaths: [spec.template.spec.containers.0.image]
    options: {delimiter: /}
vars: [{name: HOST, objref: {apiVersion: v1, kind: ConfigMap, name: settings}, fieldref: {fieldPath: data.LEVEL}}]
";
    let sandbox = shop(copies);
    let image = ["prod/k:8 replacement north/web:1 base/settings.env:1", "base/web.yaml:10 resource shop/web:1"];
    assert_writes(&sandbox, &format!("{CONTAINERS}.0.image"), &image);
    let host = ["base/settings.env:2 var info base/settings.env:2", "base/web.yaml:11 resource $(HOST)"];
    assert_writes(&sandbox, &format!("{CONTAINERS}.0.args.1"), &host);
    let mode = ["prod/k:6 replacement north base/settings.env:1", "base/app.yaml:4 generator lru"];
    assert_writes(&sandbox, "'data.[app.yaml].cache.mode'", &mode);
    assert_writes(&sandbox, "'data.[app.yaml].cache.size'", &["base/app.yaml:3 generator 5"]);
}

#[test]
fn a_line_within_a_block_in_an_inline_patch_is_the_files() {
    let patch = "patches:\n- target: {kind: ConfigMap}\n  patch: |\n    - op: add\n      path: /data/app.yaml\n      value: |\n        cache:\n\n          size: 5\n";
    let sandbox = shop(patch);
    assert_writes(&sandbox, "'data.[app.yaml].cache.size'", &["prod/k:10 patch 5", "base/app.yaml:3 generator 5"]);
    assert_writes(&sandbox, "'data.[app.yaml].cache.mode'", &["prod/k:5 patch gone", "base/app.yaml:4 generator lru"]);
}

#[test]
fn builtin_configs_and_inlays_own_count_as_what_they_do() {
    let configs = "\
apiVersion: builtin
kind: PrefixSuffixTransformer
metadata: {name: a}
prefix: a-
suffix: -z
fieldSpecs: [{kind: Deployment, path: metadata/name}]
---
apiVersion: builtin
kind: LabelTransformer
metadata: {name: b}
labels: {team: shop}
fieldSpecs: [{kind: Deployment, path: metadata/labels, create: true}]
---
apiVersion: inlay.krm/v1
kind: ApplyReplacements
metadata: {name: c}
replacements:
- source: {kind: ConfigMap, fieldPath: data.ZONE}
  targets: [{select: {kind: Deployment}, fieldPaths: [metadata.labels.team]}]
";
    let sandbox = shop(
        "transformers: [t.yaml]\npatches:\n- target: {kind: Deployment}\n  patch:\n  - {op: replace, path: /spec/replicas, value: 2}\n",
    );
    sandbox.write("prod/t.yaml", configs);
    let names = ["prod/t.yaml:5 nameSuffix a-web-z", "prod/t.yaml:4 namePrefix a-web", "base/web.yaml:3 resource web"];
    assert_writes(&sandbox, "metadata.name --name web", &names);
    assert_writes(
        &sandbox,
        "metadata.labels.team",
        &["prod/t.yaml:16 function north base/settings.env:1", "prod/t.yaml:11 labels shop"],
    );
    assert_writes(&sandbox, "spec.replicas", &["prod/k:6 patch 2", "base/web.yaml:5 resource 1"]);
}

#[test]
fn hides_a_secret_wherever_a_step_carries_it() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: keys\n  annotations: {config.kubernetes.io/local-config: 'true'}\nstringData: {token: hunter22, login: 'me:swordfish'}\n";
    let carriers = "\
resources: [../base, secret.yaml]
secretGenerator: [{name: made, literals: [token=hunter22]}]
replacements:
- source: {kind: Secret, name: keys, fieldPath: stringData.login, options: {delimiter: ':', index: 1}}
  targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.0.env.0.value], options: {delimiter: ':', index: 2}}]
- sourceValue: sql
  targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.0.env.0.value], options: {delimiter: ':'}}]
- source: {kind: Deployment, fieldPath: spec.template.spec.containers.0.env.0.value}
  targets: [{select: {kind: ConfigMap}, fieldPaths: [data.ZONE]}]
- source: {kind: Secret, name: keys, fieldPath: stringData.token, options: {prefix: hunt}}
  targets: [{select: {kind: ConfigMap}, fieldPaths: [data.LEVEL], options: {prefix: in}}]
- source: {kind: Secret, name: keys}
  targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.1.name]}]
vars: [{name: HOST, objref: {apiVersion: v1, kind: Secret, name: keys}, fieldref: {fieldPath: stringData.token}}]
";
    let sandbox = shop("");
    sandbox.write("prod/kustomization.yaml", carriers);
    sandbox.write("prod/secret.yaml", secret);
    let secrets = ["er22", "aHVudGVyMjI", "swordfish"];
    let built = sandbox.sh("inlay build prod").ok().stdout;
    assert_eq!(secrets.map(|secret| built.matches(secret).count()), [2, 1, 2]);
    for question in ["'*'", "'*' -o json", "data.*", &format!("{CONTAINERS}.0.*.*"), "data.ZONE.x"] {
        let asked = sandbox.sh(&format!("set -f; inlay why {question} prod 2>&1 || true")).stdout;
        assert!(!asked.is_empty() && secrets.iter().all(|secret| !asked.contains(secret)), "{asked}");
    }
    assert_writes(&sandbox, "data.token", &["prod/k:2 generator <hidden>"]);
    let host = ["prod/secret.yaml:6 var <hidden> prod/secret.yaml:6", "base/web.yaml:11 resource $(HOST)"];
    assert_writes(&sandbox, &format!("{CONTAINERS}.0.args.1"), &host);
    assert_eq!(
        answers(&sandbox, &format!("{CONTAINERS}.1"))[0]["value"],
        json!({"name": "keys", "image": "shop/proxy:1"})
    );
}

#[test]
fn the_command_lines_setters_and_configs_are_writes_too() {
    let sandbox = shop("secretGenerator:\n- name: keys\n  literals:\n  - token=none # kpt-set: token=${token}\n");
    let marked =
        WEB.replace("replicas: 1", "replicas: 1 # kpt-set: ${count}").replace("proxy:1", "proxy:1 # kpt-set: ${token}");
    sandbox.write("base/web.yaml", marked);
    assert_writes(&sandbox, "spec.replicas --set count=4", &["base/web.yaml:5 setter 4"]);
    assert_writes(
        &sandbox,
        &format!("{CONTAINERS}.1.image --set token=hunter22"),
        &["base/web.yaml:16 setter <hidden>"],
    );
    let config = "apiVersion: inlay.krm/v1\nkind: ApplyPatches\npatches:\n- target: {kind: Deployment}\n  patch:\n  - {op: replace, path: /spec/replicas, value: 2}\n";
    sandbox.write("config.yaml", config);
    assert_writes(
        &sandbox,
        "spec.replicas -c config.yaml",
        &["config.yaml:6 function 2", "base/web.yaml:5 resource 1"],
    );
}

#[test]
fn names_what_flux_writes_and_hides_a_variable_from_a_secret() {
    let cluster = "\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  path: ./prod
  sourceRef: {kind: GitRepository, name: flux-system}
  targetNamespace: shop
  postBuild:
    substitute: {TAG: v2}
    substituteFrom: [{kind: Secret, name: keys}]
";
    let sandbox = shop("");
    sandbox.write("cluster/apps.yaml", cluster);
    sandbox.write("base/web.yaml", WEB.replace("web:1", "web:${TAG}").replace("none", "${TOKEN}"));
    let why = |question: &str| sandbox.sh(&format!("inlay why {question} :apps --kind Deployment")).ok();
    let image = why(&format!("{CONTAINERS}.0.image")).stdout;
    assert!(image.contains("  cluster/apps.yaml:9  flux      shop/web:v2\n  base/web.yaml:10 "), "{image}");
    assert!(why("metadata.namespace").stdout.ends_with("  cluster/apps.yaml:7  namespace  shop\n"));
    assert!(why("metadata.labels").stdout.contains("  cluster/apps.yaml:3  flux  {"));
    let url = format!("{CONTAINERS}.0.env.0.value");
    assert!(why(&url).stderr.contains("[unknown-variable]") && why("spec.replicas").stderr.is_empty());
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: keys, namespace: flux-system}\nstringData: {TOKEN: hunter22}\n";
    sandbox.write("keys.txt", secret);
    let hidden = why(&format!("{url} --with keys.txt")).stdout;
    assert!(hidden.contains("value is <hidden>\n") && !hidden.contains("hunter22"), "{hidden}");
    let named = "apiVersion: v1\nkind: Pod\nmetadata: {name: 'a-${TOKEN}', labels: {'${TOKEN}': b}}\n";
    sandbox.write("prod/pod.yaml", named);
    sandbox.write("prod/kustomization.yaml", "resources: [../base, pod.yaml]\n");
    let hidden = sandbox.sh("inlay why 'metadata.labels.*' :apps --with keys.txt").ok().stdout;
    assert!(
        hidden.contains("Pod shop/<hidden>: metadata.labels.<hidden> is b") && !hidden.contains("hunter22"),
        "{hidden}"
    );
    assert_eq!(sandbox.sh(&format!("inlay get {CONTAINERS}.0.image --in :apps")).ok().stdout, "shop/web:v2\n");
}

#[test]
fn a_miss_suggests_the_nearest_and_a_failed_build_gives_its_error() {
    let sandbox = shop(
        "namespace: shop\npatches: [{target: {kind: Deployment}, patch: '- {op: replace, path: /spec/paused, value: true}'}]\n",
    );
    sandbox.sh("inlay why spec.replica prod").fails_with(&["did you mean \"replicas\"?", "[missing-field]"]);
    sandbox.sh("inlay why image prod").fails_with(&["did you mean spec.template.spec.containers[0].image?"]);
    sandbox.sh("inlay why spec.replicas prod --name wbe").fails_with(&["did you mean \"web\"?"]);
    sandbox.sh("inlay why spec.replicas prod -n default").fails_with(&["[no-resource]"]);
    sandbox.sh("inlay why metadata.annotations prod").fails_with(&["[missing-field]"]);
    sandbox.sh("inlay why spec.replicas prdo").fails_with(&["did you mean \"prod\"?"]);
    // A hazard does not stop it, since kustomize deploys this.
    assert_writes(&sandbox, "spec.paused", &["prod/k:3 patch true"]);
    sandbox.write("base/kustomization.yaml", "resources: [wbe.yaml]\n");
    sandbox.sh("inlay why spec.replicas prod").fails_with(&["[missing-file]", "--> base/kustomization.yaml:1"]);
}

#[test]
fn get_reads_what_each_target_builds() {
    let sandbox = shop("namePrefix: prod-\nreplicas: [{name: web, count: 5}]\n");
    assert_eq!(sandbox.sh("inlay get spec.replicas --name web --in prod --in base").ok().stdout, "5\n1\n");
    let found = sandbox.sh("inlay get spec.replicas --in prod -o json").ok().stdout;
    let expected = json!([{
        "file": "prod/kustomization.yaml", "line": 3, "resource": "apps/v1 Deployment prod-web",
        "field": "spec.replicas", "target": "prod", "value": 5,
    }]);
    assert_eq!(serde_json::from_str::<Value>(&found).unwrap(), expected);
    let partial = sandbox.sh("inlay get spec.replicas --name prod-web --in prod --in base").ok();
    assert!(partial.stdout == "5\n" && partial.stderr.starts_with("warning: in base: "), "{}", partial.stderr);
    sandbox.sh("inlay get spec.replica --in prod").fails_with(&["did you mean \"replicas\"?"]);
    assert_eq!(sandbox.sh("inlay get spec.replicas --in prod base").status, Some(2));
}

#[test]
fn get_builds_an_overlays_folder_only_if_no_resource_in_it_has_the_field() {
    let sandbox = shop("patches: [{path: scale.yaml}]\nreplicas: [{name: web, count: 5}]\n");
    sandbox.write(
        "prod/scale.yaml",
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 10}\n",
    );
    let get = |arguments: &str| sandbox.sh(&format!("inlay get {arguments}"));
    assert_eq!(get("spec.replicas prod").ok().stdout, "5\n");
    assert_eq!(get("spec.replicas base ./prod/").ok().stdout, "1\n5\n");
    assert_eq!(get("spec.replicas prod/scale.yaml").ok().stdout, "10\n");
    assert_eq!(get("replicas.0.count prod").ok().stdout, "5\n");
    std::fs::remove_file(sandbox.path().join("base/app.yaml")).unwrap();
    assert_eq!(get("replicas.0.count prod").ok().stdout, "5\n");
    let unbuilt = get("spec.replicas prod").ok();
    assert!(unbuilt.stdout == "10\n" && unbuilt.stderr.contains("note: the value is a patch's"), "{}", unbuilt.stderr);
    get("spec.template prod").fails_with(&["[missing-file]"]);
}
