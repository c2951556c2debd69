//! Seeded properties of the setters, on generated manifests.

use fastrand::Rng;

use crate::support::{Outcome, Value, command, documents, run};

const RUNS: u64 = 60;
const DOCUMENTS: usize = 10;
const WORDS: [&str; 14] =
    ["web", "web-1", "1.10", "007", "no", "true", "3", "é😀", "a b", "x.y/z", "1e3", "0x1F", "it's", "$1"];

fn text(random: &mut Rng) -> String {
    let words: Vec<&str> = (0..random.usize(1..4)).map(|_| WORDS[random.usize(..WORDS.len())]).collect();
    words.join(["-", ":", "", "."][random.usize(..4)])
}

fn scalar(random: &mut Rng) -> String {
    let text = text(random);
    match random.usize(..4) {
        0 => format!("\"{text}\""),
        1 => format!("'{}'", text.replace('\'', "''")),
        _ => text,
    }
}

fn mapping(random: &mut Rng, depth: usize) -> String {
    let mut out = String::new();
    for key in 0..random.usize(1..5) {
        let nested = |random: &mut Rng| -> String {
            let indent = " ".repeat(random.usize(1..5));
            mapping(random, depth + 1).lines().map(|line| format!("{indent}{line}\n")).collect()
        };
        out += &match random.usize(..if depth < 3 { 9 } else { 6 }) {
            0 => format!("k{key}:\n- {}\n- {}\n", scalar(random), scalar(random)),
            1 => format!("k{key}: [\"{}\", {}]\n", text(random), random.usize(..5)),
            2 => format!("k{key}: {}\n", ["[p, q]", "\n  - p\n  - q"][random.usize(..2)]),
            3 => format!("# About it.\nk{key}:   {}\n", scalar(random)),
            4 | 5 => format!("k{key}: {}\n", scalar(random)),
            6 => format!("k{key}.yaml: |\n{}", nested(random)),
            _ => format!("k{key}:\n{}", nested(random)),
        };
    }
    out
}

fn attempt(verb: &str, values: &[(String, String)], input: &str) -> Outcome {
    let flags = values.iter().flat_map(|(name, value)| ["--set".into(), format!("{name}={value}")]);
    run(command("inlay").arg(verb).args(flags), input)
}

fn inlay(verb: &str, values: &[(String, String)], input: &str) -> Outcome {
    attempt(verb, values, input).ok()
}

/// The new text, or the old one if the run refuses to guess at the values that are not given.
fn apply_some(values: &[(String, String)], input: &str) -> String {
    let outcome = attempt("apply", values, input);
    if outcome.status == Some(0) {
        return outcome.stdout;
    }
    outcome.fails_with(&["splits in several ways"]);
    input.into()
}

/// Manifests, the values of some setters, and the manifests with markers for those.
fn marked(seed: u64) -> (String, Vec<(String, String)>, String) {
    let random = &mut Rng::with_seed(seed);
    let mut plain = (0..DOCUMENTS).map(|_| mapping(random, 0)).collect::<Vec<_>>().join("---\n");
    if random.bool() {
        plain = plain.replace('\n', "\r\n");
    }
    let words = random.choose_multiple(WORDS, 5);
    let mut values: Vec<_> = words.iter().enumerate().map(|(n, word)| (format!("s{n}"), word.to_string())).collect();
    values.push(("list".into(), "[p, q]".into()));
    let marked = inlay("create-setters", &values, &plain).stdout;
    (plain, values, marked)
}

/// With the documents in strings read too, so that markers there do not count.
fn meaning(value: &mut Value) {
    match value {
        Value::String(text) if text.contains('\n') => {
            *value = documents(text).remove(0);
            meaning(value);
        }
        Value::Sequence(items) => items.iter_mut().for_each(meaning),
        Value::Mapping(entries) => entries.values_mut().for_each(meaning),
        _ => {}
    }
}

#[test]
fn creating_setters_and_applying_the_same_values_changes_nothing() {
    for seed in 0..RUNS {
        let (plain, values, marked) = marked(seed);
        let [before, after] = [&plain, &marked].map(|text| {
            let mut all = Value::Sequence(documents(text));
            meaning(&mut all);
            all
        });
        assert_eq!(before, after, "seed {seed}");
        assert_eq!(inlay("create-setters", &values, &marked).stdout, marked, "seed {seed}");
        assert_eq!(inlay("apply", &values, &marked).stdout, marked, "seed {seed}");
        assert_eq!(apply_some(&values[..2], &marked), marked, "seed {seed}");
    }
}

#[test]
fn applying_twice_equals_applying_once() {
    for seed in RUNS..2 * RUNS {
        let (_, mut values, marked) = marked(seed);
        let random = &mut Rng::with_seed(seed);
        for (name, value) in &mut values {
            *value = if name == "list" { ["", "[r]", "[q, r, p]"][random.usize(..3)].into() } else { text(random) };
            // Over a string with no schema, these would be refused as ambiguous.
            if value == "3" || value == "true" {
                value.push('x');
            }
        }
        let once = inlay("apply", &values, &marked).stdout;
        assert_ne!(once, marked, "seed {seed}");
        assert_eq!(once.matches("kpt-set").count(), marked.matches("kpt-set").count(), "seed {seed}");
        assert_eq!(inlay("apply", &values, &once).stdout, once, "seed {seed}");

        let once = apply_some(&values[..2], &marked);
        assert_eq!(apply_some(&values[..2], &once), once, "seed {seed}");
    }
}
