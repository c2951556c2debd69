//! A bump that would not take, or would give a wrong image, is an error whose hint works.

use super::{refuse_then, set};
use crate::support::{Sandbox, call};

const POD: &str = "kind: Pod\nspec: {containers: [{image: 'shop/web:v1'}]}\n";

#[test]
fn a_tag_that_is_a_templates_action() {
    let values = "image:\n  repository: shop/web\n  tag: {{ .tag }}\n";
    let sandbox = Sandbox::with(&[("pod.yaml", POD), ("values.yaml", values)]);
    sandbox.sh("inlay set-image shop/web:v2 .").fails_with(&["`tag` is not text", "--exclude"]);
    assert_eq!(sandbox.read("pod.yaml"), POD);
    sandbox.sh("inlay set-image shop/web:v2 --exclude values.yaml .").ok();
    assert_eq!(set("shop/web=b/web", values).ok().stdout, values.replace("shop", "b"));
}

#[test]
fn a_patch_with_no_operation_for_the_tag() {
    let (name, tag) =
        ("- {op: add, path: /image/repository, value: web}\n", "{op: add, path: /image/tag, value: \"\"}");
    let after = refuse_then(
        name,
        "inlay set-image web:v2 a.yaml",
        &["no operation for its `tag`", tag],
        &format!("echo '- {tag}' >> a.yaml && inlay set-image web:v2 a.yaml"),
    );
    assert_eq!(after, format!("{name}- {}\n", tag.replace("\"\"", "\"v2\"")));
}

#[test]
fn a_tag_suffix_that_would_go_dead() {
    let entry = "kind: Kustomization\nimages:\n- name: shop/web\n  tagSuffix: -debug\n";
    let says = ["would ignore this entry's `tagSuffix`", "NAME:TAG-debug"];
    let after =
        refuse_then(entry, "inlay set-image shop/web:v2 a.yaml", &says, "inlay set-image shop/web:v2-debug a.yaml");
    assert_eq!(after, entry.replace("tagSuffix: ", "newTag: v2"));
    set("shop/web=b/web", &format!("{POD}---\n{entry}")).fails_with(&["would lose", "shop/web=b/web:TAG-debug"]);
}

#[test]
fn containers_that_would_lose_what_a_transformer_gives_them() {
    let text = |image: &str| format!("{POD}---\nkind: ImageTagTransformer\nimageTag: {{{image}}}\n");
    let after = refuse_then(
        &text("name: shop/web, newTag: v5"),
        "inlay set-image shop/web=b/web a.yaml",
        &["would lose its version", "shop/web=b/web:TAG"],
        "inlay set-image shop/web=b/web:v5 a.yaml",
    );
    assert!(after.contains("image: 'b/web:v5'"), "{after}");
    let after = refuse_then(
        &text("name: 'shop/web:v1', newName: b/web"),
        "inlay set-image shop/web:v2 a.yaml",
        &["would lose its new name", "first drop the version"],
        "inlay set imageTag.name shop/web --kind ImageTagTransformer a.yaml && inlay set-image shop/web:v2 a.yaml",
    );
    assert!(after.ends_with("{name: 'shop/web', newName: b/web, newTag: v2}\n"), "{after}");
}

#[test]
fn a_transformer_that_would_write_no_image() {
    let config = |fields: &str| format!("{{kind: ImageTagTransformer, imageTag: {{name: shop/web, {fields}}}}}");
    for fields in ["newName: 'b/web:4'", "newTag: 'v1:2'", "newName: B/Web", "tagSuffix: +x"] {
        call("set-image", POD, &config(fields)).fails_with(&["would not be an image", "the tag in `newTag`"]);
    }
    call("set-image", &POD.replace("v1", "{STAMP}"), &config("newName: 'b/web:4'")).fails_with(&["not be an image"]);
    assert!(call("set-image", POD, &config("newName: b/web, newTag: '4'")).ok().stdout.contains("'b/web:4'"));
    let untagged = POD.replace(":v1", "");
    assert!(call("set-image", &untagged, &config("newName: 'b/web:4'")).ok().stdout.contains("image: 'b/web:4'"));
    call("set-image", &untagged, &config("newName: b/web, tagSuffix: -x")).fails_with(&["has no tag"]);
}

#[test]
fn a_version_for_a_stub() {
    let entry = "images: [{name: shop/web, newName: tools/stub, newTag: v9}]\n";
    let says = ["would go to \"tools/stub\"", "shop/web=shop/web:v2 or shop/web=tools/stub:TAG"];
    for (argument, expected) in [
        ("shop/web=shop/web:v2", entry.replace("tools/stub", "shop/web").replace("v9", "v2")),
        ("shop/web=tools/stub:v8", entry.replace("v9", "v8")),
    ] {
        let hinted = format!("inlay set-image {argument} a.yaml");
        assert_eq!(refuse_then(entry, "inlay set-image shop/web:v2 a.yaml", &says, &hinted), expected);
    }
    set("shop/web:v2", "kustomize: {images: ['shop/web=tools/stub:v9']}").fails_with(&says);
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
fn an_entry_for_a_misspelt_name() {
    let entries = "kind: Kustomization\nimages:\n- name: shop/web\n  newTag: v1\n";
    for name in ["shop/wbe", "shop/webs", "web"] {
        let after = refuse_then(
            entries,
            &format!("inlay set-image {name}:v2 a.yaml"),
            &["did you mean \"shop/web\"?", &format!("{name}={name}:v2")],
            &format!("inlay set-image {name}={name}:v2 a.yaml && inlay set-image --check {name}:v2 a.yaml"),
        );
        assert_eq!(after, format!("{entries}- name: {name}\n  newTag: v2\n"));
    }
    assert!(set("shop/web:v2,shop/webs:v2,shop/api:v2", entries).ok().stdout.contains("shop/webs"));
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
fn an_image_in_an_encrypted_document() {
    let encrypted = format!("{POD}sops: {{mac: 'ENC[AES256_GCM,data:bWFj,iv:aXY=,tag:dGFn,type:str]'}}\n");
    let sandbox = Sandbox::with(&[("pod.yaml", POD), ("secret.yaml", &encrypted)]);
    sandbox.sh("inlay set-image shop/web:v2 .").fails_with(&["SOPS", "with --exclude"]);
    sandbox.sh("inlay set-image shop/web:v2 --exclude secret.yaml .").ok();
    assert_eq!([sandbox.read("pod.yaml"), sandbox.read("secret.yaml")], [POD.replace("v1", "v2"), encrypted]);
}
