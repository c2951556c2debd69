//! Argo CD's overrides, which decide what runs whatever the manifests say.

use super::{check, check_quiet, digests, set};
use crate::diagnostic::Code;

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
fn a_digest_is_written_once_among_the_layers() {
    let text = |tag: &str, digest: &str| {
        let values = format!("{{image: {{repository: shop/web, tag: {tag}, digest: '{digest}'}}}}");
        application(&format!("{{helm: {{valuesObject: {values}, parameters: [{{name: image.tag, value: {tag}}}]}}}}"))
    };
    assert_eq!(set("shop/web:v2@sha256:%B", &text("v1", "")).ok().text, digests(&text("v2", "sha256:%B")));
}

/// Returns an Application whose `valuesObject` has `shop/web:v1`, under these parameters of `image`.
fn overridden(parameters: &[(&str, &str)]) -> String {
    let list = parameters.iter().map(|(key, value)| format!("{{name: image.{key}, value: '{value}'}}"));
    let list = list.collect::<Vec<_>>().join(", ");
    let values = "{image: {repository: shop/web, tag: v1, digest: ''}}";
    application(&format!("{{helm: {{valuesObject: {values}, parameters: [{list}]}}}}"))
}

#[test]
fn a_mirror_in_a_parameter_gets_the_version_and_keeps_its_name() {
    for mirror in [("repository", "mirror.test/shop/web"), ("repository", "mirror.test/web"), ("registry", "m.test")] {
        for text in [overridden(&[mirror]), overridden(&[mirror, ("tag", "v1")])] {
            check_quiet("shop/web", &[&text.replace("v1", "OLD")]);
        }
    }
    let text = overridden(&[("repository", "mirror.test/shop/web"), ("tag", "v1")]);
    let both = set("shop/web:v2,mirror.test/shop/web:v3", &text).quiet();
    assert_eq!(both.text, text.replace("tag: v1", "tag: v2").replace("'v1'", "'v3'"));
    set("shop/web=shop/api:v7", &text).fails_with(Code::ImageOverride, &["first change or remove this override"]);
    set("shop/web=shop/api:v7", &text.replace("test/shop/web", "test/shop/api")).quiet();
}

#[test]
fn another_image_in_a_parameter_does_not_inherit_the_version() {
    for name in ["tools/stub", "fork/web"] {
        let text = overridden(&[("repository", name)]);
        let says = [&format!("would go to {name:?}"), "a `tag` of its own"];
        set("shop/web:v2", &text).fails_with(Code::ImageOverride, &says);
        let with_tag = overridden(&[("repository", name), ("tag", "v9")]);
        let bumped = with_tag.replace("v1", "v2");
        check(&[("shop/web:v2", &with_tag, &bumped), ("shop/web:v1", &text, &text)]);
        assert!(set(&format!("shop/web:v2,{name}:v9"), &text).quiet().text.contains("image.tag, value: v9"));

        set("shop/web:v2@sha256:%B", &with_tag).fails_with(Code::ImageOverride, &["a `digest` of its own"]);
        let with_digest = overridden(&[("repository", name), ("tag", "v9"), ("digest", "")]);
        assert!(set("shop/web:v2@sha256:%B", &with_digest).quiet().text.contains("image.digest, value: ''"));
    }
}

#[test]
fn a_layer_that_repeats_only_the_repository_is_still_the_same_image() {
    let values = "{image: {registry: a.test, repository: web, tag: OLD}}";
    let parameters = "[{name: image.repository, value: web}, {name: image.tag, value: OLD}]";
    check_quiet(
        "a.test/web",
        &[&application(&format!("{{helm: {{valuesObject: {values}, parameters: {parameters}}}}}"))],
    );
}
