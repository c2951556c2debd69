//! Tests of the exact text that edits give.

use super::script::Edit::*;
use super::script::check;

#[test]
fn a_scalar_keeps_its_quotes_and_comment() {
    check(&[
        ("a: 1  # c\nb: 2\n", &[Set("a", "3")], "a: 3  # c\nb: 2\n"),
        ("a: 'x'\n", &[Set("a", "it's")], "a: 'it''s'\n"),
        ("a: \"x\"\n", &[Set("a", "z")], "a: \"z\"\n"),
        ("a: \"x\"\n", &[Set("a", "3")], "a: 3\n"),
        ("a: x\n", &[Set("a", "\"no\"")], "a: \"no\"\n"),
        ("a:    x\n", &[Set("a", "z")], "a:    z\n"),
        ("a:\n  x\n", &[Set("a", "z")], "a:\n  z\n"),
        ("a: # c\nb: 1\n", &[Set("a", "z")], "a: z # c\nb: 1\n"),
        ("a: \"x\"# c\n", &[Set("a", "1")], "a: 1 # c\n"),
        ("a: !Ref x\n", &[Set("a", "z")], "a: !Ref z\n"),
        ("a: !Ref x\n", &[Set("a", "2")], "a: 2\n"),
        ("- x\t# c\n", &[Set("0", "a: 1")], "- # c\n  a: 1\n"),
        ("a: !!str 1\n", &[Set("a", "2")], "a: 2\n"),
        ("a: 0x10\n", &[Set("a", "0x10")], "a: 0x10\n"),
        ("a: x\n  z\nb: 1\n", &[Set("a", "w")], "a: w\nb: 1\n"),
    ]);
}

