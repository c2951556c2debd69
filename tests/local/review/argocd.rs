//! Argo CD Applications.

use super::targets::{build, list, map, names};
use crate::support::Sandbox;
use crate::support::external::yaml;

const URL: &str = "repoURL: 'https://git.example.test/shop.git'";
const WEB: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n\
    spec: {selector: {matchLabels: {app: web}}, template: {spec: {containers: [{image: web}]}}}\n";

fn application(name: &str, sources: &str) -> String {
    format!(
        "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}, namespace: argocd}}\n\
         spec: {{destination: {{namespace: live}}, {sources}}}\n"
    )
}

fn with_source(source: &str) -> String {
    application("shop", &format!("source: {{{URL}, {source}}}"))
}

fn shop(options: &str) -> Sandbox {
    Sandbox::with(&[
        ("argo/shop.yaml", &with_source(&format!("path: prod, kustomize: {{{options}}}"))),
        ("prod/kustomization.yaml", "namePrefix: old-\nresources: [web.yaml]\ncommonAnnotations: {owner: old}\n"),
        ("prod/web.yaml", WEB),
    ])
}

#[test]
fn the_options_edit_the_kustomization() {
    let options = "namePrefix: new-, images: ['web=shop/$ARGOCD_APP_NAME:${ARGOCD_APP_NAMESPACE}'], \
        replicas: [{name: web, count: '3'}], commonLabels: {team: a}, labelWithoutSelector: true, \
        commonAnnotations: {owner: $ARGOCD_APP_NAME}, forceCommonAnnotations: true, \
        components: [../absent], ignoreMissingComponents: true, \
        patches: [{target: {name: web}, patch: '- {op: add, path: /spec/paused, value: true}'}]";
    let expected = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: new-web, namespace: live, labels: {team: a}, \
        annotations: {owner: $ARGOCD_APP_NAME, argocd.argoproj.io/tracking-id: 'shop:apps/Deployment:live/new-web'}}, \
        spec: {paused: true, replicas: 3, selector: {matchLabels: {app: web}}, \
        template: {metadata: {annotations: {owner: $ARGOCD_APP_NAME}}, spec: {containers: [{image: 'shop/shop:live'}]}}}}";
    let sandbox = shop(options);
    assert_eq!(list(&sandbox), ["argo:argocd/shop"]);
    assert_eq!(build(&sandbox, ":shop"), [yaml(expected)]);
    shop("commonAnnotations: {owner: new}")
        .sh("inlay build :shop")
        .fails_with(&["forceCommonAnnotations", "argo/shop.yaml:5"]);
}

#[test]
fn the_files_at_the_path_override_the_source() {
    let sandbox = shop("namePrefix: a-, nameSuffix: -a, namespace: a");
    sandbox.write("prod/.argocd-source.yaml", "path: other\nkustomize: {namePrefix: b-, nameSuffix: -b}\n");
    sandbox.write("prod/.argocd-source-shop.yaml", "kustomize: {nameSuffix: null}\n");
    let built = build(&sandbox, ":shop");
    assert_eq!((names(&built), &built[0]["metadata"]["namespace"]), (vec!["b-web"], &"a".into()));
}

#[test]
fn a_directory_gives_the_manifests_that_its_globs_choose() {
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: role, namespace: x}\n";
    let sandbox = Sandbox::with(&[
        ("argo/shop.yaml", &with_source("path: all")),
        ("all/a.json", r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "json"}}"#),
        ("all/b.yaml", role),
        ("all/hook.yaml", "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: hook-}\n"),
        ("all/skipped.yaml", &format!("# +argocd:skip-file-rendering\n{}", map("skipped", ""))),
        ("all/sub/deep/c.yml", &map("deep", "")),
        ("all/sub/old.yaml", &map("old", "")),
        ("all/values.yaml", "replicas: 2\n"),
    ]);
    let built = build(&sandbox, ":shop");
    let namespaces: Vec<_> = built.iter().map(|resource| resource["metadata"]["namespace"].as_str()).collect();
    assert_eq!(namespaces, [Some("live"), None, Some("live")]);
    let options = "path: all, directory: {recurse: true, include: '{*.yml,sub/*}', exclude: '*old*'}";
    sandbox.write("argo/shop.yaml", with_source(options));
    assert_eq!(names(&build(&sandbox, ":shop")), ["deep"]);
    sandbox.write("all/sub/main.jsonnet", "{}");
    sandbox.sh("inlay build :shop").fails_with(&["Jsonnet", "[target-skipped]"]);
}

