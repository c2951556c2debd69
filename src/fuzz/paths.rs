//! Checks field paths and JSON pointers through the real functions. A plain path must agree with
//! `serde_json`'s pointers, and any other may write nothing but the given value.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::run;
use crate::krm::{FieldPath, Segment};
use crate::yaml::{MAX_DEPTH, Path, Step};

const NEW: &str = "NEW";

fn document() -> Value {
    json!({"kind": "K", "metadata": {"name": "n"}, "s": {
        "a": "x", "a.b": "y", "a/b": "z", "~": "t", "": "e", "0": "zero", "*": "star",
        "l": [{"k": "v", "w": ["p", "q"]}, {"k": "vv"}, {"k": "v"}], "m": [["i"], []],
        "n": [{"a": {"b": "c"}, "w": "r"}, {"a.b": "d", "w": "s"}], "g[0]": "glued", "q\"]": "quoted",
        "j": "{\"a\": [\"b\"]}", "y": "a:\n- k: v # note\n",
    }})
}

/// Checks the input as a path below the key `s`, in both notations, and its lines as the keys of a
/// printed path.
pub fn paths(data: &[u8]) {
    check_printed(&String::from_utf8_lossy(data));
    let Some(text) = super::printable(data) else { return };
    check_pointer(&format!("/s/{text}"));
    check_field_path(&format!("s{}{text}", if text.starts_with('[') { "" } else { "." }));
}

/// Checks that the path which a message prints parses back to the same steps.
fn check_printed(keys: &str) {
    let keys: Vec<&str> = keys.split('\n').take(MAX_DEPTH).collect();
    let step = |key: &&str| match key.parse::<usize>() {
        Ok(index) if index.to_string() == *key => Step::Index(index),
        _ => Step::key(key),
    };
    let printed = Path(keys.iter().map(step).collect()).to_string();
    let expected = keys.iter().map(|&key| Segment::Name(key.into())).collect();
    assert_eq!(FieldPath::parse(&printed).map(|path| path.segments), Ok(expected), "{printed}");
}

fn edited(config: &Value) -> Option<Value> {
    let (text, _) = run(&document().to_string(), config)?;
    Some(serde_json::from_str(&text).unwrap_or_else(|error| panic!("{config} gave no JSON: {error}: {text}")))
}

fn with_new_at(pointer: &str) -> Option<Value> {
    let mut expected = document();
    *expected.pointer_mut(pointer)? = NEW.into();
    Some(expected)
}

fn check_pointer(pointer: &str) {
    let patched = |operation: Value| {
        edited(&json!({"kind": "ApplyPatches", "patches": [{"target": {"kind": "K"}, "patch": [operation]}]}))
    };
    let replaced = patched(json!({"op": "replace", "path": pointer, "value": NEW}));
    let is_well_escaped = pointer.split('~').skip(1).all(|after| after.starts_with(['0', '1']));
    match with_new_at(pointer).filter(|_| is_well_escaped) {
        Some(expected) => assert_eq!(replaced, Some(expected), "{pointer}"),
        None if pointer.contains(['*', '[']) || pointer.starts_with("/s/j/") || pointer.starts_with("/s/y/") => {
            assert!(replaced.iter().all(|new| only_gains(&document(), new)), "{pointer}: {replaced:?}");
        }
        None => assert_eq!(replaced, None, "{pointer}"),
    }
    let removed = patched(json!({"op": "remove", "path": pointer}));
    assert_eq!(removed.is_some(), replaced.is_some(), "{pointer}");
    let added = patched(json!({"op": "add", "path": pointer, "value": NEW, "createParents": true}));
    assert!(added.iter().all(|new| *new == document() || new.to_string().contains(NEW)), "{pointer}: {added:?}");
}

fn check_field_path(path: &str) {
    for create in [false, true] {
        let target = json!({"select": {"kind": "K"}, "fieldPaths": [path], "options": {"create": create}});
        let new =
            edited(&json!({"kind": "ApplyReplacements", "replacements": [{"sourceValue": NEW, "targets": [target]}]}));
        assert!(new.iter().all(|new| only_gains(&document(), new)), "{path}: {new:?}");
        if let Some(pointer) = pointer_of(path).filter(|it| document().pointer(it).is_some_and(Value::is_string)) {
            assert_eq!(new, with_new_at(&pointer), "{path}");
        }
    }
}

/// Returns the JSON pointer to the same field, if each part of the path has an unambiguous spelling.
fn pointer_of(path: &str) -> Option<String> {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^(?:\.(\w+)|\.?\[(?:([\w./]+)|"([^"\\\n]*)"|'([^']*)'|(a\.b=c|a\.b=d|k=vv))\])"#).unwrap()
    });
    let mut pointer = String::from("/s");
    let mut rest = path.strip_prefix('s')?;
    while !rest.is_empty() {
        let part = PART.captures(rest)?;
        let text = part.iter().skip(1).flatten().next()?.as_str();
        let key = match (pointer.as_str(), part.get(5).map(|_| text)) {
            (_, None) => text,
            ("/s/n", Some("a.b=c")) => "0",
            ("/s/n", Some("a.b=d")) | ("/s/l", Some("k=vv")) => "1",
            _ => return None,
        };
        pointer += &format!("/{}", key.replace('~', "~0").replace('/', "~1"));
        rest = &rest[part[0].len()..];
    }
    Some(pointer)
}

/// Returns whether each old value is still there, or has been replaced by [`NEW`].
fn only_gains(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (_, Value::String(text)) if text.contains(NEW) => true,
        (Value::Object(old), Value::Object(new)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| only_gains(old, new)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() <= new.len() && old.iter().zip(new).all(|(old, new)| only_gains(old, new))
        }
        _ => old == new,
    }
}

#[test]
fn paths_change_only_what_they_name() {
    let words = ["a", "l", "j", "y", "w", "k", "/", "/", ".", ".", "0", "-", "*", "[k=v]", "~1", r"\"];
    super::sample(paths, 1000, &[&words]);
}

#[test]
fn brackets_name_what_pointers_do() {
    for path in ["l[0].w[1]", r#"["a.b"]"#, "['a/b']", r#"[""]"#, "l[k=vv].k", "n[a.b=c].w", "n.[a.b=d]['a.b']"] {
        let whole = format!("s{}{path}", if path.starts_with('[') { "" } else { "." });
        assert!(pointer_of(&whole).is_some_and(|pointer| document().pointer(&pointer).is_some()), "{path}");
        paths(path.as_bytes());
    }
}

#[test]
fn printed_paths_read_back() {
    let words = ["a", ".", "[", "]", "\"", "'", r"\", "=", "*", "/", "0", "-", " ", "\t", "é"];
    super::sample(|data| check_printed(&String::from_utf8_lossy(data)), 5000, &[&words, &words, &words]);
}
