//! A setter's marker on an image that is renamed.

use super::{check, set};
use crate::diagnostic::Code;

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
        assert_eq!((outcome.text, &*outcome.messages), (format!("image: {new}\n"), ""));
    }
    for text in [
        "args:\n- --web-image=REG/web:1 # kpt-set: --web-image=REG/web:${tag}\n",
        "image:\n  repository: REG/web # kpt-set: REG/${app}\n  tag: v1 # kpt-set: v${number}\n",
        "first: &image REG/web:1 # kpt-set: REG/web:${tag}\nimage: *image\n",
        "values: |\n  image: REG/web:1 # kpt-set: REG/web:${tag}\n",
    ] {
        assert_eq!(set("a/web=b/web", &text.replace("REG", "a")).ok().text, text.replace("REG", "b"));
    }
}

#[test]
fn a_part_that_a_setter_fills_gets_a_note() {
    for pattern in ["${image}", "${name}:${tag}", "${registry}/web:${tag}"] {
        let outcome = set("a/web=b/web", &format!("image: a/web:1 # kpt-set: {pattern}")).ok();
        assert_eq!(outcome.text, format!("image: b/web:1 # kpt-set: {pattern}"));
        assert!(outcome.messages.contains("give the setter its new value"), "{}", outcome.messages);
    }
}

#[test]
fn a_fixed_digest_follows_the_image() {
    for (argument, old, new) in [
        ("web:2", "web:1@sha256:%A # kpt-set: web:${t}@sha256:%A", "web:2 # kpt-set: web:${t}"),
        (
            "web:1@sha256:%B",
            "web:1@sha256:%A # kpt-set: web:${t}@sha256:%A",
            "web:1@sha256:%B # kpt-set: web:${t}@sha256:%B",
        ),
        ("web:2", "web:1@sha256:%A # kpt-set: ${image}@sha256:%A", "web:2 # kpt-set: ${image}"),
        ("web:2", "web:1@sha256:%A # kpt-set: web:${t}", "web:2 # kpt-set: web:${t}"),
        ("web:1@sha256:%B", "web:1 # kpt-set: ${name}:1", "web:1@sha256:%B # kpt-set: ${name}:1@sha256:%B"),
        ("a/web:2", "a/web # kpt-set: ${registry}/web", "a/web:2 # kpt-set: ${registry}/web:2"),
    ] {
        check(&[(argument, &format!("image: {old}\n"), &format!("image: {new}\n"))]);
    }
    let split = |tag| format!("repository: web\ntag: {tag}\n");
    check(&[("web:v2", &split("v1@sha256:%A # kpt-set: ${t}@sha256:%A"), &split("v2 # kpt-set: ${t}"))]);
}

#[test]
fn a_version_that_the_marker_cannot_give_is_refused_until_the_marker_fits() {
    let no_place = "first add `@${digest}` to the marker";
    let no_fit = "first make the marker fit";
    for (argument, text, pattern, says, mended) in [
        ("web:2@sha256:%B", "image: web:1", "web:${t}", no_place, "web:${t}@${digest}"),
        ("web:2@sha256:%B", "repository: web\ntag: v1", "${t}", no_place, "${t}@${digest}"),
        ("web:2", "image: web:1@sha256:%A", "web:${t}@${digest}", no_fit, "web:${t}"),
        ("web@sha256:%B", "image: web:1", "web:${t}", no_fit, "web@${digest}"),
        ("web:10", "image: web:1-alpine", "web:${t}-alpine", no_fit, "web:${t}"),
        ("web:v2", "repository: web\ntag: v1-alpine", "${t}-alpine", no_fit, "${t}"),
    ] {
        set(argument, &format!("{text} # kpt-set: {pattern}\n")).fails_with(Code::MarkedField, &[says]);
        let outcome = set(argument, &format!("{text} # kpt-set: {mended}\n")).ok_strictly();
        assert!(outcome.text.ends_with(&format!(" # kpt-set: {mended}\n")), "{outcome:?}");
    }
}
