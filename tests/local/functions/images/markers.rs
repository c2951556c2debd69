//! A setter's marker on an image that is renamed.

use super::{refuse_then, set};
use crate::support::Sandbox;

#[test]
fn fixed_text_follows_the_image() {
    for (argument, old, new) in [
        ("a/web=b:5/web", "a/web:1 # kpt-set: a/web:${tag}", "b:5/web:1 # kpt-set: b:5/web:${tag}"),
        ("a/web=b/web", "a/web:1  #kpt-set: a/${app}:${a:b}", "b/web:1  #kpt-set: b/${app}:${a:b}"),
        ("a/web=a/api", "a/web:1 # kpt-set: ${registry}/web:${tag}", "a/api:1 # kpt-set: ${registry}/api:${tag}"),
        ("a/web=b/web", "a/web:1 # kpt-set: \"a/web:${tag}\" # why", "b/web:1 # kpt-set: \"b/web:${tag}\" # why"),
        ("a/web:2", "a/web:1 # kpt-set: ${name}:1", "a/web:2 # kpt-set: ${name}:2"),
    ] {
        let outcome = set(argument, &format!("image: {old}\n")).ok();
        assert_eq!((outcome.stdout, &*outcome.stderr), (format!("image: {new}\n"), "changed 1 document\n"));
    }
    for text in [
        "args:\n- --web-image=REG/web:1 # kpt-set: --web-image=REG/web:${tag}\n",
        "image:\n  repository: REG/web # kpt-set: REG/${app}\n  tag: v1 # kpt-set: v${number}\n",
        "first: &image REG/web:1 # kpt-set: REG/web:${tag}\nimage: *image\n",
        "values: |\n  image: REG/web:1 # kpt-set: REG/web:${tag}\n",
    ] {
        assert_eq!(set("a/web=b/web", &text.replace("REG", "a")).ok().stdout, text.replace("REG", "b"));
    }
}

#[test]
fn the_next_bump_keeps_the_new_registry() {
    let sandbox = Sandbox::with(&[("a.yaml", "image: a/web:1 # kpt-set: a/web:${tag}\n")]);
    sandbox.sh("inlay set-image a/web=b/web a.yaml && inlay apply --set tag=2 a.yaml").ok();
    assert_eq!(sandbox.read("a.yaml"), "image: b/web:2 # kpt-set: b/web:${tag}\n");
}

#[test]
fn a_part_that_a_setter_fills_gets_a_note() {
    for pattern in ["${image}", "${name}:${tag}", "${registry}/web:${tag}"] {
        let outcome = set("a/web=b/web", &format!("image: a/web:1 # kpt-set: {pattern}")).ok();
        assert_eq!(outcome.stdout, format!("image: b/web:1 # kpt-set: {pattern}"));
        assert!(outcome.stderr.contains("give the setter its new value"), "{}", outcome.stderr);
    }
}

#[test]
fn a_name_that_changes_in_both_is_refused() {
    let after = refuse_then(
        "image: a/web:1 # kpt-set: ${registry}/web:${tag}\n",
        "inlay set-image a/web=b/api a.yaml",
        &["does not fit this field's marker", "first write the new name into the marker"],
        "sed 's,}/web,}/api,' a.yaml | inlay set-image a/web=b/api > b.yaml && mv b.yaml a.yaml",
    );
    assert_eq!(after, "image: b/api:1 # kpt-set: ${registry}/api:${tag}\n");
}

#[test]
fn a_marker_that_cannot_be_rewritten_is_refused() {
    let text = "a: {\n  # why\n  image: 'a/web:1', # kpt-set: a/web:${tag}\n  b: c\n}\n";
    let after = refuse_then(
        text,
        "inlay set-image a/web=b/web a.yaml",
        &["cannot be rewritten", "first write the new name into the marker"],
        "sed 's,set: a/,set: b/,' a.yaml | inlay set-image a/web=b/web > b.yaml && mv b.yaml a.yaml",
    );
    assert_eq!(after, text.replace("a/web", "b/web"));
}
