//! A bump that would not take, or would give a wrong image, is an error whose hint works.

use super::{refuse_then, set};
use crate::diagnostic::Code;
use crate::functions::testing::run;

const POD: &str = "kind: Pod\nspec: {containers: [{image: 'shop/web:v1'}]}\n";

#[test]
fn a_tag_suffix_that_would_go_dead() {
    let entry = "kind: Kustomization\nimages:\n- name: shop/web\n  tagSuffix: -debug\n";
    let says = ["would ignore this entry's `tagSuffix`", "NAME:TAG-debug", "--exclude"];
    let after = refuse_then(Code::ImageOverride, entry, "shop/web:v2", &says, "shop/web:v2-debug");
    assert_eq!(after, entry.replace("tagSuffix: ", "newTag: v2"));
    set("shop/web=b/web", &format!("{POD}---\n{entry}"))
        .fails_with(Code::ImageOverride, &["would lose", "shop/web=b/web:TAG-debug"]);
}

#[test]
fn a_transformer_that_would_write_no_image() {
    let config = |fields: &str| format!("{{kind: ImageTagTransformer, imageTag: {{name: shop/web, {fields}}}}}");
    for fields in ["newName: 'b/web:4'", "newTag: 'v1:2'", "newName: B/Web", "tagSuffix: +x"] {
        run(POD, &config(fields)).fails_with(Code::InvalidImage, &["would not be an image", "the tag in `newTag`"]);
    }
    run(&POD.replace("v1", "{STAMP}"), &config("newName: 'b/web:4'"))
        .fails_with(Code::InvalidImage, &["not be an image"]);
    assert!(run(POD, &config("newName: b/web, newTag: '4'")).ok().text.contains("'b/web:4'"));
    let untagged = POD.replace(":v1", "");
    assert!(run(&untagged, &config("newName: 'b/web:4'")).ok().text.contains("image: 'b/web:4'"));
    run(&untagged, &config("newName: b/web, tagSuffix: -x")).fails_with(Code::ImageNotSet, &["has no tag"]);
}

#[test]
fn a_version_for_a_stub() {
    let entry = "images: [{name: shop/web, newName: tools/stub, newTag: v9}]\n";
    let says = ["would go to \"tools/stub\"", "shop/web=shop/web:v2 or shop/web=tools/stub:TAG"];
    for (argument, expected) in [
        ("shop/web=shop/web:v2", entry.replace("tools/stub", "shop/web").replace("v9", "v2")),
        ("shop/web=tools/stub:v8", entry.replace("v9", "v8")),
    ] {
        assert_eq!(refuse_then(Code::ImageOverride, entry, "shop/web:v2", &says, argument), expected);
    }
    set("shop/web:v2", "kustomize: {images: ['shop/web=tools/stub:v9']}").fails_with(Code::ImageOverride, &says);
}
