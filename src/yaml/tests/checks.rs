//! Tests of text that parses as YAML but means more: templates, near JSON, tags, and keys before `<<`.

use super::parse_root;
use super::script::Edit::*;
use super::script::{check, edited, value};
use crate::yaml::{Error, Tree};

#[test]
fn a_template_action_passes_through() {
    check(&[
        ("a: {{ toJson .a }}\nb: 1\n", &[Set("b", "2"), Set("c", "3")], "a: {{ toJson .a }}\nb: 2\nc: 3\n"),
        ("a: [{{ .a }}]\n", &[Insert("a", 1, "b")], "a: [{{ .a }}, b]\n"),
        ("{{ .key }}: 1\nb: 1\n", &[Remove("b"), Set("c", "2")], "{{ .key }}: 1\nc: 2\n"),
        ("p: |\n  a: {{ .a | quote }}\n  b: 1\n", &[Set("p/>/b", "2")], "p: |\n  a: {{ .a | quote }}\n  b: 2\n"),
        ("a: {{ .a }}\nb: {{ .b }}\n", &[Set("a", "1"), Remove("b")], "a: 1\n"),
        ("a: {b: {c: 1}}\n", &[Set("a/b/c", "2")], "a: {b: {c: 2}}\n"),
    ]);
}

#[test]
fn a_template_action_is_neither_edited_nor_copied() {
    let text = "a: {{ .a }}\np: '{{ toYaml . }}'\nm: &m\n  a: {{ .a }}\nn: *m\nodd: {{a}, b: {c: 1}}\n";
    for edit in [Set("a/b", "1"), Set("a", "{b: 1}"), Set("p/>/b", "1"), Set("n/b", "1"), Set("odd/b/c", "2")] {
        assert_eq!(edited(text, &[edit]), Err(Error::InTemplateAction), "{edit:?}");
    }
}

#[test]
fn comments_in_json_are_no_data() {
    let text = "// top\n{\n  // \"a\": 0, it's\n  \"a\": 1// one\n  , /* \"b\": 0,\n é */ \"b\": \"//\\\"/*\"\n}";
    let (tree, source, root) = parse_root(text);
    assert_eq!((tree.value(root).unwrap(), tree.write(source)), (value("{a: 1, b: '//\"/*'}"), text.into()));
    for yaml in [
        "[//a, //b\n]",
        "[/*, a/*/, b]",
        "{a: http://b,\n c: d}",
        "/a: {b: 1} // c: 1\n",
        "//a: [1]\n",
        "[a]\n---\nb: c // d\n",
    ] {
        let mut tree = Tree::default();
        let _ = tree.parse(yaml.into());
        assert!(tree.json_comments.is_empty(), "{yaml}");
    }
    // YAML would take the comment and the broken entry for one key.
    assert!(Tree::default().parse("{\"a\": 1, // no colon\n \"b\" 2}".into()).is_err());
    assert!(Tree::default().parse("{\"a\": 1 // no comma\n 2}".into()).is_err());
    assert!(Tree::default().parse("/* no comma */ {\"a\": 1 2}".into()).is_err());
}

#[test]
fn json_with_comments_is_edited_as_json() {
    let text = "{\n  // why, and how\n  \"a\": \"x\", // a\n  \"b\": 1 /* b */\n}\n";
    check(&[
        (text, &[Set("a", "z"), Set("b", "two")], &text.replace('x', "z").replace('1', "\"two\"")),
        (
            text,
            &[Set("c", "z")],
            "{\n  // why, and how\n  \"a\": \"x\", // a\n  \"b\": 1, /* b */\n  \"c\": \"z\"\n}\n",
        ),
        (text, &[Remove("b")], "{\n  // why, and how\n  \"a\": \"x\" // a\n}\n"),
        (text, &[Remove("a")], "{\n  \"b\": 1 /* b */\n}\n"),
        ("p: |\n  [\n    1 //one\n  , \"a\"]\n", &[Set("p/>/0", "b")], "p: |\n  [\n    \"b\" //one\n  , \"a\"]\n"),
        ("{/* c */ \"a\": [1]}", &[Insert("a", 1, "b")], "{/* c */ \"a\": [1, \"b\"]}"),
    ]);
    for edit in [Set("b", "2"), Set("", "2"), Insert("$", 1, "a: 1")] {
        assert_eq!(edited("/**/ {/* c */ \"a\": 1}", &[edit]), Err(Error::AmongJsonComments));
    }
}

#[test]
fn a_new_value_in_json_does_not_touch_the_colon_of_a_bare_key() {
    check(&[
        ("{\"a\":[1],$K:[1]}", &[Set("a", "x"), Set("$/0/$K", "x")], "{\"a\":\"x\",$K: \"x\"}"),
        ("{k:[1]}\n// c\n", &[Set("k", "x")], "{k: \"x\"}\n// c\n"),
    ]);
}

