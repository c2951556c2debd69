//! `inlay check`.

mod fields;
mod gitops;
mod reports;
mod unused;

use serde_json::Value;

use crate::support::Sandbox;

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: app
        image: shop/web:1
        envFrom: [{configMapRef: {name: settings}}]
";

/// Returns a correct repository, with a base and the overlays `prod` and `test`, and then these files.
fn shop(more: &[(&str, &str)]) -> Sandbox {
    let files = [
        ("base/web.yaml", WEB),
        ("base/kustomization.yaml", "resources: [web.yaml]\nconfigMapGenerator: [{name: settings, literals: [A=b]}]\n"),
        ("prod/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-\n"),
        ("test/kustomization.yaml", "resources: [../base]\n"),
    ];
    Sandbox::with(&[&files, more].concat())
}

fn report(sandbox: &Sandbox, arguments: &str) -> Value {
    let outcome = sandbox.sh(&format!("inlay check -o json {arguments}"));
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"))
}

/// Returns each finding as `CODE FILE:LINE TARGET...`.
fn findings(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let spell = |finding: &Value| {
        let [code, file] = ["code", "file"].map(|key| finding[key].as_str().unwrap());
        let targets = finding["targets"].as_array().unwrap().iter().map(|name| format!(" {}", name.as_str().unwrap()));
        format!("{code} {file}:{}{}", finding["line"], targets.collect::<String>())
    };
    report(sandbox, arguments)["diagnostics"].as_array().unwrap().iter().map(spell).collect()
}

#[test]
fn a_correct_repository_prints_nothing() {
    let outcome = shop(&[]).sh("inlay check --strict").ok();
    assert_eq!(outcome.stdout + &outcome.stderr, "");
}

#[test]
fn every_missing_path_is_reported_whatever_names_it() {
    let kustomization = "\
resources: [../base, a.yaml, empty, 'https://example.test/x.yaml']
components: [b]
crds: [c.json]
configurations: [d.yaml]
openapi: {path: e.json}
patches: [{path: f.yaml}]
replacements: [{path: g.yaml}]
secretGenerator: [{name: s, files: [key=h], envs: [i.env]}]
transformers: [j.yaml, plugin.yaml]
helmCharts: [{name: c, repo: 'https://example.test', valuesFile: k.yaml, additionalValuesFiles: [charts/c/x.yaml]}]
";
    let sandbox = shop(&[
        ("prod/kustomization.yaml", kustomization),
        ("prod/empty/README", ""),
        ("prod/plugin.yaml", "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: l.yaml\n"),
        ("spare/kustomization.yaml", "kind: Component\nresources: [m.yaml]\n"),
    ]);
    let lines = [1, 1, 2, 3, 4, 5, 6, 7, 8, 8, 9, 10];
    let mut expected = lines.map(|line| format!("missing-file prod/kustomization.yaml:{line} prod")).to_vec();
    expected.push("missing-file prod/plugin.yaml:4 prod".into());
    expected.push("missing-file spare/kustomization.yaml:2".into());
    assert_eq!(findings(&sandbox, ""), expected);
}

#[test]
fn a_missing_path_in_a_config_that_is_written_in_place_is_reported_once() {
    let kustomization = "resources: [../base]\ntransformers:\n- |\n  apiVersion: builtin\n  \
                         kind: PatchStrategicMergeTransformer\n  metadata: {name: p}\n  paths:\n  - a.yaml\n  - b.yaml\n";
    let expected = [8, 9].map(|line| format!("missing-file prod/kustomization.yaml:{line} prod"));
    assert_eq!(findings(&shop(&[("prod/kustomization.yaml", kustomization)]), ""), expected);
}

