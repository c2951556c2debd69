//! Argo CD's overrides, which decide what runs whatever the manifests say.

use super::{check, check_quiet, digests, set};
use crate::support::Sandbox;

fn application(source: &str) -> String {
    format!("kind: Application\nspec:\n  source: {source}\n")
}

#[test]
fn kustomize_images_are_set_in_each_spelling() {
    for (argument, old, new) in [
        ("shop/web:2", "shop/web:1", "shop/web:2"),
        ("shop/web:2", "shop/web@sha256:%A", "shop/web:2"),
        ("shop/web:2", "web=shop/web:1", "web=shop/web:2"),
        ("web:2", "web=shop/web", "web=shop/web:2"),
        ("shop/web:2", "shop/web=*:1", "shop/web=*:2"),
        ("shop/web:2", "shop/web=mirror/web:*", "shop/web=mirror/web:2"),
        ("shop/web=mirror/web", "shop/web:1", "shop/web=mirror/web:1"),
        ("shop/web=mirror/web", "web=shop/web:1", "web=mirror/web:1"),
    ] {
        let text = |item| application(&format!("{{kustomize: {{images: ['db:1', '{item}']}}}}"));
        check(&[(argument, &text(old), &text(new))]);
    }
    check_quiet(
        "shop/web",
        &[
            "kind: ApplicationSet\nspec: {template: {spec: {sources: [{kustomize: {images: ['shop/web:OLD']}}]}}}",
            "kustomize:\n  images:\n  - shop/web:OLD\n",
            "- {op: replace, path: /spec/source/kustomize/images/0, value: 'shop/web:OLD'}",
            "- {op: add, path: /spec/source/kustomize/images, value: ['shop/web:OLD']}",
        ],
    );
}

#[test]
fn renamed_containers_keep_the_version_of_an_override() {
    let text = |name: &str, items: &str| {
        format!("containers: [{{image: '{name}:1'}}]\n---\nkustomize:\n  images:\n  - {items}\n")
    };
    check(&[("a/web=b/web", &text("a/web", "a/web:5"), &text("b/web", "a/web=b/web:5\n  - b/web:5"))]);
}

#[test]
fn helm_parameters_are_read_as_the_values_that_they_set() {
    let parameters = |list: &str| application(&format!("{{helm: {{parameters: [{list}]}}}}"));
    let split =
        "{name: a.image.tag, value: OLD}, {name: b.image.tag, value: v1}, {name: a.image.repository, value: shop/web}";
    check_quiet("shop/web", &[&parameters(split), &parameters("{name: 'jobs[0].image', value: 'shop/web:OLD'}")]);
    let name = "{name: image.repository, value: shop/web}";
    let pinned =
        format!("{name}, {{name: image.digest, value: 'sha256:%A'}}, {{name: image.useDigest, value: 'true'}}");
    let tag = "{name: image.tag, value: v2}";
    let unpinned = pinned.replace("sha256:%A", "").replace("true", "false");
    check(&[
        ("shop/web:v2", &parameters(name), &parameters(&format!("{name}, {tag}"))),
        ("shop/web:v2", &parameters(&pinned), &parameters(&format!("{unpinned}, {tag}"))),
    ]);
}

#[test]
fn a_lone_tag_belongs_to_the_image_of_the_values_that_it_overrides() {
    let tag = "parameters: [{name: image.tag, value: OLD}, {name: db.image.tag, value: v1}]";
    check_quiet(
        "shop/web",
        &[
            &application(&format!("{{helm: {{valuesObject: {{image: {{repository: shop/web, tag: OLD}}}}, {tag}}}}}")),
            &application(&format!("{{helm: {{values: 'image: {{repository: shop/web, tag: OLD}}', {tag}}}}}")),
        ],
    );
    let files = [
        ("charts/web/values.yaml", "image: {repository: shop/web, tag: OLD}\n".into()),
        ("stages/live.yaml", "image: {tag: OLD}\n".into()),
        ("charts/web/unused.yaml", "image: {tag: v1}\n".into()),
        ("charts/web/.argocd-source-web.yaml", format!("helm: {{{tag}}}\n")),
        ("charts/db/values.yaml", "image: {repository: shop/db, tag: v1}\n".into()),
        (
            "apps/web.yaml",
            application(&format!("{{path: charts/web, helm: {{valueFiles: [../../stages/live.yaml], {tag}}}}}")),
        ),
        ("apps/db.yaml", application("{path: charts/db, helm: {parameters: [{name: image.tag, value: v1}]}}")),
        (
            "apps/fork.yaml",
            application(
                "{path: charts/web, helm: {valuesObject: {image: {repository: fork/web}}, \
                 parameters: [{name: image.tag, value: v1}]}}",
            ),
        ),
    ];
    let sandbox = Sandbox::new();
    for (name, text) in &files {
        sandbox.write(name, text.replace("OLD", "v1"));
    }
    assert!(sandbox.sh("inlay set-image shop/web:v2 .").ok().stderr.starts_with("changed 4 documents"));
    for (name, text) in &files {
        assert_eq!(sandbox.read(name), text.replace("OLD", "v2"), "{name}");
    }
}

#[test]
fn a_lone_tag_of_an_unknown_chart_is_refused_if_it_is_the_old_one() {
    let app = |parameters: &str| application(&format!("{{chart: web, helm: {{parameters: [{parameters}]}}}}"));
    let sandbox = Sandbox::with(&[
        ("values.yaml", "image: {repository: shop/web, tag: v1}\n"),
        ("other.yaml", &app("{name: image.tag, value: v7}")),
        ("app.yaml", &app("{name: image.tag, value: v1}")),
    ]);
    sandbox.sh("inlay set-image shop/web:v2 .").fails_with(&["app.yaml", "add the parameter `image.repository`"]);
    let named = app("{name: image.repository, value: shop/web}, {name: image.tag, value: v1}");
    sandbox.write("app.yaml", &named);
    sandbox.sh("inlay set-image shop/web:v2 .").ok();
    assert_eq!(sandbox.read("app.yaml"), named.replace("v1", "v2"));
}

#[test]
fn a_digest_is_written_once_among_the_layers() {
    let text = |tag: &str, digest: &str| {
        let values = format!("{{image: {{repository: shop/web, tag: {tag}, digest: '{digest}'}}}}");
        application(&format!("{{helm: {{valuesObject: {values}, parameters: [{{name: image.tag, value: {tag}}}]}}}}"))
    };
    assert_eq!(set("shop/web:v2@sha256:%B", &text("v1", "")).ok().stdout, digests(&text("v2", "sha256:%B")));
}

#[test]
fn promotion_takes_the_version_of_the_override() {
    let helm =
        "{helm: {valuesObject: {image: {repository: shop/db, tag: v0}}, parameters: [{name: image.tag, value: v3}]}}";
    let sandbox = Sandbox::with(&[
        ("staging/kustomization.yaml", "images: [{name: shop/web, newTag: v0}]\n"),
        ("staging/web.yaml", &application("{kustomize: {images: ['shop/web:v2']}}")),
        ("staging/db.yaml", &application(helm)),
        ("live/a.yaml", "- image: shop/web:v1\n- image: shop/db:v1\n"),
    ]);
    sandbox.sh("inlay set-image --strict --from staging live").ok();
    assert_eq!(sandbox.read("live/a.yaml"), "- image: shop/web:v2\n- image: shop/db:v3\n");
}