#[test]
fn json_with_placeholders_is_edited_as_json() {
    check(&[
        (
            "{\"a\": $A, \"b\": 1}",
            &[Set("b", "x"), Set("c", "{d: e}")],
            "{\"a\": $A, \"b\": \"x\", \"c\": {\"d\": \"e\"}}",
        ),
        ("{\"a\": {{ .a }}, \"b\": __B__}", &[Set("c", "x")], "{\"a\": {{ .a }}, \"b\": __B__, \"c\": \"x\"}"),
        ("[$A, 1]", &[Insert("", 2, "x")], "[$A, 1, \"x\"]"),
        ("{a: $A}", &[Set("b", "x")], "{a: $A, b: x}"),
        ("[$A, b]", &[Insert("", 2, "x")], "[$A, b, x]"),
    ]);
}

#[test]
fn a_bare_value_that_ends_in_a_colon_stays_a_value() {
    check(&[("[a:, b ]", &[Remove("1")], "[a:, ]"), ("[a:, b]", &[Remove("1")], "[a:]")]);
}

#[test]
fn a_bare_dash_that_becomes_the_last_entry_stays_a_value() {
    check(&[
        ("[ -, b ]", &[Remove("1")], "[ -, ]"),
        ("[-, b]", &[Remove("1")], "[-]"),
        ("[ -,b ]", &[Keep("", &[1, 0])], "[ b,-, ]"),
        ("{ a: -, b: 1 }", &[Remove("b")], "{ a: -, }"),
        ("[\n---,\nb\n]", &[Remove("1")], "[\n---,\n]"),
        ("[ a-, b ]", &[Remove("1")], "[ a- ]"),
    ]);
}

#[test]
fn a_bare_value_that_comes_to_start_a_line_stays_a_value() {
    check(&[
        ("[\na, --- b]", &[Remove("0")], "[\n --- b]"),
        ("[\na, ... ]", &[Remove("0")], "[\n ... ]"),
        ("[\na, ---b]", &[Remove("0")], "[\n---b]"),
        ("[\u{feff},\nb]", &[Insert("", 0, "x")], "[x,\n \u{feff},\nb]"),
    ]);
}

#[test]
fn a_tag_stays_over_a_value_of_its_type() {
    check(&[
        ("a: !Sub x\nb: !!str x\n", &[Set("a", "z"), Set("b", "w"), Set("b", "z")], "a: !Sub z\nb: !!str z\n"),
        ("a: !!int 1\nb: !!float 1.5\n", &[Set("a", "2"), Set("b", "2")], "a: !!int 2\nb: !!float 2\n"),
        ("a: !Sub >\n  x\n  z\n\n  w\n", &[Set("a", "\"x z\\nv\\n\"")], "a: !Sub >\n  x\n  z\n\n  v\n"),
        (
            "a: !!str x\nb: !!int 1\nc: !Ref x\n",
            &[Set("a", "1"), Set("b", "x"), Set("c", "[x]")],
            "a: 1\nb: x\nc:\n- x\n",
        ),
    ]);
    let (tree, _, root) = parse_root("[!Sub a, !!str 1, !!int 1, 'a']");
    assert_eq!(tree.items(root).map(|id| tree.is_string_by_tag(id)).collect::<Vec<_>>(), [true, true, false, false]);
}

#[test]
fn an_edited_key_goes_after_a_merge_that_would_override_it() {
    let text = |entries| format!("b: &b {{a: 0, m: {{}}}}\nc:\n{entries}");
    let before = text("  # why\n  a: 1\n  m: {k: 1}\n  z: 1\n  <<: *b\n  last: 1\n");
    check(&[
        (
            &before,
            &[Set("c/a", "3"), Set("c/a", "2")],
            &text("  m: {k: 1}\n  z: 1\n  <<: *b\n  # why\n  a: 2\n  last: 1\n"),
        ),
        (&before, &[Set("c/a", "1")], &text("  m: {k: 1}\n  z: 1\n  <<: *b\n  # why\n  a: 1\n  last: 1\n")),
        (&before, &[Set("c/m/k", "2")], &text("  # why\n  a: 1\n  z: 1\n  <<: *b\n  m: {k: 2}\n  last: 1\n")),
        (&before, &[SetNode("c/z", "2")], &before.replace("z: 1", "z: 2")),
        ("{a: 1, <<: {a: 0}}", &[SetNode("a", "2")], "{<<: {a: 0}, a: 2}"),
        ("{<<: {a: 0}, a: 1}", &[SetNode("a", "2")], "{<<: {a: 0}, a: 2}"),
    ]);
    assert_eq!(edited("{a: &a 1, b: *a, <<: {a: 0}}", &[SetNode("a", "2")]), Err(Error::BeforeMergeKey("a".into())));
}
