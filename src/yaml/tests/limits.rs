//! Tests that passing a limit gives an error that names it, and that work grows in step with the input.

use super::script::Edit::{self, *};
use super::script::edited;
use super::{parse, parse_root};
use crate::yaml::limits::MAX_EMBEDDING;
use crate::yaml::{Error, MAX_DEPTH, Tree};

fn refusal(text: String) -> String {
    Tree::default().parse(text).unwrap_err().message
}

fn nested(depth: usize) -> String {
    format!("{}x{}", "[".repeat(depth), "]".repeat(depth))
}

#[test]
fn nesting_is_limited() {
    for text in [nested(MAX_DEPTH + 1), "- ".repeat(100_000), "? ".repeat(100_000), "{a: ".repeat(100_000)] {
        assert_eq!(refusal(text), Error::TooDeep.to_string());
    }
    let innermost = "0/".repeat(MAX_DEPTH);
    assert_eq!(edited(&nested(MAX_DEPTH), &[Set(&innermost, "z")]).unwrap(), nested(MAX_DEPTH).replace('x', "z"));
    assert_eq!(edited(&nested(MAX_DEPTH), &[Set(&innermost, "[z]")]), Err(Error::TooDeep));
}

#[test]
fn embedding_is_limited() {
    let text = |levels| {
        (0..levels).fold("a: 1\n".to_string(), |text, _| format!("a: |\n  {}\n", text.trim_end().replace('\n', "\n  ")))
    };
    let edit = |levels| edited(&text(levels), &[Set(&format!("{}a", "a/>/".repeat(levels)), "2")]);
    assert_eq!(edit(MAX_EMBEDDING).unwrap(), text(MAX_EMBEDDING).replace('1', "2"));
    assert_eq!(edit(MAX_EMBEDDING + 1), Err(Error::TooDeeplyEmbedded));
}

#[test]
fn the_deepest_nesting_at_every_level_of_embedding_fits_the_main_thread() {
    let level = |inner: String| format!("{}|\n{}{inner}", "- ".repeat(MAX_DEPTH), " ".repeat(2 * MAX_DEPTH));
    let indented = |text: String| text.replace('\n', &format!("\n{}", " ".repeat(2 * MAX_DEPTH)));
    let text = (0..MAX_EMBEDDING).fold(nested(MAX_DEPTH), |text, _| level(indented(text))) + "\n";
    let at = vec!["0/".repeat(MAX_DEPTH); MAX_EMBEDDING + 1].join(">/");
    let edit = move || assert_eq!(edited(&text, &[Set(&at, "z")]).unwrap(), text.replace('x', "z"));
    std::thread::Builder::new().stack_size(8 << 20).spawn(edit).unwrap().join().unwrap();
}

#[test]
fn doubling_aliases_pass_through_but_are_not_expanded() {
    let levels: String = (1..60).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\n", at - 1)).collect();
    let text = format!("z: 1\na0: &a0 x\n{levels}");
    assert_eq!(edited(&text, &[Set("z", "2")]).unwrap(), text.replacen('1', "2", 1));
    assert!(matches!(edited(&text, &[Set("a59/0/0", "2")]), Err(Error::TooMuchGrowth(_))));
}

#[test]
fn a_list_cannot_keep_doubling() {
    let (mut tree, _, root) = parse_root(&format!("- {}\n", "x".repeat(10_000)));
    let double = |_| tree.insert_at(root, &[], 0, &[tree.value(root)?]);
    assert!(matches!((0..60).try_for_each(double), Err(Error::TooMuchGrowth(_))));
}

#[test]
fn chains_of_merges_are_limited() {
    let chain: String = (1..1000).map(|at| format!("- &a{at} {{<<: *a{}}}\n", at - 1)).collect();
    assert!(refusal(format!("- &a0 {{}}\n{chain}")).contains("limit of 256 mappings"));
}

#[test]
fn nested_flow_keys_are_not_parsed_an_exponential_number_of_times() {
    // The parser counts the tag each time that it passes over the innermost key.
    let (tree, _) = parse(&format!("{}!tag x{}", "[".repeat(100), ": 1]".repeat(100)));
    assert!(tree.used.properties <= 101, "{}", tree.used.properties);
}

#[test]
fn an_edit_to_every_entry_takes_linear_work_and_memory() {
    type Edits = fn(usize) -> (String, fn(&str) -> Edit);
    let cases: [(&str, &str, &str, Edits); 8] = [
        ("", "kN: 1\n", "", |at| (format!("k{at}"), |path| Remove(path))),
        ("<<: {a: 1}\n", "kN: 1\n", "", |at| (format!("new{at}"), |path| Set(path, "[x]"))),
        ("", "- a: 1\n", "", |at| (format!("{at}/b"), |path| Set(path, "{c: [x]}"))),
        ("", "- a: 1\n", "", |at| (format!("{at}/a"), |path| Comment(path, "# m"))),
        ("", "---\na: 1\n", "", |at| (format!("$/{at}/b"), |path| Set(path, "x"))),
        ("[", "{\"a\":\"[\\\"x\\\"]\"},", "1]", |at| (format!("{at}/a/>"), |path| Insert(path, 0, "z"))),
        ("[", "{a: 'it''s a long line, and no edit may look for its end'},", "]", |at| {
            (format!("{at}/a"), |path| Set(path, "it's"))
        }),
        ("p: |\n", "  - a: 1\n", "", |at| (format!("p/>/{at}/b"), |path| Set(path, "x"))),
    ];
    for (head, entry, tail, edits) in cases {
        let cost = |count: usize| {
            let entries: String = (0..count).map(|at| entry.replace('N', &at.to_string())).collect();
            let (mut tree, source) = parse(&format!("{head}{entries}{tail}"));
            for (path, edit) in (0..count).map(edits) {
                edit(&path).apply(&mut tree, source).unwrap();
            }
            assert!(tree.write_checked(source).is_some(), "{entry:?}");
            [tree.budget.used(), tree.grown.get(), tree.node_count(), tree.byte_count()]
        };
        // Quadratic growth would make each cost 100 times as large.
        for (small, large) in cost(100).into_iter().zip(cost(1000)) {
            assert!(large <= 12 * small, "{entry:?}: {small} grows to {large}");
        }
    }
}
