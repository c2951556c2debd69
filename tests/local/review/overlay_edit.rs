//! Edits with `--in` where Flux or Argo CD deploys the files too.

use super::targets::{build, flux, map};
use crate::support::{Sandbox, read};

const COMPONENT: &str = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [web.yaml]\n";

fn level(sandbox: &Sandbox, target: &str) -> String {
    let resources = build(sandbox, target);
    let web = resources.iter().find(|resource| resource["metadata"]["name"] == "web").unwrap();
    web["data"]["level"].as_str().unwrap().into()
}

#[test]
fn a_component_that_only_a_flux_object_shares_keeps_its_lines() {
    let sandbox = Sandbox::with(&[
        ("cluster/test.yaml", &flux("test", "path: ./test, components: [../logging]")),
        ("logging/kustomization.yaml", COMPONENT),
        ("logging/web.yaml", &map("web", "level: info")),
        ("prod/kustomization.yaml", "components: [../logging]\n"),
        ("test/other.yaml", &map("other", "")),
    ]);
    sandbox.sh("inlay set data.level debug --name web --in prod").ok();
    assert_eq!([level(&sandbox, "prod"), level(&sandbox, ":test")], ["debug", "info"]);
}

#[test]
fn a_folder_that_a_controller_deploys_as_it_is_keeps_its_lines() {
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: test, namespace: argocd}\n\
        spec: {source: {repoURL: 'https://example.com/shop.git', path: prod/plain}, destination: {}}\n";
    for object in [&flux("test", "path: ./prod/plain"), application] {
        let sandbox = Sandbox::with(&[
            ("cluster/test.yaml", object),
            ("prod/kustomization.yaml", "resources: [plain/web.yaml]\n"),
            ("prod/plain/web.yaml", &map("web", "level: info")),
        ]);
        sandbox.sh("inlay set data.level debug --in prod").ok();
        assert_eq!([level(&sandbox, "prod"), level(&sandbox, ":test")], ["debug", "info"]);
    }
}

#[test]
fn the_summary_says_which_objects_deploy_the_edit() {
    let patch = "patches: [{target: {name: web}, patch: '- {op: replace, path: /data/level, value: warn}'}]";
    let objects = flux("east", "path: ./prod") + &flux("west", &format!("path: ./prod, {patch}"));
    let sandbox = Sandbox::with(&[
        ("cluster/apps.yaml", &objects),
        ("prod/kustomization.yaml", "resources: [web.yaml]\n"),
        ("prod/web.yaml", &map("web", "level: info")),
    ]);
    let summary = sandbox.sh("inlay set data.level debug --in prod").ok().stderr;
    assert_eq!(
        summary,
        "changed 1 document in 1 file: prod/web.yaml; cluster:flux-system/east follows; cluster:flux-system/west overrides it\n"
    );
}

#[test]
fn an_edit_that_breaks_the_build_under_flux_is_refused() {
    let web = map("web", "level: info");
    let sandbox = Sandbox::with(&[
        ("cluster/apps.yaml", &flux("apps", "path: ./prod, postBuild: {substitute: {LEVEL: warn}}")),
        ("prod/kustomization.yaml", "resources: [web.yaml]\n"),
        ("prod/web.yaml", &web),
    ]);
    let outcome = sandbox.sh("inlay set data.level '${LEVL}' --in prod");
    outcome.fails_with(&["cluster:flux-system/apps would no longer build", "LEVL"]);
    assert_eq!(read(sandbox.path().join("prod/web.yaml")), web);
}

#[test]
fn an_object_that_cannot_be_read_is_named() {
    let sandbox = Sandbox::with(&[
        ("cluster/apps.yaml", &flux("apps", "path: ./prod").replace('\n', "\r")),
        ("prod/kustomization.yaml", "resources: [web.yaml]\n"),
        ("prod/web.yaml", &map("web", "level: info")),
    ]);
    let stderr = sandbox.sh("inlay set data.level debug --in prod").ok().stderr;
    assert!(stderr.contains("not checked against what this file deploys: cannot read cluster/apps.yaml"), "{stderr}");
}
