//! Tests of lookups, and of the methods that take text out of a tree.

use super::script::{Edit, open_strings, path, value};
use super::{parse, parse_root};
use crate::yaml::{NotEmbedded, ScalarKind};

#[test]
fn scalars_resolve_as_in_kubernetes() {
    for (kind, texts) in [
        (ScalarKind::Null, &["", "~", "null", "NULL"][..]),
        (ScalarKind::Bool, &["no", "y", "On", "TRUE"]),
        (ScalarKind::Int, &["0", "-7", "0644", "0o17", "0x_1", "1_000"]),
        (ScalarKind::Float, &["1.10", "1e3", "08", "1.", ".5", "+.inf", "1_0.5"]),
        (ScalarKind::String, &["nO", "1:20", "1.2.3", ".5_", "_1", "-.nan", "1e999", "2001-12-14"]),
    ] {
        for text in texts {
            assert_eq!(ScalarKind::of_plain(text), kind, "{text}");
        }
    }
}

#[test]
fn own_keys_come_before_merged_ones_and_earlier_merges_before_later() {
    let (tree, _, root) = parse_root("a: &a {x: 1, z: 1}\nb: &b {<<: *a, z: 2, w: 2}\nc: {w: 3, <<: [*b, *a]}\n");
    assert_eq!(tree.value(tree.get(root, "c").unwrap()).unwrap(), value("{x: 1, z: 2, w: 3}"));
}

#[test]
fn a_hidden_entry_is_written_but_not_seen() {
    let (mut tree, source, root) = parse_root("m:\n  secret: 1\n  a: 2\n");
    let map = tree.get(root, "m").unwrap();
    tree.hide(tree.entry(map, "secret").unwrap().key);
    assert_eq!(tree.value(map).unwrap(), value("a: 2"));
    Edit::Set("m", "b: 3").apply(&mut tree, source).unwrap();
    assert_eq!(tree.write(source), "m:\n  secret: 1\n  b: 3\n");
    Edit::Remove("m/b").apply(&mut tree, source).unwrap();
    assert_eq!(tree.write(source), "m:\n  secret: 1\n");
}

#[test]
fn one_document_is_written_without_its_markers() {
    let (mut tree, source) = parse("\u{feff}# c\na: 1\n...\n--- # d\nb: 2\n---\nc: |\n  x");
    Edit::Set("$/1/b", "3").apply(&mut tree, source).unwrap();
    tree.terminate(source);
    let texts: Vec<String> = tree.documents(source).map(|root| tree.write_document(root)).collect();
    assert_eq!(texts, ["# c\na: 1\n", "# d\nb: 3\n", "c: |-\n  x\n"]);
}

#[test]
fn writing_in_pieces_gives_the_same_text() {
    let (mut tree, source) = parse(&format!("{}z: 1", "- é: |+\n    x\n\n".repeat(20_000)).replace("z: 1", "- z"));
    Edit::Remove("7000").apply(&mut tree, source).unwrap();
    let mut pieces = Vec::new();
    tree.write_to(source, &mut |piece| pieces.push(piece.to_string()));
    assert!(pieces.len() > 2 && pieces.concat() == tree.write(source));
}

#[test]
fn the_original_is_there_after_edits() {
    let (mut tree, source, root) = parse_root("a: &k [1]\nb: *k\nc: 2\n");
    for edit in [Edit::Insert("a", 0, "0"), Edit::Remove("c")].iter() {
        edit.apply(&mut tree, source).unwrap();
    }
    let original = tree.original(root);
    assert_eq!(tree.value(original).unwrap(), value("{a: [1], b: [1], c: 2}"));
}

#[test]
fn a_position_within_a_string_is_one_in_the_file() {
    let (mut tree, _, root) = parse_root("a: 1\np: |\n  b: 2\n  c: '{\"é\": 3}'\n");
    let at = path("p/>/c/>/é");
    open_strings(&mut tree, root, &at).unwrap();
    let (_, position) = tree.position(tree.find(root, &at).unwrap()).unwrap();
    assert_eq!((position.line, position.column), (4, 13));
}

#[test]
fn a_string_that_holds_no_document_leaves_nothing_behind() {
    let (mut tree, _, root) = parse_root("a: words\nb: '[1'\n");
    let size = (tree.text.len(), tree.nodes.len());
    assert!(matches!(tree.embedded(tree.get(root, "a").unwrap()), Err(NotEmbedded::NotACollection)));
    assert!(matches!(tree.embedded(tree.get(root, "b").unwrap()), Err(NotEmbedded::Syntax(_))));
    assert_eq!((tree.text.len(), tree.nodes.len()), size);
}

#[test]
fn a_pair_with_no_key_may_start_at_the_margin() {
    let (tree, _, root) = parse_root("a: [b,\n: c]\n");
    assert_eq!(tree.value(root).unwrap(), value("{a: [b, {'': c}]}"));
}

#[test]
fn a_byte_order_mark_ends_a_block_of_text() {
    let (tree, _, root) = parse_root("a: |+\n  x\n\u{feff}\nb: 1\n");
    assert_eq!(tree.get_text(root, "a").unwrap(), "x\n");
}

#[test]
fn a_comment_after_an_empty_root_block_stays_a_comment_when_documents_are_added() {
    let (mut tree, source) = parse("|\n   \n # c\n");
    tree.insert_at(tree.stream(source), &[], 0, &[value("[a]")]).unwrap();
    assert!(tree.write(source).ends_with("---\n|\n   \n # c\n"));
}

#[test]
fn a_copy_gets_its_aliases_merge_keys_and_bare_dates_back() {
    let (tree, _, root) = parse_root("a: &k\n  d: 2001-12-14\nb:\n  <<: *k\nc: [*k, '*k']\n'<<': 1\n");
    let restored = tree.restore_aliases(root, tree.value(root).unwrap(), "n", &[]);
    assert_eq!(restored.to_yaml().unwrap(), "a: &n3\n  d: 2001-12-14\nb:\n  <<: *n3\nc: [*n3, '*k']\n\"<<\": 1\n");
}
