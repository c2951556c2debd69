//! Edits without `--in`, among kustomizations.

use crate::support::Sandbox;

const WEB: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: app
        image: shop/web:1
        args: [--quiet]
";
const HEADER: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n";

/// Returns a base, and an overlay `prod` whose kustomization goes on with `rest` from its second line.
fn shop(rest: &str) -> Sandbox {
    Sandbox::with(&[
        ("base/web.yaml", WEB),
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("prod/kustomization.yaml", &format!("resources: [../base]\n{rest}")),
    ])
}

fn add_app(sandbox: &Sandbox, name: &str, rest: &str) {
    sandbox.write(format!("{name}/web.yaml"), WEB.replace("name: web", &format!("name: {name}")));
    sandbox.write(format!("{name}/kustomization.yaml"), format!("resources: [web.yaml]\n{rest}"));
}

#[test]
fn the_namespace_is_the_one_that_is_deployed() {
    let sandbox = shop("namespace: shop\n");
    add_app(&sandbox, "bare", "");
    add_app(&sandbox, "chart", "namespace: lab\nhelmCharts: [{name: a}]\n");
    add_app(&sandbox, "flux", "");
    sandbox.write(
        "cluster/flux.yaml",
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a, namespace: flux-system}\n\
         spec: {path: ./flux, targetNamespace: live, sourceRef: {kind: GitRepository, name: flux-system}}\n",
    );
    for (arguments, names) in [
        ("-n shop .", "web\n"),
        ("-n shop base/web.yaml", "web\n"),
        ("-n default .", "bare\n"),
        ("-n default bare flux", "bare\n"),
        ("-n lab .", "chart\n"),
        ("-n live flux", "flux\n"),
        ("-n 'shop|lab' .", "web\nchart\n"),
    ] {
        assert_eq!(sandbox.sh(&format!("inlay get metadata.name {arguments}")).ok().stdout, names, "{arguments}");
    }
    sandbox.write("flux/kustomization.yaml", "resources: [web.yaml]\nconfigMapGenerator: [{name: a}]\n");
    sandbox.sh("inlay set spec.replicas 0 -n default flux").fails_with(&["other-namespace", "deployed to \"live\""]);
    sandbox.sh("inlay unset spec.replicas -n shoq .").fails_with(&["did you mean \"shop\"?"]);
}

#[test]
fn several_namespaces_are_an_error_only_for_a_document_that_is_used() {
    let sandbox = shop("namespace: shop\n");
    sandbox.write("test/kustomization.yaml", "resources: [../base]\nnamespace: lab\n");
    sandbox.write("keys.yaml", "kind: ConfigMap\nmetadata: {name: keys, namespace: lab}\ndata: {a: b}\n");
    for command in ["get spec.replicas", "set spec.replicas 0", "unset spec.replicas", "set-image shop/web:2"] {
        sandbox.sh(&format!("inlay {command} -n lab .")).fails_with(&[
            "ambiguous-namespace",
            "--in",
            "\"shop\" (by prod)",
        ]);
    }
    assert_eq!(sandbox.read("base/web.yaml"), WEB);
    sandbox.sh("inlay set data.a c -n lab --strict . && inlay set spec.replicas 2 -n 'lab|shop' --strict .").ok();
    assert_eq!(sandbox.read("base/web.yaml"), WEB.replace("replicas: 1", "replicas: 2"));
}

#[test]
fn a_namespace_that_a_plugin_may_set_is_unknown() {
    let sandbox = shop("transformers: [plugin.yaml]\n");
    sandbox.write("prod/plugin.yaml", "apiVersion: a.io/v1\nkind: Mover\nmetadata: {name: a}\n");
    sandbox.sh("inlay set spec.replicas 0 -n default .").fails_with(&["in prod is not known", "--in"]);
}

