//! Where a build's output goes, `--blame`, and files as people really save them.

use crate::support::Sandbox;

const FILES: [(&str, &str); 5] = [
    ("base/kustomization.yaml", "resources: [web.yaml]\nconfigMapGenerator:\n- name: settings\n  envs: [app.env]\n"),
    ("base/app.env", "# Comment.\nZONE=north\n"),
    (
        "base/web.yaml",
        "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 1\n  paused: false\n  script: |\n    a\n",
    ),
    ("prod/scale.yaml", "- op: add\n  path: /spec/minReadySeconds\n  value: 5\n"),
    (
        "prod/kustomization.yaml",
        "resources: [../base]\nnamespace: shop\nreplicas:\n- name: web\n  count: 5\npatches:\n- {path: scale.yaml, target: {name: web}}\n\
         - patch: |\n    apiVersion: apps/v1\n    kind: Deployment\n    metadata: {name: web}\n    spec:\n      paused: false\n",
    ),
];

#[test]
fn blame_names_the_line_that_decided_each_value() {
    let sandbox = Sandbox::with(&FILES);
    let blamed = sandbox.sh("inlay build --blame prod").ok().stdout;
    for line in [
        "  ZONE: north # base/app.env:2\n",
        "  name: web # base/web.yaml:4\n",
        "  namespace: shop # prod/kustomization.yaml:2\n",
        "  replicas: 5 # prod/kustomization.yaml:5\n",
        "  minReadySeconds: 5 # prod/scale.yaml:3\n",
        "  paused: false # prod/kustomization.yaml:13\n",
        "  script: | # base/web.yaml:8\n    a\n",
    ] {
        assert!(blamed.contains(line), "{line:?} is not in:\n{blamed}");
    }
    let plain = sandbox.sh("inlay build prod").ok().stdout;
    assert_eq!(crate::support::documents(&blamed), crate::support::documents(&plain));
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let sandbox = Sandbox::with(&FILES);
    let [built, blamed] = ["", "--blame"].map(|flag| sandbox.sh(&format!("inlay build {flag} prod")).ok().stdout);
    for (name, text) in FILES {
        sandbox.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    assert_eq!(sandbox.sh("inlay build prod").ok().stdout, built);
    assert_eq!(sandbox.sh("inlay build --blame prod").ok().stdout, blamed);
}

#[test]
fn output_goes_to_a_file_or_into_a_folder() {
    let sandbox = Sandbox::with(&FILES);
    let built = sandbox.sh("inlay build prod").ok().stdout;
    assert_eq!(sandbox.sh("echo old > all.yaml; inlay build -o all.yaml prod").ok().stdout, "");
    assert_eq!(sandbox.read("all.yaml"), built);
    assert_eq!(sandbox.sh("inlay build -o /dev/stdout prod").ok().stdout, built);
    let listed = sandbox.sh("mkdir out; inlay build -o out prod; ls out").ok().stdout;
    assert!(listed.starts_with("apps_v1_deployment_web.yaml\nv1_configmap_settings-"), "{listed}");
    sandbox.sh("rm base/web.yaml; inlay build -o all.yaml prod").fails_with(&["[missing-file]"]);
    assert_eq!(sandbox.read("all.yaml"), built);
}

#[test]
fn names_that_would_share_a_file_are_refused() {
    let resources = "kind: A\nmetadata: {name: web}\n---\nkind: A\nmetadata: {name: Web}\n";
    let sandbox = Sandbox::with(&[("kustomization.yaml", "resources: [r.yaml]\n"), ("r.yaml", resources)]);
    sandbox.sh("mkdir out; inlay build -o out").fails_with(&["[unwritable-file]", "a_web.yaml"]);
    assert_eq!(sandbox.sh("ls out").ok().stdout, "");
}

#[test]
fn switches_take_a_value_and_may_be_repeated() {
    let sandbox = Sandbox::with(&FILES);
    let labelled = |flags: &str| sandbox.sh(&format!("inlay build {flags} prod")).ok().stdout.contains("managed-by");
    assert!(labelled("--enable-managedby-label=true --enable-helm --enable-helm"));
    assert!(!labelled("--enable-managedby-label --enable-managedby-label=false"));
}

#[test]
fn a_unicode_line_separator_is_refused_only_where_kustomize_would_drop_the_blanks_beside_it() {
    let build = |value: &str| {
        let resource = format!("kind: A\nmetadata: {{name: a}}\ntext: {value}\n");
        Sandbox::with(&[("kustomization.yaml", "resources: [a.yaml]\n"), ("a.yaml", &resource)]).sh("inlay build")
    };
    build("'a\u{2028}  z'").fails_with(&["a.yaml:3:", "U+2028"]);
    assert!(build("'a\u{2028}z'").ok().stdout.ends_with("text: 'a\u{2028}  z'\n"));
}
