//! The targets of Flux and Argo CD.

use super::{WEB, findings, report};
use crate::support::Sandbox;

fn flux(name: &str, more: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec:\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  path: ./apps/web\n{more}"
    )
}

#[test]
fn a_value_is_checked_as_each_cluster_substitutes_it() {
    let with = |variables: &str| flux("web", &format!("  postBuild: {{substitute: {variables}}}\n"));
    let sandbox = Sandbox::with(&[
        ("apps/web/web.yaml", &WEB.replace("replicas: 1", "replicas: ${COUNT}").replace("web:1", "web:v${TAG}")),
        ("clusters/east/web.yaml", &with("{COUNT: '2'}")),
        ("clusters/west/web.yaml", &with("{COUNT: two}")),
    ]);
    let [east, west] = ["east", "west"].map(|name| format!("clusters/{name}:flux-system/web"));
    let undefined = "undefined-variable apps/web/web.yaml:12";
    let expected = [format!("{undefined} {east} {west}"), format!("invalid-field clusters/west/web.yaml:7 {west}")];
    assert_eq!(findings(&sandbox, ""), expected);
    assert_eq!(findings(&sandbox, "clusters/east"), [format!("{undefined} {east}")]);
    assert_eq!(findings(&sandbox, "clusters/east --var TAG=1"), [""; 0]);
}

#[test]
fn an_undefined_variable_gives_one_error_and_a_number_gets_a_hint_that_works() {
    let with = |line: &str, variables: &str| {
        Sandbox::with(&[
            ("apps/web/web.yaml", &format!("{WEB}        {line}\n")),
            ("east/web.yaml", &flux("web", &format!("  postBuild: {{substitute: {variables}}}\n"))),
        ])
    };
    let undefined = with("resources: {limits: {memory: '${SIZE}Mi'}}", "{A: b}");
    assert_eq!(findings(&undefined, ""), ["undefined-variable apps/web/web.yaml:14 east:flux-system/web"]);

    let port = "env: [{name: PORT, value: '${PORT}'}]";
    let hint = report(&with(port, "{PORT: '80'}"), "")["diagnostics"][0]["hint"].to_string();
    assert!(hint.contains("put quotes within its value"), "{hint}");
    assert_eq!(findings(&with(port, "{PORT: '\"80\"'}"), ""), [""; 0]);
}

#[test]
fn a_path_that_the_repository_lacks_is_an_error() {
    let sandbox = Sandbox::with(&[("apps/wbe/web.yaml", WEB), ("east/web.yaml", &flux("web", ""))]);
    assert_eq!(findings(&sandbox, ""), ["missing-file east/web.yaml:6"]);
    sandbox.sh("inlay check").fails_with(&[]);
}

#[test]
fn an_encrypted_secret_needs_decryption() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {a: 'ENC[a]'}\nsops: {mac: 'ENC[b]'}\n";
    let sandbox = Sandbox::with(&[("apps/web/s.yaml", secret), ("east/web.yaml", &flux("web", ""))]);
    assert_eq!(findings(&sandbox, ""), ["build-failed apps/web/s.yaml:5 east:flux-system/web"]);
    sandbox.write("east/web.yaml", flux("web", "  decryption: {provider: sops}\n"));
    assert_eq!(findings(&sandbox, ""), [""; 0]);
}

#[test]
fn the_entries_of_a_spec_may_be_unused_and_a_listed_folder_may_lack_files() {
    let entries = "  images: [{name: shop/wbe, newTag: '2'}]\n  patches:\n  \
                   - {target: {kind: Job}, patch: '- {op: remove, path: /spec}'}\n";
    let sandbox = Sandbox::with(&[("apps/web/web.yaml", WEB), ("clusters/east/web.yaml", &flux("web", entries))]);
    let target = "clusters/east:flux-system/web";
    let expected = ["unused-image clusters/east/web.yaml:7", "unused-patch clusters/east/web.yaml:9"];
    assert_eq!(findings(&sandbox, ""), expected.map(|finding| format!("{finding} {target}")));

    sandbox.write("apps/web/more/kustomization.yaml", "resources:\n- a.yaml\n- b.yaml\n");
    let expected = [2, 3].map(|line| format!("missing-file apps/web/more/kustomization.yaml:{line} {target}"));
    assert_eq!(findings(&sandbox, ""), expected);
}

#[test]
fn a_variable_does_not_carry_a_secret_into_a_finding() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: keys, namespace: flux-system}\nstringData: {KEY: hunter2}\n";
    let sandbox = Sandbox::with(&[
        ("apps/web/web.yaml", &WEB.replace("replicas: 1", "${KEY}: 1").replace("{name: web}", "{name: 'a-${KEY}'}")),
        ("clusters/east/web.yaml", &flux("web", "  postBuild: {substituteFrom: [{kind: Secret, name: keys}]}\n")),
        ("clusters/east/keys.yaml", secret),
    ]);
    for form in ["text", "github", "json"] {
        let outcome = sandbox.sh(&format!("inlay check -o {form}")).fails_with(&[]);
        assert!(outcome.stdout.contains("unknown field") && !format!("{outcome:?}").contains("hunter"), "{outcome:?}");
    }
}

#[test]
fn an_application_beside_the_kustomization_that_it_deploys_is_no_unused_file() {
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web, namespace: argocd}\nspec:\n  \
                       source:\n    repoURL: https://example.test/shop.git\n    path: web\n    \
                       kustomize: {images: ['shop/wbe:2']}\n";
    let sandbox = Sandbox::with(&[
        ("web/kustomization.yaml", "resources: [web.yaml]\n"),
        ("web/web.yaml", WEB),
        ("web/application.yaml", application),
    ]);
    assert_eq!(findings(&sandbox, ""), ["unused-image web/application.yaml:8 web:argocd/web"]);
}
