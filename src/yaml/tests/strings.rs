//! Tests that any string, written anywhere, reads back as that string under YAML 1.1 and 1.2.

use regex::Regex;

use super::generate::{self, pick};
use super::model::{Plain, Reader};
use super::parse_root;
use super::properties::for_each_seed;
use super::script::{open_strings, path};
use crate::yaml::{Step, Style, Value, push_string};

/// Texts, each with the path of a mapping in which the test replaces `k` or adds a key.
const PLACES: &[(&str, &str)] = &[
    ("k: x\nz: 1\n", ""),
    ("k: 'x' # c\n", ""),
    ("- k: \"x\\ty\"", "0"),
    ("k: 'p\n  q'\n", ""),
    ("k: |\n  x\n  word\n\n# c\n", ""),
    ("k: >-\n  x\n  word\nz: 1\n", ""),
    ("k: |+\n  x\n\n", ""),
    ("a: {k: x, z: 1}\n", "a"),
    ("{\"k\": \"x\"}", ""),
    ("p: |\n  k: x\n", "p/>"),
    ("p: >\n  k: x\n\n  z: 1\n", "p/>"),
    ("p: 'k: x'\n", "p/>"),
    ("p: \"k: x\\n\"\n", "p/>"),
    ("p: '{\"k\": \"x\"}'\n", "p/>"),
    ("p: |-\n  q: |\n    {\"k\": 1}\n", "p/>/q/>"),
];

/// The bare words that are not strings, from the type definitions of YAML 1.1.
const NOT_STRINGS: &str = r"(?x) ^(?:
      y|Y|yes|Yes|YES|n|N|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF
    | ~|null|Null|NULL| | << | =
    | [-+]?0b[01_]+ | [-+]?0[0-7_]+ | [-+]?(?:0|[1-9][0-9_]*) | [-+]?0x[0-9a-fA-F_]+
    | [-+]?[1-9][0-9_]*(?::[0-5]?[0-9])+
    | [-+]?(?:[0-9][0-9_]*\.[0-9_]*|\.[0-9_]+)(?:[eE][-+][0-9]+)?
    | [-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+\.[0-9_]*
    | [-+]?\.(?:inf|Inf|INF) | \.(?:nan|NaN|NAN)
    | [0-9]{4}-[0-9]{2}-[0-9]{2}
    | [0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt]|[\ \t]+)[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]*)?
      (?:[\ \t]*(?:Z|[-+][0-9]{1,2}(?::[0-9]{2})?))?
)$";

#[test]
fn a_string_reads_back_from_every_place() {
    let not_strings = Regex::new(NOT_STRINGS).unwrap();
    for_each_seed(10_000, |rng| {
        let (text, (before, at)) = (generate::string(rng), pick(rng, PLACES));
        let mut value = Value::string(&text);
        value.style = pick(rng, &[Style::Auto, Style::Auto, Style::Plain, Style::Single, Style::Literal]);
        // libyaml cannot read a long key unless a `?` marks it, which JSON has not.
        let key = if rng.bool() || (text.len() > 150 && before.contains("{\"")) { "k" } else { &text };
        let (at, (mut tree, source, root)) = (path(at), parse_root(before));
        let mut plain = Plain::from(&tree.value(root).unwrap());
        for length in 0..at.len() {
            plain.at(&at[..length]).open();
        }
        let Plain::Map(entries) = plain.at(&at) else { unreachable!() };
        entries.retain(|(name, _)| name != key);
        entries.push((key.into(), Plain::from(&value)));
        tree.set_at(root, &[&at[..], &[Step::key(key)]].concat(), &value).unwrap();

        let after = tree.write(source);
        let explain = |wrong| format!("{text:?} in {before:?} gives {after:?}: {wrong}");
        for reader in [Reader::Ours, Reader::Serde] {
            reader.finds(std::slice::from_ref(&plain), &after).map_err(explain)?;
        }
        let (mut tree, _, root) = parse_root(&after);
        open_strings(&mut tree, root, &at).unwrap();
        let entry = tree.entry(tree.find(root, &at).unwrap(), key).unwrap();
        let is_misread = |id| tree.style(id) == Style::Plain && not_strings.is_match(&tree.text(id).unwrap());
        if is_misread(entry.key) || is_misread(entry.value) {
            Err(explain("no string in YAML 1.1".into()))
        } else {
            Ok(())
        }
    });
}

#[test]
fn only_strings_that_need_quotes_get_them() {
    let spelled = |text| {
        let mut out = String::new();
        push_string(&mut out, text);
        out
    };
    for text in ["1.2.3", "10.0.0.1:80", "nginx:1.4", "--flag=a,b", "500m", "1Gi", ".", "a#b", "é", "http://x/?a"] {
        assert_eq!(spelled(text), text);
    }
    for text in ["no", "1_000", "1:20", "1e3", "0o7", "._", "<<", "=", "2001-12-14", "2001-12-14 21:59:43.10 -5", "a:"]
    {
        assert_eq!(spelled(text), format!("\"{text}\""));
    }
}
