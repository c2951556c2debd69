//! Field paths and JSON pointers, through the real functions. A plain one must agree with
//! `serde_json`'s pointers, and any other may change nothing but to the value that was given.

use serde_json::{Value, json};

use super::run;

const NEW: &str = "NEW";

fn document() -> Value {
    json!({"kind": "K", "metadata": {"name": "n"}, "s": {
        "a": "x", "a.b": "y", "a/b": "z", "~": "t", "": "e", "0": "zero", "*": "star",
        "l": [{"k": "v", "w": ["p", "q"]}, {"k": "vv"}, {"k": "v"}], "m": [["i"], []],
        "j": "{\"a\": [\"b\"]}", "y": "a:\n- k: v # note\n",
    }})
}

/// The input is the part of a path below `s`, and is tried in both notations.
pub fn paths(data: &[u8]) {
    let Some(text) = super::printable(data) else { return };
    check_pointer(&format!("/s/{text}"));
    check_field_path(&format!("s.{text}"));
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
        let is_plain = path.split('.').all(|part| !part.is_empty() && part.chars().all(char::is_alphanumeric));
        let pointer = format!("/{}", path.replace('.', "/"));
        if is_plain && document().pointer(&pointer).is_some_and(Value::is_string) {
            assert_eq!(new, with_new_at(&pointer), "{path}");
        }
    }
}

/// Whether each old value is still there, or has given way to the new one.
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