#[test]
fn several_lines_make_a_block() {
    check(&[
        ("a: x # c\nb: 1\n", &[Set("a", r#""p\nq\n""#)], "a: | # c\n  p\n  q\nb: 1\n"),
        ("a: 'x'\n", &[Set("a", r#""p\nq""#)], "a: |-\n  p\n  q\n"),
        ("a: x\n\nb: 1\n", &[Set("a", r#""p\n\n""#)], "a: |+\n  p\n\nb: 1\n"),
        ("- x\n", &[Set("0", r#"" p\nq""#)], "- |2-\n   p\n  q\n"),
        ("a: [x]\n", &[Set("a/0", r#""p\nq""#)], "a: [\"p\\nq\"]\n"),
        ("a: |\n    p\n    q\n", &[Set("a", r#""p\nr\n""#)], "a: |\n    p\n    r\n"),
        ("a: |\n    p\n    q\n", &[Set("a", r#""p\nq""#)], "a: |-\n    p\n    q\n"),
        ("a: >-\n  p q\n  r s\n", &[Set("a", "p q r t")], "a: >-\n  p q\n  r t\n"),
        ("a: >\n  p\n", &[Set("a", "q")], "a: >-\n  q\n"),
        ("a: | # c\n  p\nb: 1\n", &[Set("a", "1")], "a: 1 # c\nb: 1\n"),
        ("a: x\n  # c\nb: 1\n", &[Set("a", r#""p\nq""#)], "a: |-\n  p\n  q\n# c\nb: 1\n"),
    ]);
}

#[test]
fn new_text_looks_like_its_neighbours() {
    check(&[
        ("a:\n    b: 1\n", &[Set("c", "{d: {e: 1}}")], "a:\n    b: 1\nc:\n    d:\n        e: 1\n"),
        ("a:\n- 1\n", &[Set("b", "[2]")], "a:\n- 1\nb:\n- 2\n"),
        ("a:\n  - 1\n", &[Set("b", "[{c: 1, d: 2}]")], "a:\n  - 1\nb:\n  - c: 1\n    d: 2\n"),
        ("-   a: 1\n    b: 2\n", &[Insert("", 1, "{c: 1, d: 2}")], "-   a: 1\n    b: 2\n-   c: 1\n    d: 2\n"),
        ("-   a: 1\n", &[Set("0", "{c: 1, d: 2}")], "-   c: 1\n    d: 2\n"),
        ("- 'a'\n", &[Insert("", 1, "b")], "- 'a'\n- 'b'\n"),
        ("- \"1\"\n", &[Insert("", 1, "b")], "- \"1\"\n- b\n"),
        ("\"a\": \"x\"\n\"b\": \"z\"\n", &[Set("c", "w")], "\"a\": \"x\"\n\"b\": \"z\"\n\"c\": \"w\"\n"),
        ("- {a: 1}\n", &[Insert("", 1, "a: 2")], "- {a: 1}\n- {a: 2}\n"),
        ("- { a: 1 }\n", &[Set("0/b", "2")], "- { a: 1, b: 2 }\n"),
        ("- a\n\n- b\n", &[Insert("", 2, "c")], "- a\n\n- b\n\n- c\n"),
        ("a: {}\n", &[Set("a/b", "1")], "a:\n  b: 1\n"),
        ("a: [] # c\n", &[Insert("a", 0, "x")], "a: [x] # c\n"),
        ("a: []\n", &[Insert("a", 0, "b: 1")], "a:\n- b: 1\n"),
        ("a: [x]\n", &[Set("a", "[x, z]")], "a: [x, z]\n"),
        ("a:\n  - x # c\n  - z\n", &[Set("a", "[w, x]")], "a:\n  - w\n  - x # c\n"),
        ("a: 1\r\nb: 2\n", &[Set("a", "[x]")], "a:\r\n- x\r\nb: 2\n"),
        ("\u{feff}a: 1\nb: 2\n", &[Remove("a"), Set("c", "3")], "\u{feff}b: 2\nc: 3\n"),
        ("\u{feff}\u{feff}a: 1\nb: 2\n", &[Remove("a"), Set("c", "3")], "\u{feff}\u{feff}b: 2\nc: 3\n"),
    ]);
}

#[test]
fn comments_come_along_and_go_away() {
    check(&[
        ("a: 1\n", &[Set("b", "c: 1 # x\n# above\nd: 2")], "a: 1\nb:\n  c: 1 # x\n  # above\n  d: 2\n"),
        ("a: 1\n# about b\nb: 2 # c\nc: 3\n", &[Remove("b")], "a: 1\nc: 3\n"),
        ("# file\na: 1\nb: 2\n", &[Remove("a")], "# file\nb: 2\n"),
        ("a: 1\n\n# section\n\nb: 2\nc: 3\n", &[Remove("b")], "a: 1\n\n# section\n\nc: 3\n"),
        ("a:\n  b: 1\n  # c: 2\nd: 3\n", &[Remove("a")], "d: 3\n"),
        ("a: 1\n\nb: 2\n\nc: 3\n", &[Remove("b")], "a: 1\n\nc: 3\n"),
        ("a: 1\nb: 2\n\nc: 3\n", &[Remove("c")], "a: 1\nb: 2\n"),
        ("l:\n# one\n- a\n# two\n- b # c\n", &[Keep("l", &[1, 0])], "l:\n# two\n- b # c\n# one\n- a\n"),
        ("a: 1\n# end\n", &[Set("b", "2")], "a: 1\nb: 2\n# end\n"),
        (
            "- n: a # c\n  i: 'x' # d\n- n: b\n",
            &[Set("", "[{n: c}, {n: a, i: z}]")],
            "- n: c\n- n: a # c\n  i: 'z' # d\n",
        ),
        ("- op: a # c\n  i: 1\n- op: a\n", &[Set("", "[{op: a, i: 2}]")], "- op: a\n  i: 2\n"),
        ("a:\n  # why\n  x\nb: 1\n", &[Set("a", "[q]")], "a:\n- q\n  # why\nb: 1\n"),
        ("a:\n  # c: 2\n\n  b: 1\n", &[Remove("a/b")], "a: {}\n  # c: 2\n"),
        ("a: # c\n  b: 1 # d\n", &[Set("a", "2")], "a: 2 # c\n"),
    ]);
}

#[test]
fn removing_the_last_child_leaves_brackets() {
    check(&[
        ("a:\n  b: 1\nc: 2\n", &[Remove("a/b")], "a: {}\nc: 2\n"),
        ("a: # c\n# about x\n- x # d\nc: 2\n", &[Remove("a/0")], "a: [] # c\nc: 2\n"),
        ("- a: 1\n- b\n", &[Remove("0/a")], "- {}\n- b\n"),
        ("a: 1 # c\n", &[Remove("a")], "{}\n"),
        ("a: [\n  x,\n]\n", &[Remove("a/0")], "a: []\n"),
        ("a: &k\n  b: 1\n", &[Remove("a/b")], "a: &k {}\n"),
        ("a:\n  b: 1\n", &[Remove("a/b"), Set("a/c", "2")], "a:\n  c: 2\n"),
    ]);
}

#[test]
fn the_first_key_shares_its_line_with_the_dash() {
    check(&[
        ("- a: 1\n  b: 2\n", &[Remove("0/a")], "- b: 2\n"),
        ("- a: 1 # c\n\n  b: 2\n", &[Remove("0/a")], "- b: 2\n"),
        ("- a: 1\n  # about b\n  b: 2\n", &[Remove("0/a")], "- # about b\n  b: 2\n"),
        ("- - a\n  - b\n", &[Keep("0", &[1, 0])], "- - b\n  - a\n"),
        ("- - a\n", &[Insert("0", 0, "b")], "- - b\n  - a\n"),
        ("- a: 1\n", &[Set("0/a", "{b: 1}")], "- a:\n    b: 1\n"),
    ]);
}

#[test]
fn a_block_scalar_keeps_its_text_when_entries_follow() {
    check(&[
        ("a: |\n  x\n", &[Set("b", "1")], "a: |\n  x\nb: 1\n"),
        ("a: |+\n  x\n\n", &[Set("b", "1")], "a: |+\n  x\n\nb: 1\n"),
        ("a: |+\n  x\nb: 1\n\nc: 2\n", &[Remove("b")], "a: |+\n  x\nc: 2\n"),
        ("a: |\n  x", &[Set("b", "1")], "a: |-\n  x\nb: 1"),
        ("a: >\n    \n  # c\nb: 1\n", &[Set("b", "2")], "a: >\n    \n  # c\nb: 2\n"),
        ("a: 1\nb: |", &[Remove("a")], "b: |"),
        ("a: |\n  x\n  \t", &[Set("b", "1")], "a: |-\n  x\n  \t\nb: 1"),
        ("? |\n  x", &[Set("x", "1")], "? |-\n  x\n: 1"),
        ("a: |\n  x\nb: 1", &[Remove("b")], "a: |\n  x\n"),
        ("- |\n  x\n  # text\n", &[Insert("", 1, "z")], "- |\n  x\n  # text\n- z\n"),
    ]);
}

#[test]
fn flow_collections_keep_their_commas_right() {
    check(&[
        ("a: [x, z]\n", &[Insert("a", 1, "p,q")], "a: [x, \"p,q\", z]\n"),
        ("a: [x, z]\n", &[Remove("a/0")], "a: [z]\n"),
        ("a: [ x, z ]\n", &[Remove("a/1")], "a: [ x ]\n"),
        ("a: [x,z,]\n", &[Insert("a", 2, "w")], "a: [x,z,w,]\n"),
        ("a: [\n  x, # c\n  z # d\n]\n", &[Insert("a", 2, "w")], "a: [\n  x, # c\n  z, # d\n  w\n]\n"),
        ("a: [\n  x, # c\n  z # d\n]\n", &[Remove("a/1")], "a: [\n  x # c\n]\n"),
        ("a: [\n  x, # c\n  # e\n  z\n]\n", &[Remove("a/0")], "a: [\n  # e\n  z\n]\n"),
        ("a: {b, c: }\n", &[Set("a/b", "1"), Set("a/c", "2")], "a: {b: 1, c: 2 }\n"),
        ("a: {b: , c: 1}\n", &[Remove("a/c")], "a: {b: }\n"),
        ("a: {b: }\n", &[Set("a/c", "1")], "a: {b: , c: 1 }\n"),
        ("a: [b: , c]\n", &[Insert("a", 1, "d")], "a: [b: , d, c]\n"),
        ("a: [b: , c]\n", &[Remove("a/1")], "a: [b: ]\n"),
        ("? a\nb: 1\n: c\n", &[Remove("b")], "? a\n:\n: c\n"),
        ("a: [\"x\"]\n", &[Insert("a", 1, ".inf"), Insert("a", 1, "z")], "a: [\"x\", \"z\", .inf]\n"),
        ("a: [p, q,\n    r, s]\n", &[Remove("a/2")], "a: [p, q,\n    s]\n"),
        ("a: [ # c\n]\n", &[Insert("a", 0, "x")], "a: [ # c\n  x\n]\n"),
        ("a: &k b\nc: {*k}\n", &[Set("c/b", "1")], "a: &k b\nc: {*k : 1}\n"),
        ("a: {b\n  c}\n", &[Set("a/b c", "1")], "a: {? b\n  c: 1}\n"),
        ("a: [\u{feff}x, z]\n", &[Remove("a/0")], "a: [z]\n"),
        ("a: [b: 1]\n", &[Set("a/0/c", "2")], "a: [{b: 1, c: 2}]\n"),
    ]);
}

#[test]
fn a_tab_on_an_empty_line_stays_only_where_go_yaml_allows_it() {
    check(&[
        ("a: x\n \t\nb: 1\n", &[Set("a", "[]")], "a: []\n\nb: 1\n"),
        ("a: 'x'\nb: 1\n \t\n", &[Remove("b")], "a: 'x'\n\n"),
        ("a: x\n \t\nb: 1\nc: 2\n", &[Set("d", "3")], "a: x\n \t\nb: 1\nc: 2\nd: 3\n"),
    ]);
}

#[test]
fn json_stays_json() {
    check(&[
        ("{\"a\":1}", &[Set("b", "{c: [x, yes, 0x10]}")], "{\"a\":1,\"b\":{\"c\":[\"x\",true,16]}}"),
        ("{\n\t\"a\": 1\n}\n", &[Set("b", "[x]")], "{\n\t\"a\": 1,\n\t\"b\": [\n\t\t\"x\"\n\t]\n}\n"),
        ("{\n  \"a\": {}\n}\n", &[Set("a/b", "x")], "{\n  \"a\": {\n    \"b\": \"x\"\n  }\n}\n"),
        ("{\"a\": 1, \"b\": 2}", &[Remove("a"), Set("b", "x")], "{\"b\": \"x\"}"),
        ("{}", &[Set("a", "x")], "{\"a\": \"x\"}"),
    ]);
}

#[test]
fn a_string_in_brackets_never_becomes_a_comment_of_json() {
    check(&[
        (r#"{"a": b, c: d}"#, &[Set("c", "/*")], r#"{"a": b, c: "/*"}"#),
        (r#"{"a": b, c: d}"#, &[Set("c", "1//2")], r#"{"a": b, c: "1//2"}"#),
        (r#"{"a": b, c: d}"#, &[Set("c", "{x //z: 1}")], r#"{"a": b, c: {"x //z": 1}}"#),
        (r#"{"a": b, c: d}"#, &[Set("c", "http://x/*")], r#"{"a": b, c: http://x/*}"#),
        ("a: b\n", &[Set("a", "/*")], "a: /*\n"),
    ]);
}

#[test]
fn a_no_break_space_is_text_and_not_white_space() {
    check(&[
        ("\u{a0}\nb\n", &[Insert("$", 0, "a: 1")], "a: 1\n---\n\u{a0}\nb\n"),
        ("\u{a0}#b: 2\n\nc: 3\n", &[Insert("$", 0, "a: 1")], "a: 1\n---\n\u{a0}#b: 2\n\nc: 3\n"),
        ("a: 1\n---\n\u{3000}#b: 2\n\nc: 3\n", &[Remove("$/0")], "\u{3000}#b: 2\n\nc: 3\n"),
        ("a:\n  \u{a0}#b: 2\n", &[Set("a", "[x]")], "a:\n- x\n"),
    ]);
}

#[test]
fn a_missing_final_newline_stays_missing() {
    check(&[
        ("a: 1", &[Set("a", "2")], "a: 2"),
        ("a: 1", &[Set("b", "2")], "a: 1\nb: 2"),
        ("a: 1\nb: 2", &[Remove("b")], "a: 1"),
        ("- a\n- b # c", &[Keep("", &[1, 0])], "- b # c\n- a"),
        ("a: 1", &[Set("a", r#""x\n""#)], "a: |\n  x\n"),
    ]);
}

#[test]
fn aliases_are_expanded_only_where_they_must_be() {
    check(&[
        ("a: &k 1\nb: *k\n", &[SetNode("a", "2")], "a: &k 2\nb: *k\n"),
        ("a: &k 1\nb: *k # c\n", &[Set("a", "2")], "a: &k 2\nb: 1 # c\n"),
        ("a: &k 1\nb: *k\nc: *k\n", &[Set("b", "2")], "a: &k 1\nb: 2\nc: *k\n"),
        ("a: &k\n  x: 1\nb: *k\n", &[Set("b/z", "2")], "a: &k\n  x: 1\nb:\n  x: 1\n  z: 2\n"),
        ("a: &k [1]\nb: *k\n", &[Remove("a")], "b: [1]\n"),
        ("a: &k\n*k : 1\n", &[Set("a", "x")], "a: &k x\n\"\" : 1\n"),
        ("a: &k {x: 1}\nb:\n  <<: *k\n", &[Set("b/x", "2")], "a: &k {x: 1}\nb:\n  <<: *k\n  x: 2\n"),
        ("a: &k {x: 1}\nb:\n  <<: *k\n", &[Set("b/x", "1")], "a: &k {x: 1}\nb:\n  <<: *k\n"),
        ("a: &k {x: 1, z: 2}\nb:\n  <<: *k\n  w: 3\n", &[Remove("b/x")], "a: &k {x: 1, z: 2}\nb:\n  z: 2\n  w: 3\n"),
        ("a: &k {x: 1}\nb:\n  <<: *k\n", &[Set("a/x", "2")], "a: &k {x: 2}\nb:\n  x: 1\n"),
        ("- [&k a, *k]\n- b\n", &[Keep("", &[1, 0])], "- b\n- [&k a, *k]\n"),
        ("a: &k 1\nb:\n- *k\n- &k 2\n", &[Keep("b", &[1, 0])], "a: &k 1\nb:\n- &k 2\n- 1\n"),
        ("a: [&k 1, &k 2]\nb: *k\n", &[Keep("a", &[1, 0])], "a: [&k 2, &k 1]\nb: 2\n"),
        ("- &k a\n- *k\n", &[Keep("", &[1, 0])], "- a\n- &k a\n"),
    ]);
}

#[test]
fn strings_hold_documents() {
    check(&[
        ("p: |\n  a: 1 # c\n\n  b: 2\n", &[Set("p/>/a", "3")], "p: |\n  a: 3 # c\n\n  b: 2\n"),
        ("p: |-\n  a: 1\nq: 1\n", &[Set("p/>/b", "[x]")], "p: |-\n  a: 1\n  b:\n  - x\nq: 1\n"),
        ("p: |\n  a: 1\n  b: 2\n", &[Remove("p/>/a")], "p: |\n  b: 2\n"),
        ("p: |\n    a: 1\n    b: 2\n", &[Remove("p/>/b")], "p: |\n    a: 1\n"),
        ("p: >\n  {\"a\": 1,\n  \"b\": 2}\n", &[Set("p/>/b", "x")], "p: >\n  {\"a\": 1,\n  \"b\": \"x\"}\n"),
        ("p: >\n  a: 1\n\n  b: 2\n", &[Set("p/>/c", "3")], "p: >\n  a: 1\n\n  b: 2\n\n  c: 3\n"),
        ("p: '{\"a\": \"x\"}'\n", &[Set("p/>/a", "it's")], "p: '{\"a\": \"it''s\"}'\n"),
        ("p: \"a: \\u00e9\\nb: 1\\n\"\n", &[Set("p/>/b", "2")], "p: \"a: \\u00e9\\nb: 2\\n\"\n"),
        ("p: \"{\\\"a\\\":1}\"\n", &[Set("p/>/b", "x")], "p: \"{\\\"a\\\":1,\\\"b\\\":\\\"x\\\"}\"\n"),
        ("p: 'a: 1'\n", &[Set("p/>/b", "2")], "p: |-\n  a: 1\n  b: 2\n"),
        ("p: |\n  q: |\n    r: '[1]'\n", &[Insert("p/>/q/>/r/>", 1, "2")], "p: |\n  q: |\n    r: '[1, 2]'\n"),
        ("p: |\n  a: 1\n  ---\n  a: 2\n", &[Set("p/>/1/a", "3")], "p: |\n  a: 1\n  ---\n  a: 3\n"),
        ("p: &k |\n  a: 1\nq: *k\n", &[Set("q/>/a", "2")], "p: &k |\n  a: 1\nq: |\n  a: 2\n"),
        ("{\"p\": \"a: 1\\n\"}", &[Set("p/>/b", "2")], "{\"p\": \"a: 1\\nb: 2\\n\"}"),
    ]);
}

#[test]
fn documents_come_and_go() {
    check(&[
        ("a: 1\n---\nb: 2\n", &[Remove("$/0")], "b: 2\n"),
        ("---\na: 1\n---\nb: 2\n", &[Remove("$/0")], "---\nb: 2\n"),
        ("a: 1\n---\nb: 2\n---\nc: 3\n", &[Remove("$/1")], "a: 1\n---\nc: 3\n"),
        ("# licence\n\n# about a\na: 1\n---\nb: 2\n", &[Remove("$/0")], "# licence\n\nb: 2\n"),
        ("a: 1\n...\n%YAML 1.1\n---\nb: 2\n", &[Remove("$/1")], "a: 1\n...\n"),
        ("a: 1\n", &[Insert("$", 1, "b: [x]")], "a: 1\n---\nb:\n- x\n"),
        ("a: 1\n", &[Insert("$", 0, "b: 2")], "b: 2\n---\na: 1\n"),
        ("a: 1", &[Insert("$", 1, "b: 2")], "a: 1\n---\nb: 2\n"),
        ("!!str\n---\na: 1\n", &[Remove("$/0")], "a: 1\n"),
        ("", &[Insert("$", 0, "b: 2")], "b: 2\n"),
        ("# only\n", &[Insert("$", 0, "b: 2")], "# only\nb: 2\n"),
        ("a: 1\n---\nb: 2\n", &[Keep("$", &[1, 0])], "b: 2\n---\na: 1\n"),
        ("a: 1\n", &[Set("", "[x, z]")], "- x\n- z\n"),
        ("---\n# c\n---\na: 1\n", &[Set("$/0", "b: 1")], "---\nb: 1\n# c\n---\na: 1\n"),
    ]);
}

#[test]
fn a_comment_goes_beside_its_value() {
    check(&[
        ("a: 1\n", &[Comment("a", "# m")], "a: 1 # m\n"),
        ("a: 1  \n", &[Comment("a", "# m")], "a: 1 # m\n"),
        ("a: 1   # old\n", &[Comment("a", "# m")], "a: 1   # m\n"),
        ("a:\n- x\n", &[Comment("a", "# m")], "a: # m\n- x\n"),
        ("a: [x]\n", &[Comment("a", "# m")], "a: [x] # m\n"),
        ("a: |\n  x\n", &[Comment("a", "# m")], "a: | # m\n  x\n"),
        ("a:\nb: 1\n", &[Comment("a", "# m")], "a: # m\nb: 1\n"),
        ("a: {b: 1, c: [x]}\n", &[Comment("a/b", "# m")], "a:\n  b: 1 # m\n  c: [x]\n"),
        ("p: |\n  a: 1\n", &[Comment("p/>/a", "# m")], "p: |\n  a: 1 # m\n"),
        ("a: &k {b: [x]}\nc: *k\n", &[Comment("c/b/0", "# m")], "a: &k\n  b:\n  - x # m\nc: *k\n"),
        ("a: 1\n", &[Comment("a", "# m"), Set("a", "2")], "a: 2 # m\n"),
    ]);
}