#[test]
fn of_several_sources_the_last_wins_and_a_chart_is_left_out() {
    let sources =
        format!("sources: [{{{URL}, path: a}}, {{{URL}, path: b}}, {{{URL}, ref: values}}, {{chart: redis}}]");
    let chart = application("chart", &format!("source: {{{URL}, path: chart}}"));
    let sandbox = Sandbox::with(&[
        ("argo/all.yaml", &(application("shop", &sources) + &chart)),
        ("a/map.yaml", &map("web", "from: a")),
        ("b/map.yaml", &map("web", "from: b")),
        ("chart/Chart.yaml", "name: chart\n"),
    ]);
    assert_eq!(list(&sandbox), ["argo:argocd/shop"]);
    let outcome = sandbox.sh("inlay build :shop").ok();
    assert!(outcome.stdout.contains("from: b") && !outcome.stdout.contains("from: a"), "{}", outcome.stdout);
    assert!(
        outcome.stderr.contains("[duplicate-resource]") && outcome.stderr.contains("is left out"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn an_app_of_apps_gives_its_children_as_it_has_patched_them() {
    let sandbox = shop("");
    let patch = "- {op: add, path: /spec/source/kustomize/namePrefix, value: patched-}";
    sandbox.write(
        "argo/kustomization.yaml",
        format!("resources: [shop.yaml]\npatches: [{{target: {{name: shop}}, patch: '{patch}'}}]"),
    );
    sandbox.write("bootstrap/root.yaml", application("root", &format!("source: {{{URL}, path: argo}}")));
    assert_eq!(list(&sandbox), ["bootstrap:argocd/root", "bootstrap:argocd/shop"]);
    assert_eq!(names(&build(&sandbox, ":shop")), ["patched-web"]);
}

#[test]
fn argocd_cm_sets_the_load_restrictor_and_the_tracking_but_runs_no_program() {
    let sandbox = shop("");
    sandbox.write("web.yaml", WEB);
    sandbox.write("prod/kustomization.yaml", "resources: [../web.yaml]\n");
    sandbox.sh("inlay build :shop").fails_with(&["[path-outside-root]"]);
    let settings =
        "kustomize.buildOptions: --load-restrictor LoadRestrictionsNone, application.resourceTrackingMethod: label";
    sandbox.write("install/cm.yaml", map("argocd-cm", settings));
    let expected = yaml("{name: web, namespace: live, labels: {app.kubernetes.io/instance: shop}}");
    assert_eq!(build(&sandbox, ":shop")[0]["metadata"], expected);

    sandbox.write("prod/kustomization.yaml", "helmCharts: [{name: redis}]\n");
    sandbox.sh("inlay build :shop").fails_with(&["not set to render"]);
    sandbox.write("install/cm.yaml", map("argocd-cm", "kustomize.buildOptions: --enable-helm"));
    sandbox.sh("inlay build :shop").fails_with(&["[needs-flag]"]);
}

#[test]
fn a_remote_of_the_work_tree_tells_which_url_is_this_repository() {
    let sandbox = shop("");
    sandbox.write(
        "argo/other.yaml",
        application("other", "source: {repoURL: 'https://git.example.test/other', path: prod}"),
    );
    assert_eq!(list(&sandbox).len(), 2);
    sandbox.write(".git/HEAD", "ref: refs/heads/main\n");
    sandbox.write(".git/config", "[remote \"origin\"]\n\turl = git@git.example.test:fork/shop.git\n");
    assert_eq!(list(&sandbox), ["argo:argocd/shop"]);
}

#[test]
fn additions_build_only_if_inlay_is_the_version_of_kustomize() {
    let sandbox = shop("");
    sandbox.write("prod/kustomization.yaml", "resources: [../base]\n");
    sandbox.write("plain/kustomization.yaml", "resources: [../base]\n");
    sandbox.write("base/web.yaml", WEB);
    let patch = "patches: [{target: {name: web}, patch: [{op: add, path: /spec/paused, value: true}]}]";
    sandbox.write("base/kustomization.yaml", format!("resources: [web.yaml]\n{patch}\n"));
    let outcome = sandbox.sh("inlay get spec.paused --in plain --in :shop");
    outcome.fails_with(&["Argo CD runs kustomize", "base/kustomization.yaml:2"]);
    sandbox.write("argo/shop.yaml", with_source("path: prod, kustomize: {version: inlay}"));
    assert_eq!(build(&sandbox, ":shop")[0]["spec"]["paused"], true);
}

#[test]
fn a_version_of_kustomize_has_its_own_build_options() {
    let sandbox = shop("version: v5");
    sandbox.write("web.yaml", WEB);
    sandbox.write("prod/kustomization.yaml", "resources: [../web.yaml]\n");
    let lifted = |key: &str| map("argocd-cm", &format!("{key}: --load-restrictor LoadRestrictionsNone"));
    sandbox.write("install/cm.yaml", lifted("kustomize.buildOptions"));
    sandbox.sh("inlay build :shop").fails_with(&["[path-outside-root]"]);
    sandbox.write("install/cm.yaml", lifted("kustomize.buildOptions.v5"));
    assert_eq!(names(&build(&sandbox, ":shop")), ["web"]);
}

#[test]
fn empty_options_do_not_decide_the_type() {
    let sandbox = shop("");
    sandbox.write("argo/shop.yaml", with_source("path: prod, directory: {recurse: false, jsonnet: {}}"));
    assert_eq!(names(&build(&sandbox, ":shop")), ["old-web"]);
    sandbox.write("argo/shop.yaml", with_source("path: prod, directory: {recurse: true}"));
    assert_eq!(names(&build(&sandbox, ":shop")), ["web"]);
}

#[test]
fn a_path_must_be_relative_and_stay_in_the_repository() {
    let sandbox = shop("");
    for path in ["/prod", "../prod"] {
        sandbox.write("argo/shop.yaml", with_source(&format!("path: {path}")));
        sandbox.sh("inlay build :shop").fails_with(&["argo/shop.yaml:5", "[path-outside-root]"]);
    }
}

#[test]
fn a_patch_file_of_the_application_is_one_of_its_inputs() {
    let sandbox = shop("patches: [{path: patch.yaml}]");
    sandbox.write(
        "prod/patch.yaml",
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {paused: true}\n",
    );
    assert_eq!(build(&sandbox, ":shop")[0]["spec"]["paused"], true);
    let report = sandbox.sh("inlay check 2>&1").stdout;
    assert!(!report.contains("[unused-file]"), "{report}");
}
