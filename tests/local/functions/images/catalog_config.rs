//! The `set-image` binary, which alone reads a ConfigMap as the catalog's config.

use super::{check, digests, set};
use crate::support::call;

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

#[test]
fn an_image_that_stands_only_in_another_string_is_located() {
    set("shop/web:2", "description: runs shop/web:1").fails_with(&["only in this string", "description"]);
    for (name, text) in [("shop/job", "shop/job:1"), ("shop/job", "shop/job"), ("redis", "redis:6")] {
        let pod = format!("kind: Pod\nspec: {{containers: [{{image: 'shop/jobs:1', args: ['--with={text}']}}]}}");
        set(&format!("{name}:2"), &pod).fails_with(&["only in this string", "args[0]"]);
        let image = format!("{{name: {name}, newTag: v2}}");
        for config in [format!("{{kind: SetImages, images: [{image}]}}"), format!("{{kind: ConfigMap, data: {image}}}")]
        {
            let stderr = call("set-image", &pod, &config).ok().stderr;
            assert!(stderr.starts_with("warning: ") && stderr.contains("args[0]"), "{stderr}");
            assert!(!stderr.contains("note: "), "{stderr}");
        }
    }
}

#[test]
fn a_config_that_has_renamed_its_image_is_quiet_afterwards() {
    let image = "{name: old, newName: new, newTag: v2}";
    for config in [format!("{{kind: SetImages, images: [{image}]}}"), format!("{{kind: ConfigMap, data: {image}}}")] {
        assert_eq!(call("set-image", "kind: Pod\ncontainers: [{image: 'new:v2'}]", &config).ok().stderr, "");
    }
}