#[test]
fn a_broken_target_hides_no_other() {
    let hazard = "resources: [../base]\npatches:\n- target: {kind: Deployment}\n  patch: |\n    \
                  - {op: replace, path: /spec/pasued, value: true}\n";
    let sandbox = shop(&[
        ("a/kustomization.yaml", "resources: [\n"),
        ("b/kustomization.yaml", "resources: [../base]\nreplicas: [{name: gone, count: 1}]\n"),
        ("c/kustomization.yaml", "helmCharts: [{name: chart}]\n"),
        ("prod/kustomization.yaml", hazard),
    ]);
    let found = findings(&sandbox, "");
    assert!(found[0].starts_with("build-failed a/kustomization.yaml:"), "{found:?}");
    let others = [
        "build-failed b/kustomization.yaml:2 b",
        "invalid-field prod/kustomization.yaml:5 prod",
        "replace-missing-key prod/kustomization.yaml:5 prod",
    ];
    assert_eq!(found[1..], others);
    let skipped = &report(&sandbox, "")["skipped"];
    assert_eq!(skipped[0]["target"], "c");
    assert!(skipped[0]["reason"].as_str().unwrap().contains("--enable-helm"), "{skipped}");
}

#[test]
fn kustomizations_that_include_only_each_other_are_reported() {
    let sandbox =
        shop(&[("a/kustomization.yaml", "resources: [../b]\n"), ("b/kustomization.yaml", "resources: [../a]\n")]);
    let found = findings(&sandbox, "");
    assert!(found.len() == 1 && found[0].starts_with("build-failed "), "{found:?}");
}

#[test]
fn a_path_selects_the_targets_under_it_and_those_that_read_it() {
    let sandbox = shop(&[
        ("base/web.yaml", &WEB.replace("replicas", "replicsa")),
        ("other/kustomization.yaml", "resources: [gone.yaml]\n"),
    ]);
    assert_eq!(findings(&sandbox, "prod"), ["invalid-field base/web.yaml:5 prod"]);
    for path in ["base", "base/web.yaml", "prod test"] {
        assert_eq!(findings(&sandbox, path), ["invalid-field base/web.yaml:5 prod test"], "{path}");
    }
    sandbox.sh("inlay check absent").fails_with(&["absent"]);
}

#[test]
fn a_file_is_checked_with_the_kustomization_beside_it() {
    let sandbox = shop(&[("base/old.yaml", WEB), ("part/kustomization.yaml", "kind: Component\nresources: [gone]\n")]);
    assert_eq!(findings(&sandbox, "base/old.yaml"), ["unused-file base/old.yaml:1 prod test"]);
    assert_eq!(findings(&sandbox, "part/kustomization.yaml"), ["missing-file part/kustomization.yaml:2"]);
}

#[test]
fn a_target_whose_failure_is_ignored_is_listed_as_skipped() {
    for (comment, arguments) in [("# inlay: ignore missing-file", ""), ("", "--ignore missing-file")] {
        let sandbox = shop(&[("test/kustomization.yaml", &format!("resources: [../base, gone.yaml] {comment}\n"))]);
        let skipped = [
            serde_json::json!({"target": "test", "reason": "test/kustomization.yaml:1: test/gone.yaml does not exist"}),
        ];
        assert_eq!(report(&sandbox, arguments), serde_json::json!({"diagnostics": [], "skipped": skipped}));
    }
}

#[test]
fn a_code_is_ignored_by_a_flag_or_on_one_line() {
    let kustomization = "bases: [../base] # inlay: ignore unused-file, deprecated-field\r\n\
                         commonLabels: {a: b} # inlay: ignore unused-file\r\n";
    let sandbox = shop(&[("test/kustomization.yaml", kustomization)]);
    assert_eq!(findings(&sandbox, ""), ["deprecated-field test/kustomization.yaml:2 test"]);
    sandbox.sh("inlay check").ok();
    sandbox.sh("inlay check --strict").fails_with(&[]);
    sandbox.sh("INLAY_STRICT=1 inlay check").fails_with(&[]);
    sandbox.sh("inlay check --strict --ignore unused-file,deprecated-field").ok();
    sandbox.sh("inlay check --ignore unused-fiel").fails_with(&["did you mean \"unused-file\""]);
}
