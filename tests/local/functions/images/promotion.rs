//! `inlay set-image --from`.

use super::{POD, application, artifact, check, digests, set};
use crate::support::{Sandbox, call};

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

#[test]
fn the_same_tag_keeps_its_digest() {
    for text in [
        "image: web:v1@sha256:%A",
        "{repository: web, tag: 'v1@sha256:%A', digest: ''}",
        "{repository: web, tag: v1, digest: 'sha256:%A', useDigest: true}",
        "{repository: web, tag: v1, digest: 'sha256:%A', useDigest: false}",
        "{repository: web, tag: v1, sha: %A}",
        "images: [{name: web, newTag: v1, digest: 'sha256:%A'}]",
    ] {
        let outcome = set("web:v1", text).ok();
        assert_eq!((outcome.stdout, &*outcome.stderr), (digests(text), "nothing changed\n"));
    }
    let pinned = "image: web:v1@sha256:%A";
    check(&[
        ("web=mirror/web:v1", pinned, "image: mirror/web:v1@sha256:%A"),
        ("web=other:v1", pinned, "image: other:v1"),
        ("web@sha256:%A=web:v1", pinned, "image: web:v1"),
    ]);
    let sandbox = Sandbox::with(&[("from.yaml", "image: web:v1"), ("to.yaml", &digests(pinned))]);
    sandbox.sh("inlay set-image --check --from from.yaml to.yaml").ok();
    let pod = digests("kind: Pod\nspec: {containers: [{image: 'web:v1@sha256:%A'}]}");
    let answer = call("set-image", &pod, "{kind: ImageTagTransformer, imageTag: {name: web, newTag: v1}}").ok();
    assert!(answer.stdout.contains(&digests("web:v1@sha256:%A")));
}

#[test]
fn an_artifacts_version_is_promoted_and_gets_no_entry() {
    let sandbox = Sandbox::with(&[
        ("staging/a.yaml", &artifact("  ref: {tag: v2}\n")),
        ("staging/b.yaml", &artifact("  ref: {tag: v0, semver: 1.x}\n")),
        ("live/a.yaml", &artifact("  ref: {tag: v1}\n")),
        ("live/kustomization.yaml", "resources: [a.yaml]\n"),
    ]);
    sandbox.sh("inlay set-image --strict --from staging live/*").ok();
    sandbox.sh("inlay set-image --check r.test/web:v2 live/*").ok();
    assert_eq!(sandbox.read("live/a.yaml"), artifact("  ref: {tag: v2}\n"));
    assert_eq!(sandbox.read("live/kustomization.yaml"), "resources: [a.yaml]\n");
}

#[test]
fn a_version_that_it_overrides_is_not_promoted() {
    let sandbox = Sandbox::with(&[
        ("from/kustomization.yaml", "images: [{name: web, newTag: '${TAG}'}]\n"),
        ("from/a.yaml", "- image: web:v0\n- image: db:v2\n"),
        ("to/a.yaml", "- image: web:v1\n- image: db:v1\n"),
    ]);
    sandbox.sh("inlay set-image --from from to").ok();
    assert_eq!(sandbox.read("to/a.yaml"), "- image: web:v1\n- image: db:v2\n");
}

#[test]
fn a_version_of_a_stub() {
    let sandbox = Sandbox::with(&[
        ("from/kustomization.yaml", "images: [{name: shop/web, newName: tools/stub, newTag: v9}]\n"),
        ("to/pod.yaml", POD),
    ]);
    sandbox.sh("inlay set-image --from from to").fails_with(&["version of \"tools/stub\"", "shop/web=tools/stub:v9"]);
    sandbox.sh("inlay set-image shop/web=tools/stub:v9 to").ok();
    assert_eq!(sandbox.read("to/pod.yaml"), POD.replace("shop/web:v1", "tools/stub:v9"));
}

#[test]
fn no_version_is_taken_from_the_files_of_a_secret_generator() {
    let sandbox = Sandbox::with(&[
        ("from/kustomization.yaml", "secretGenerator: [{name: v, files: [values.yaml]}]\n"),
        ("from/values.yaml", "image: web:hunter2\n"),
        ("to/values.yaml", "- image: web:v1\n- image: db:v1\n"),
    ]);
    sandbox.sh("inlay set-image --from from to").fails_with(&["no version is taken from a Secret", "from/values.yaml"]);
    sandbox.write("from/db.yaml", "image: db:v2\n");
    let stderr = sandbox.sh("inlay set-image --strict --explain --from from to").ok().stderr;
    assert!(stderr.starts_with("note: no version is taken from a Secret") && !stderr.contains("hunter2"), "{stderr}");
    assert_eq!(sandbox.read("to/values.yaml"), "- image: web:v1\n- image: db:v2\n");
}

#[test]
fn promotion_takes_versions_and_leaves_names() {
    let live = "images:\n- {name: web, newName: live/web, newTag: v1}\n- {name: own, newTag: v1}\n";
    let sandbox = Sandbox::with(&[
        ("staging/kustomization.yaml", "images:\n- {name: web, newName: staging/web, newTag: v2}\n"),
        ("staging/a.yaml", "- image: web:v0\n- image: db:v2\n- image: own\n- image: twice:1\n- image: twice:2\n"),
        ("live/kustomization.yaml", live),
        ("live/values.yaml", "image: {repository: db, tag: v1}\n"),
        ("other/a.yaml", "image: twice:0\n"),
        ("none/a.yaml", "image: none:0\n"),
        ("broken/a.yaml", "a: [\n"),
    ]);
    let stderr = sandbox.sh("inlay set-image --strict --from staging live").ok().stderr;
    assert!(stderr.contains("staging also has \"twice\""), "{stderr}");
    assert_eq!(sandbox.read("live/kustomization.yaml"), live.replacen("v1", "v2", 1));
    assert_eq!(sandbox.read("live/values.yaml"), "image: {repository: db, tag: v2}\n");
    sandbox.sh("inlay set-image --from staging --check live").ok();
    assert_eq!(sandbox.sh("echo 'image: db:v1' | inlay set-image --from staging").ok().stdout, "image: db:v2\n");
    sandbox.sh("inlay set-image --from staging other").fails_with(&["twice:1 in staging/a.yaml", "twice:2"]);
    sandbox.sh("inlay set-image --from staging none").fails_with(&["none of the images of staging"]);
    sandbox.sh("inlay set-image --from broken live").fails_with(&["broken/a.yaml:"]);
    sandbox.sh("inlay set-image --from missing live").fails_with(&["cannot read missing"]);
}

#[test]
fn a_renamed_image_that_is_not_promoted_gets_a_note() {
    let sandbox = Sandbox::with(&[
        ("s/kustomization.yaml", "images: [{name: web, newName: r.test/web, newTag: b}, {name: api, newTag: b}]\n"),
        ("p/kustomization.yaml", "images: [{name: api, newTag: a}]\n"),
    ]);
    let stderr = sandbox.sh("inlay set-image --from s p").ok().stderr;
    assert!(stderr.starts_with("note: s also has \"web=r.test/web\", which nothing here names"), "{stderr}");
    assert_eq!(sandbox.read("p/kustomization.yaml"), "images: [{name: api, newTag: b}]\n");
}
