//! A version that another tool fills in stays in a file, and is overwritten in a stream.

use super::{check_quiet, refuse_then};
use crate::support::Sandbox;

const PLACEHOLDERS: [&str; 4] = ["${TAG}", "$(TAG)", "{{ .tag }}", "${TAG:=1}"];

#[test]
fn in_place_it_stays_with_a_note() {
    for placeholder in PLACEHOLDERS {
        for form in ["image: 'web:@'", "{repository: web, tag: '@'}", "images: [{name: web, newTag: '@'}]"] {
            let text = format!("image: web:v1\n---\n{}\n", form.replace('@', placeholder));
            let sandbox = Sandbox::with(&[("a.yaml", &text)]);
            let stderr = sandbox.sh("inlay set-image --strict web:v2 a.yaml").ok().stderr;
            assert!(stderr.starts_with("note: this image keeps its version"), "{stderr}");
            assert_eq!(sandbox.read("a.yaml"), text.replace("v1", "v2"));
        }
    }
}

#[test]
fn as_the_only_place_it_is_refused_until_it_is_named() {
    for placeholder in PLACEHOLDERS {
        let after = refuse_then(
            &format!("image: 'web:{placeholder}'"),
            "inlay set-image web:v2 a.yaml",
            &["is a placeholder", &format!("'web:{placeholder}=web:TAG'")],
            &format!("inlay set-image 'web:{placeholder}=web:v2' a.yaml"),
        );
        assert_eq!(after, "image: 'web:v2'");
    }
    let after = refuse_then(
        "image: web:${TAG}",
        "inlay set-image web=shop/web:v2 a.yaml",
        &["is a placeholder"],
        "inlay set-image web=shop/web a.yaml",
    );
    assert_eq!(after, "image: shop/web:${TAG}");
}

#[test]
fn a_stream_overwrites_it_quietly() {
    let sandbox = Sandbox::with(&[
        ("a.yaml", "kind: Pod\nimage: web:${TAG}\n"),
        ("c.yaml", "kind: SetImages\nimages: [{name: web, newTag: v2}]\n"),
    ]);
    for line in ["set-image web:v2 < a.yaml", "set-image web:v2 --stdout a.yaml", "apply -c c.yaml --stdout a.yaml"] {
        let outcome = sandbox.sh(&format!("inlay {line}")).ok();
        assert_eq!((&*outcome.stdout, &*outcome.stderr), ("kind: Pod\nimage: web:v2\n", "changed 1 document\n"));
    }
    check_quiet("web", &["- image: web:OLD\n- image: db:${TAG}\n"]);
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
fn a_config_leaves_it_in_place_until_it_is_named() {
    let pod = "kind: Pod\nspec: {containers: [{image: 'web:{{.tag}}'}]}\n";
    let sandbox = Sandbox::with(&[("a.yaml", pod)]);
    for config in
        ["SetImages, images: [{name: web, newTag: v2}]", "ImageTagTransformer, imageTag: {name: web, newTag: v2}"]
    {
        sandbox.write("c.yaml", format!("{{kind: {config}}}"));
        let stderr = sandbox.sh("inlay apply -c c.yaml a.yaml").ok().stderr;
        assert!(stderr.starts_with("warning: ") && stderr.contains("`name: 'web:{{.tag}}'`"), "{stderr}");
        assert_eq!(sandbox.read("a.yaml"), pod);
    }
    sandbox.write("c.yaml", "{kind: SetImages, images: [{name: 'web:{{.tag}}', newTag: v2}]}");
    sandbox.sh("inlay apply --strict -c c.yaml a.yaml").ok();
    assert_eq!(sandbox.read("a.yaml"), pod.replace("{{.tag}}", "v2"));
}
