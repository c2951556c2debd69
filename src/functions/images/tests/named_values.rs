//! Flags, variables and keys whose names say that they hold an image, and the spellings of a name.

use super::{check, check_quiet, set};
use crate::diagnostic::Code;

#[test]
fn a_flag_variable_or_key_that_says_image_is_set() {
    check_quiet(
        "shop/web",
        &[
            "args: [--helper-image=shop/web:OLD, '-image=shop/web:OLD', --proxy.image=shop/web:OLD]",
            "command: [run, --executor-image, 'shop/web:OLD', --quiet]",
            "args: [--set, image.repository=shop/web, --set, image.tag=OLD]",
            "env: [{name: WORKER_IMAGE, value: 'shop/web:OLD'}, {name: RELATED_IMAGE_WEB, value: 'shop/web:OLD'}]",
            "env: [{name: WEB_IMAGE, value: shop/web}, {name: DB_TAG, value: v1}, {name: WEB_IMAGE_TAG, value: OLD}]",
            "data: {WORKER_IMAGE: 'shop/web:OLD', sidecar-image: 'shop/web:OLD'}",
            "configMapGenerator: [{literals: [WORKER_IMAGE=shop/web:OLD]}]",
            "annotations: {sidecar.istio.io/proxyImage: 'shop/web:OLD'}",
            "- {op: add, path: /args/-, value: --helper-image=shop/web:OLD}",
            "- {op: add, path: /env/-, value: {name: WORKER_IMAGE, value: 'shop/web:OLD'}}",
            "patch: |\n  args:\n  - --helper-image=shop/web:OLD\n",
            "{image: &web 'shop/web:OLD', env: [{name: SELF_IMAGE, value: *web}]}",
            "spec: {imageName: 'shop/web:OLD'}",
            "{imageName: shop/web, imageTag: OLD}",
            "{imageRepository: shop, imageName: web, imageTag: OLD}",
            "{image: shop/web, version: OLD}",
            "{image: shop/web, defaultImageVersion: OLD}",
        ],
    );
    check_quiet("redis", &["env: [{name: CACHE_IMAGE, value: 'redis:OLD'}]"]);
    check(&[("redis:7", "[CACHE_IMAGE=redis:6]", "[CACHE_IMAGE=redis:7]")]);
}

#[test]
fn other_strings_stay() {
    for (other, has_note) in [
        ("args: [--sidecar=shop/web:v1]", true),
        ("args: ['--images=shop/web:v1,shop/db:v1']", true),
        ("args: [sh, -c, 'run --helper-image=shop/web:v1']", true),
        ("lastTriggeredImage: shop/web:v1", true),
        ("annotations: {argocd-image-updater.argoproj.io/image-list: 'shop/web:1.x'}", true),
        ("env: [{name: IMAGE_NAME, value: shop/web}]", true),
        ("b: {initImage: shop/web, tag: v1}", true),
        ("env: [{name: REPOSITORY, value: shop/web}, {name: TAG, value: v1}]", true),
        ("description: 'image: shop/web:v1'", false),
        ("env: [{name: IMAGE_SERVER, value: 'web:8080'}, {name: IMAGE_URL, value: 'web:8080'}]", false),
    ] {
        let text = |tag| format!("a: [{{image: 'shop/web:{tag}'}}, {{image: 'web:{tag}'}}]\n{other}\n");
        let outcome = set("shop/web:v2,web:v2", &text("v1")).ok_strictly();
        assert_eq!(outcome.text, text("v2"));
        assert_eq!(outcome.messages.starts_with("note: "), has_note, "{other}: {}", outcome.messages);
    }
}

#[test]
fn a_steps_tag_decides() {
    for (argument, old, new) in [
        ("a/fn:v3", "image: 'a/fn:v1', tag: v2", "image: 'a/fn:v1', tag: v3"),
        ("a/fn:v3", "image: 'a/fn:v2', tag: v2", "image: 'a/fn:v3', tag: v3"),
        ("a/fn:v3", "image: 'a/fn', tag: v2", "image: 'a/fn', tag: v3"),
        ("a/fn=b/fn", "image: 'a/fn:v1', tag: v2", "image: 'b/fn:v1', tag: v2"),
        ("a/fn:v3@sha256:%B", "image: 'a/fn', tag: v2", "image: 'a/fn:v3@sha256:%B'"),
        ("a/fn:v0.2.x=a/fn:v3", "image: 'a/fn', tag: v0.2.x", "image: 'a/fn', tag: v3"),
    ] {
        let text = |step| format!("kind: Kptfile\npipeline: {{mutators: [{{{step}}}]}}");
        check(&[(argument, &text(old), &text(new))]);
    }
    set("a/fn:v3", "validators: [{image: a/fn, tag: v0.2.x}]")
        .fails_with(Code::ImageNotSet, &["is a range", "'a/fn:v0.2.x=a/fn:TAG'"]);
}

#[test]
fn docker_hubs_spellings_are_one_image_and_each_stays() {
    let all = "- image: redis:OLD\n- image: docker.io/redis:OLD\n- image: index.docker.io/library/redis:OLD\n\
               - {registry: docker.io, repository: library/redis, tag: OLD}\n- image: quay.io/redis:v1\n";
    check_quiet("redis", &[all]);
    check_quiet("docker.io/library/redis", &[all]);
    let two = |first: &str, second: &str| format!("- image: {first}\n- image: {second}\n");
    let old = two("a/web:1", "docker.io/a/web:1");
    check(&[
        ("a/web:2,docker.io/a/web:3", &old, &two("a/web:2", "docker.io/a/web:3")),
        ("a/web:1=a/web:2", &old, &two("a/web:2", "docker.io/a/web:2")),
        ("a/web=b/web", &old, &two("b/web:1", "docker.io/b/web:1")),
        ("a/web=r.test/web", &old, &two("r.test/web:1", "r.test/web:1")),
    ]);
}

#[test]
fn a_name_below_a_shared_tag_gets_no_second_one() {
    for text in [
        "global: {hub: r.test, tag: v1, proxy: {image: proxyv2}}",
        "global: {tag: v1}\ngateway: {image: proxyv2}",
        "values: '{\"hub\": \"r.test\", \"proxy\": {\"initImage\": \"proxyv2\"}}'",
    ] {
        set("proxyv2:9", text).fails_with(Code::ImageNotSet, &["holds only its name", "`inlay set`"]);
        check(&[("proxyv2=proxyv3", text, &text.replace("proxyv2", "proxyv3"))]);
    }
    let container = "tag: v1\nextraContainers: [{image: 'web'}]";
    check(&[("web:2", container, &container.replace("web", "web:2"))]);
    check_quiet("web", &["global: {tag: v0, proxy: {image: 'web:OLD'}, pilot: {image: web, tag: OLD}}"]);
}

#[test]
fn an_address_in_a_variable_that_mentions_images_stays() {
    for variable in ["REDIS_FOR_IMAGE=redis:6379", "IMAGE_SERVICE=redis:grpc", "IMAGE_URL=redis:http2"] {
        let text = format!("image: redis:7\nenv: [{variable}]");
        check(&[("redis:8", &text, &text.replace("redis:7", "redis:8"))]);
    }
    for variable in ["IMAGE_CACHE=redis:7-alpine", "IMAGE_CACHE=redis:latest", "RELATED_IMAGE_CACHE=redis:alpine"] {
        assert!(set("redis:8", &format!("env: [{variable}]")).quiet().text.contains("=redis:8"), "{variable}");
    }
}