#[test]
fn a_folder_that_is_switched_off_or_generated_is_not_in_default() {
    let sandbox = Sandbox::with(&[("apps/kustomization.yaml", "resources: []\n")]);
    let source = "spec: {source: {path: apps}, destination: {namespace: live}}";
    sandbox.write(
        "app.yaml",
        format!("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: a}}\n{source}\n"),
    );
    for folder in ["apps/off", "teams/a"] {
        sandbox.write(format!("{folder}/web.yaml"), WEB);
        sandbox.write(format!("{folder}/kustomization.yaml"), "resources: [web.yaml]\n");
    }
    sandbox.sh("inlay get spec.replicas -n default apps/off").fails_with(&["selects no resource"]);
    let set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: a}\nspec:\n  \
               generators: [{git: {directories: [{path: teams/*}]}}]\n  \
               template: {spec: {source: {path: '{{path}}'}, destination: {namespace: NAMESPACE}}}\n";
    sandbox.write("set.yaml", set.replace("NAMESPACE", "'{{path.basename}}'"));
    sandbox.sh("inlay set spec.replicas 0 -n default .").fails_with(&["in teams/a is not known"]);
    sandbox.write("set.yaml", set.replace("NAMESPACE", "teams"));
    assert_eq!(sandbox.sh("inlay get spec.replicas -n teams .").ok().stdout, "1\n");
}

#[test]
fn patches_and_entries_are_in_the_namespace_that_they_reach() {
    let sandbox = Sandbox::with(&[("kustomization.yaml", "resources: [shop, misc]\n")]);
    let entry = |tag| format!("images: [{{name: shop/web, newTag: {tag}}}]\n");
    add_app(&sandbox, "shop", &format!("namespace: shop\n{}", entry("v1")));
    add_app(&sandbox, "misc", &entry("v1"));
    sandbox.sh("inlay set-image shop/web:v2 -n default .").ok();
    assert!(sandbox.read("misc/kustomization.yaml").ends_with(&entry("v2")));
    assert!(sandbox.read("shop/kustomization.yaml").ends_with(&entry("v1")));
}

#[test]
fn an_override_is_told_with_its_line() {
    let containers = "spec.template.spec.containers";
    let json = |operation: &str| format!("patches:\n- target: {{kind: Deployment}}\n  patch: |\n    - {operation}\n");
    let merge = "patches: [{path: patch.yaml}]\n";
    for (rest, field, line) in [
        ("replicas:\n- name: web\n  count: 5\n".into(), "spec.replicas".into(), "kustomization.yaml:4"),
        ("images: [{name: shop/web, newTag: v2}]\n".into(), format!("{containers}[0].image"), "kustomization.yaml:2"),
        (json("{op: remove, path: /spec/replicas}"), "spec.replicas".into(), "kustomization.yaml:5"),
        (merge.into(), format!("{containers}[0].image"), "patch.yaml:9"),
        (merge.into(), format!("{containers}[name=app].args[0]"), "patch.yaml:9"),
        (format!("{merge}helmCharts: [{{name: a}}]\n"), format!("{containers}[0].image"), "patch.yaml:9"),
    ] {
        let sandbox = shop(&rest);
        let items = "      - {name: first, image: a}\n      - {name: app, image: b, args: [c]}\n";
        sandbox.write("prod/patch.yaml", format!("{HEADER}spec:\n  template:\n    spec:\n      containers:\n{items}"));
        for (command, severity) in [("get", "note"), ("set", "warning"), ("unset", "warning")] {
            if command == "unset" && field.ends_with("image") {
                continue;
            }
            let value = if command == "set" { "7" } else { "" };
            let printed = sandbox.sh(&format!("inlay {command} '{field}' {value} --file base .")).ok().stderr;
            assert!(printed.starts_with(&format!("{severity}: prod/{line} overrides")), "{command} {field}: {printed}");
        }
    }
}

#[test]
fn a_new_field_and_a_patch_can_be_overridden_too() {
    let sandbox = shop("patches: [{path: patch.yaml}]\nreplicas: [{name: web, count: 5}]\n");
    sandbox.write("prod/patch.yaml", format!("{HEADER}spec: {{replicas: 2, paused: true}}\n"));
    sandbox.sh("inlay set spec.paused false --create --kind Deployment --strict .").fails_with(&["prod/patch.yaml:4"]);
    sandbox
        .sh("inlay set spec.replicas 3 --file prod/patch.yaml --strict .")
        .fails_with(&["prod/kustomization.yaml:3"]);
    sandbox.sh("inlay set spec.paused false --file prod/patch.yaml --strict .").ok();
    assert_eq!(sandbox.read("base/web.yaml"), WEB);
}

#[test]
fn nothing_is_said_of_a_field_that_is_deployed_as_it_is_written() {
    let sandbox = shop("namespace: shop\npatches: [{path: patch.yaml}]\n");
    let spec =
        "spec: {replicas: 2, template: {spec: {containers: [{name: first, image: a}, {name: app, tty: true}]}}}\n";
    sandbox.write("prod/patch.yaml", format!("{HEADER}{spec}"));
    for field in
        ["kind", "metadata.name", "spec.template.spec.containers[0].name", "spec.template.spec.containers[0].image"]
    {
        assert_eq!(sandbox.sh(&format!("inlay get '{field}' .")).ok().stderr, "", "{field}");
    }
    // The patch is not among the files.
    sandbox.sh("inlay set spec.replicas 3 --strict base").ok();
}

#[test]
fn an_entry_that_reaches_nothing_says_where_the_image_stands() {
    let sandbox = shop("");
    let release =
        "kind: HelmRelease\nmetadata: {name: a}\nspec:\n  values:\n    image: {repository: shop/jobs, tag: v1}\n";
    sandbox.write("base/release.yaml", release);
    sandbox.write(
        "base/kustomization.yaml",
        "resources: [web.yaml, release.yaml]\nimages: [{name: shop/web, newName: mirror/web}]\n",
    );
    for (image, says) in [
        ("shop/jobs:v2", ["base/release.yaml:5", "--in prod"]),
        ("shop/web:2", ["base/kustomization.yaml:2", "mirror/web"]),
        ("mirror/wbe:2", ["no such image", "did you mean \"mirror/web\"?"]),
    ] {
        sandbox.sh(&format!("inlay set-image {image} prod/kustomization.yaml")).fails_with(&says);
    }
    sandbox.write("next.yaml", "- image: mirror/web:2\n- image: shop/jobs:v2\n");
    let printed = sandbox.sh("inlay set-image --from next.yaml prod/kustomization.yaml").ok().stderr;
    assert!(printed.contains("also has \"shop/jobs\""), "{printed}");
    assert_eq!(
        sandbox.read("prod/kustomization.yaml"),
        "resources: [../base]\nimages:\n- name: mirror/web\n  newTag: \"2\"\n"
    );
}

#[test]
fn a_components_entry_is_tried_in_the_overlays_that_include_it() {
    let sandbox = shop("components: [../pin]\n");
    sandbox.write("pin/kustomization.yaml", "kind: Component\nimages: []\n");
    sandbox.sh("inlay set-image tools/db:2 pin/kustomization.yaml").fails_with(&["would reach no container"]);
    let printed = sandbox.sh("inlay set-image shop/web:2 pin/kustomization.yaml").ok().stderr;
    assert!(printed.starts_with("changed 1 document"), "{printed}");
}

#[test]
fn an_entry_that_cannot_be_tried_is_written_with_a_note() {
    let sandbox = shop("helmCharts: [{name: a}]\n");
    let printed = sandbox.sh("inlay set-image tools/db:v2 --strict prod/kustomization.yaml").ok().stderr;
    assert!(printed.starts_with("note: the new entry may reach no container"), "{printed}");
    assert!(sandbox.read("prod/kustomization.yaml").ends_with("images:\n- name: tools/db\n  newTag: v2\n"));
}

#[test]
fn a_transformer_overrides_also_where_its_overlay_cannot_be_built() {
    let sandbox = shop("helmCharts: [{name: a}]\nimages: [{name: shop/web, newTag: v9}]\nlabels: [{pairs: {a: b}}]\n");
    for (field, line) in [("'spec.template.spec.containers[0].image'", 3), ("metadata.labels.a", 4)] {
        let expected = format!("prod/kustomization.yaml:{line} overrides");
        sandbox.sh(&format!("inlay set {field} x --create --strict .")).fails_with(&[&expected]);
    }
    sandbox.sh("inlay set metadata.labels.other x --create --strict .").ok();
}

#[test]
fn a_folder_that_cannot_be_built_does_not_stop_get_in_another() {
    let outcome = shop("helmCharts: [{name: a}]\n").sh("inlay get spec.replicas base prod").ok();
    assert_eq!(outcome.stdout, "1\n");
    assert!(outcome.stderr.starts_with("warning: the folders are read only as they are"), "{}", outcome.stderr);
}

#[test]
fn no_entry_is_added_for_a_name_that_the_same_command_replaces() {
    let sandbox = shop("");
    sandbox.sh("inlay set-image shop/web=new/web:2 --strict base prod/kustomization.yaml").ok();
    assert!(sandbox.read("base/web.yaml").contains("image: new/web:2"));
    assert_eq!(sandbox.read("prod/kustomization.yaml"), "resources: [../base]\n");
}

#[test]
fn setting_only_an_entry_that_reaches_nothing_is_a_warning() {
    let sandbox = shop("images:\n- {name: shop/web, newName: mirror/web}\n- {name: shop/old, newTag: v1}\n");
    for path in ["prod", "prod/kustomization.yaml"] {
        let says = ["this entry reaches no container", "prod/kustomization.yaml:4"];
        sandbox.sh(&format!("inlay set-image shop/old:v2 --strict {path}")).fails_with(&says);
        sandbox.sh(&format!("inlay set-image shop/web:v2 --strict {path}")).ok();
        sandbox.sh(&format!("inlay set-image mirror/web:v3 --strict {path}")).ok();
    }
}

#[test]
fn a_folder_among_the_paths_may_lack_the_field() {
    let sandbox = shop("");
    sandbox.write("other/kustomization.yaml", "configMapGenerator: [{name: a}]\n");
    let outcome = sandbox.sh("inlay get spec.replicas prod other").ok();
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("1\n", ""));
}
