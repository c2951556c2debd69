//! `create-setters` marks only whole words, and loses no comment.

use super::edit;
use crate::diagnostic::Code;
use crate::functions::testing::Outcome;

#[test]
fn a_value_matches_only_as_a_whole_word() {
    for (set, text, pattern) in [
        ("n=3", "3", Some("${n}")),
        ("n=3", "--workers=3", Some("--workers=${n}")),
        ("n=3", "s3-3", Some("s3-${n}")),
        ("n=1.4", "web:v1.4-alpine", Some("web:v${n}-alpine")),
        ("version=2", "v2", Some("v${version}")),
        ("n=shop", "shop.example.test/shop", Some("${n}.example.test/${n}")),
        ("n=/data", "x/data", Some("x${n}")),
        ("n=3", "s3-sync", None),
        ("n=3", "web:1.3.0", None),
        ("n=3", "3.1", None),
        ("n=3", "3000", None),
        ("n=3", "3Gi", None),
        ("n=1", "v1", None),
        ("n=1.4", "v1.4.2", None),
        ("n=1.4", "dev1.4", None),
        ("n=10.0.", "10.0.0.1", None),
        ("n=64", "x86_64", None),
        ("n=prod", "production", None),
        ("n=caf", "café", None),
    ] {
        let line = format!("a: {text}\n");
        let outcome = edit(&format!("create-setters --set {set}"), &line);
        match pattern {
            Some(pattern) => assert_eq!(outcome.ok().text, format!("a: {text} # kpt-set: {pattern}\n")),
            None => {
                assert_eq!(outcome.fails_with(Code::NotMarked, &["only part of a word", "at a in a.yaml"]).text, line)
            }
        }
    }
}

#[test]
fn the_partial_matches_are_listed_in_one_note() {
    let text = "replicas: 3\nname: s3-sync\nport: 3000\n";
    let outcome = edit("create-setters --set replicas=3", text).ok_strictly();
    assert_eq!(outcome.text, text.replace(": 3\n", ": 3 # kpt-set: ${replicas}\n"));
    assert_eq!(outcome.diagnostics.len(), 1);
    assert!(outcome.messages.contains("\"s3-sync\" at name in a.yaml and \"3000\" at port in a.yaml"), "{outcome:?}");
}

#[test]
fn a_shorter_value_matches_where_a_longer_one_is_no_whole_word() {
    let outcome = edit("create-setters --set app=web --set pod=web-1", "a: web-10\nb: web-1\n").ok();
    assert_eq!(outcome.text, "a: web-10 # kpt-set: ${app}-10\nb: web-1 # kpt-set: ${pod}\n");
}

#[test]
fn prose_moves_above_a_tools_comment() {
    // `^` is where the prose must land.
    for shape in [
        "^# renovate: x\nb: v7 @\n",
        "\u{feff}^# renovate: x\nb: v7 @\n",
        "a: 1\n---\n^# renovate: x\nb: v7 @\n",
        "# Licence\n^# renovate: x\nb: v7 @\n",
        "a: 1\n# About b\n^# renovate: x\n# yamllint disable-line\nb: v7 @\nc: 1\n",
        "a:\n  ^# renovate: x\n  b: v7 @\n",
        "a:\n  c: 1\n\n  ^# renovate: x\n  b: v7 @\n\n  d: 1\n",
        "a:\n^# renovate: x\n- b: v7 @\n",
        "^# renovate: x\n- b: v7 @\n",
        "a.yaml: |\n  ^# renovate: x\n  b: v7 @\n",
        "#cloud-config\n^b: v7 @\n",
        "a: |\n  # renovate: x\n^b: v7 @\n",
    ] {
        for end in ["\n", "\r\n"] {
            let indent = if shape.contains("  ^") { "  " } else { "" };
            let old = shape.replace('^', "").replace('@', "# pinned").replace('\n', end);
            let new = shape.replace('^', &format!("# pinned\n{indent}")).replace('@', "# kpt-set: ${tag}");
            assert_eq!(edit("create-setters --set tag=v7", &old).ok_strictly().text, new.replace('\n', end));
        }
    }
}

#[test]
fn a_tools_comment_at_another_column_stays_just_above_its_field() {
    let outcome = edit("create-setters --set tag=v7", "a:\n  c: 1\n# renovate: x\n  b: v7 # pinned\n").ok();
    assert_eq!(outcome.text, "a:\n  c: 1\n  # pinned\n# renovate: x\n  b: v7 # kpt-set: ${tag}\n");
}

#[test]
fn opening_a_flow_collection_loses_no_comment() {
    for text in [
        "a: {b: v7} # one\nc: [v7] # two\n",
        "a: [\n  # one\n  v7, # two\n  x\n]\n",
        "a: { # one\n  b: v7\n} # two\n",
        "a: [\n  v7, # one\n  x\n  # two\n]\n",
        "a: [\n  v7, # one\n  x # two\n]\n",
        "a: {b: v7, # one\n  c: {d: v7, # two\n  e: '#'}}\n",
        "a: [x, # one\n  v7] # two\n",
    ] {
        let Outcome { text: new, messages, .. } = edit("create-setters --set tag=v7", text).ok();
        assert!(new.matches("# one").count() == 1 && new.matches("# two").count() == 1, "{text}became\n{new}");
        assert_ne!(new.contains("kpt-set"), messages.contains("is not marked"), "{new}{messages}");
    }
}

#[test]
fn a_marked_field_is_left_alone() {
    for marker in ["# kpt-set: ${image}", r#"# {"$kpt-set":"image"}"#, "# kpt-set: image", "# why # kpt-set: ${image}"]
    {
        let text = format!("a: web:v7 {marker}\n");
        let outcome = edit("create-setters --set tag=v7", &text).ok();
        assert_eq!((&outcome.text, outcome.diagnostics.len()), (&text, 1));
        assert!(outcome.messages.contains("warning: this field holds the value of \"tag\", but is not marked"));
    }
}

#[test]
fn a_setter_joins_a_marker_only_as_a_whole_word() {
    let outcome = edit("create-setters --set n=3", "a: 1.3-3 # kpt-set: ${major}.3-3\n").ok();
    assert_eq!(outcome.text, "a: 1.3-3 # kpt-set: ${major}.3-${n}\n");
}

#[test]
fn a_field_with_the_marker_is_not_listed_as_unmarked() {
    let outcome = edit("create-setters --set n=3", "a: 10.0.0.3/3\nb: 3Gi # kpt-set: ${n}Gi\n").quiet();
    assert_eq!(outcome.text, "a: 10.0.0.3/3 # kpt-set: 10.0.0.3/${n}\nb: 3Gi # kpt-set: ${n}Gi\n");
    edit("create-setters --set n=3", "b: 3Gi # kpt-set: ${n}Gi\n").quiet();
}
