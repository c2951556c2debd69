//! Tests that each fast path agrees with the general code, and is not taken for input that only
//! resembles its case.

use super::script::{Edit, value};
use super::{generate, parse, parse_root};
use crate::yaml::Tree;

fn numbered(line: &str, count: usize) -> String {
    (0..count).map(|number| line.replace('@', &number.to_string())).collect()
}

#[test]
fn a_repeated_key_is_noticed_among_any_number_of_others() {
    for (count, repeated) in (1..140).flat_map(|count| [0, count / 2, count - 1].map(|at| (count, at))) {
        let (tree, _, root) = parse_root(&format!("{}k{repeated}x: last\n", numbered("k@x: @\n", count)));
        for number in 0..count {
            let found = tree.entry(root, &format!("k{number}x")).unwrap();
            let expected = if number == repeated { "last".into() } else { number.to_string() };
            assert_eq!((found.repeated, tree.text(found.value).unwrap()), (number == repeated, expected.into()));
            assert_eq!(tree.ensure_unique(root, found.key).is_err(), number == repeated);
        }
    }
}

#[test]
fn a_key_is_repeated_in_any_spelling() {
    for again in ["a", "'a'", "\"\\x61\"", "? a\n", "&anchor a", "a "] {
        let (tree, _, root) = parse_root(&format!("a: 1\nb: 2\n{again}: 3\n"));
        assert!(tree.get_unique(root, "a").is_err(), "{again}");
        assert_eq!(tree.get_text(root, "a").unwrap(), "3");
    }
}

#[test]
fn a_word_ends_its_value_only_if_the_next_line_lets_it() {
    for (text, meaning) in [
        ("m:\n  a: b\n   c\n  d: e\n", "m: {a: b c, d: e}"),
        ("m:\n  a: b\n\n   c\n", "m: {a: \"b\\nc\"}"),
        ("m:\n  a: b\n  # c\n  d: e\n", "m: {a: b, d: e}"),
        ("m:\n  a: b\n \t\n  d: e\n", "m: {a: b, d: e}"),
        ("m:\n  a:\n  b:\n   c: d\n", "m: {a: null, b: {c: d}}"),
        ("- a: b\n- c:d\n- e:\n  f: g\n", "[{a: b}, 'c:d', {e: null, f: g}]"),
        ("a:\n  b: c\n--d: e\n", "{a: {b: c}, '--d': e}"),
        ("a: b:c:d # e: f\ng: h:#i\nj: k#l\nm: o", "{a: 'b:c:d', g: 'h:#i', j: 'k#l', m: o}"),
        ("a:\n- --b\n- -1\n- - c\n- d # e\n- f\n  g\nh: i\n", "{a: [--b, -1, [c], d, f g], h: i}"),
        ("- a:b: c\n- d\n\n  e\n- f\n", "[{'a:b': c}, \"d\\ne\", f]"),
        ("a: 'b' # c\nd: [e,\n  f]\ng: {h: i}\n", "{a: b, d: [e, f], g: {h: i}}"),
    ] {
        let (tree, _, root) = parse_root(text);
        assert_eq!(tree.value(root).unwrap(), value(meaning), "{text:?}");
    }
    let (tree, source) = parse("a:\n  b: c\n---\nd:\n  e: f\n...\n");
    assert_eq!(tree.documents(source).count(), 2);
    for text in
        ["m:\n  a: b\n c: d\n", "m:\n  a: b\n   c: d\n", "m:\n  a: b\n \tc: d\n", "m:\n  a:\n    b: c\n   d: e\n"]
    {
        assert!(Tree::default().parse(text.into()).is_err(), "{text:?}");
    }
    for text in ["a: b # c\n d\n", "- b # c\n d\n", "a: b:\nc: d\n", "a: 'b': c\n", "a: [b] : c\n", "a: \"b\" c\n"] {
        assert!(Tree::default().parse(text.into()).is_err(), "{text:?}");
    }
}

#[test]
fn the_items_that_the_parser_lists_are_those_of_each_long_list_until_it_is_edited() {
    let (mut tree, source, root) =
        parse_root(&numbered(&format!("- n: @\n  l:\n{}", numbered("  - x\n  -\n", 30)), 70));
    let inner = tree.get(tree.item(root, 69).unwrap(), "l").unwrap();
    for (list, length) in [(root, 70), (inner, 60)] {
        assert_eq!((tree.len(list), tree.all_items(list)), (length, tree.items(list).collect()));
    }
    Edit::Remove("3").apply(&mut tree, source).unwrap();
    assert_eq!((tree.len(root), tree.all_items(root)), (69, tree.items(root).collect()));
    assert_eq!(tree.get_text(tree.item(root, 60).unwrap(), "n").unwrap(), "61");
}

#[test]
fn the_values_that_are_found_by_their_comments_are_those_that_have_one() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut found = 0;
    for _ in 0..5_000 {
        let mut tree = Tree::default();
        let _ = tree.parse(generate::stream(&mut rng));
        let _ = tree.parse(generate::soup(&mut rng));
        found += tree.check_commented_scalars();
    }
    assert!(found > 100, "{found}");
}

#[test]
fn values_are_found_by_their_comments_only_where_no_other_comment_can_count() {
    let count = |text: &str| {
        let (tree, _, root) = parse_root(text);
        tree.commented_scalars(root, |comment| !comment.contains('$')).map(|found| found.len())
    };
    assert_eq!(count("# x\na: b # \\ # $\n# x\nc:\n- 'd'\t# x\n- e: f # x"), Some(3));
    for text in ["# $\na: b", "a: b\n# $\nc: d", "a: # x\n- b", "a: [b] # x", "a: |\n  # x", "a: \"\\x23\"", "a: b#c"] {
        assert_eq!(count(text), None, "{text:?}");
    }
}
