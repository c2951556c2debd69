//! When a digest stays, and how each chart spells one.

use super::{check, digests, refuse_then, set};
use crate::support::{Sandbox, call};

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
fn a_chart_keeps_its_convention() {
    for (argument, old, new) in [
        ("web:v2", "digest: 'sha256:%A', useDigest: true", "digest: '', useDigest: false"),
        ("web:v2", "useDigest: true", "useDigest: false"),
        ("web:v2@sha256:%B", "digest: 'sha256:%A', useDigest: true", "digest: 'sha256:%B', useDigest: true"),
        ("web:v2@sha256:%B", "digest: '', useDigest: false", "digest: 'sha256:%B', useDigest: true"),
        ("web:v2@sha256:%B", "sha: 'sha256:%A'", "sha: 'sha256:%B'"),
        ("web:v2@sha256:%B", "sha: '%A'", "sha: '%B'"),
        ("web:v2@sha256:%B", "digest: '%A'", "digest: '%B'"),
        ("web:v2@sha256:%B", "imageDigest: 'sha256:%A'", "imageDigest: 'sha256:%B'"),
        ("web:v2", "imageDigest: 'sha256:%A'", "imageDigest: ''"),
    ] {
        let text = |tag: &str, rest: &str| format!("image: {{repository: web, tag: {tag}, {rest}}}");
        check(&[(argument, &text("v1", old), &text("v2", new))]);
    }
    check(&[
        ("web:v2", "{image: 'web:v1', imageDigest: 'sha256:%A'}", "{image: 'web:v2', imageDigest: ''}"),
        ("web:v2@sha256:%B", "{image: 'web:v1', digest: 'sha256:%A'}", "{image: 'web:v2', digest: 'sha256:%B'}"),
        (
            "web:v2@sha256:%B",
            "{repository: web, tag: 'v1@sha256:%A', digest: ''}",
            "{repository: web, tag: 'v2@sha256:%B', digest: ''}",
        ),
    ]);
}

#[test]
fn a_digest_under_an_unknown_key_is_refused() {
    let after = refuse_then(
        "image: {repository: web, tag: v1, digestChroot: 'sha256:%A'}",
        "inlay set-image web:v2 a.yaml",
        &["`digestChroot` would keep a digest", "first empty it"],
        "inlay set image.digestChroot '' a.yaml && inlay set-image web:v2 a.yaml",
    );
    assert_eq!(after, "image: {repository: web, tag: v2, digestChroot: ''}");
    let other = "{image: web, tag: v1, configChecksum: 'sha256:%A'}";
    check(&[("web:v2", other, &other.replace("v1", "v2"))]);
}

#[test]
fn no_key_is_guessed_for_a_digest() {
    let after = refuse_then(
        "image:\n  repository: web\n",
        "inlay set-image web@sha256:%B a.yaml",
        &["no field for a digest", "NAME:TAG@DIGEST"],
        "inlay set-image web:v2@sha256:%B a.yaml",
    );
    assert_eq!(after, "image:\n  repository: web\n  tag: v2@sha256:%B\n");
}

#[test]
fn a_digest_that_no_runtime_takes_is_refused() {
    let digits = "0123456789abcdef".repeat(2);
    let pod = "kind: Pod\nspec: {containers: [{image: 'web:v1'}]}";
    for digest in [format!("md5:{digits}"), format!("sha512:{digits}"), format!("sha256:{digits}")] {
        set(&format!("web@{digest}"), pod).fails_with(&["digest"]);
        let image = format!("{{name: web, digest: '{digest}'}}");
        for config in ["ConfigMap, data: @", "ImageTagTransformer, imageTag: @", "SetImages, images: [@]"] {
            call("set-image", pod, &format!("{{kind: {}}}", config.replace('@', &image))).fails_with(&["is malformed"]);
        }
    }
}

#[test]
fn the_catalogs_config_takes_a_tag_and_a_digest_only_in_one_field() {
    let pod = "kind: Pod\nspec: {containers: [{image: 'web:v1'}]}";
    let config = |fields: &str| digests(&format!("{{kind: ConfigMap, data: {{name: web, {fields}}}}}"));
    call("set-image", pod, &config("newTag: v2, digest: 'sha256:%B'")).fails_with(&["write both in `newTag`"]);
    let both = config("newTag: 'v2@sha256:%B'");
    assert!(call("set-image", pod, &both).ok().stdout.contains(&digests("image: 'web:v2@sha256:%B'")));
    check(&[("web:v2@sha256:%B", &config("newTag: 'v1'"), &both)]);
}
