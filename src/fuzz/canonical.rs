//! Checks that canonical output reads back as the data that was written.

use crate::yaml::{Tree, Value, canonical};

/// Checks an input whose strings are parted by NUL. Each is a key, a value and an item, at several depths.
pub fn canonical(data: &[u8]) {
    // kustomize prints these two as the line breaks that they were in YAML 1.1, and a build refuses to read those.
    let Some(text) = str::from_utf8(data).ok().filter(|text| !text.contains(['\u{2028}', '\u{2029}'])) else { return };
    let mut value = Value::list([]);
    for string in text.split('\0').take(12) {
        let item = || Value::string(string);
        // kustomize prints this key bare, which makes it a merge key.
        let key = if string == "<<" { "key" } else { string };
        value = Value::map([(key, Value::list([item(), Value::map([(key, item())]), value]))]);
    }
    // The reader may take a `/` at the very start for a JSON comment, so such a key is nested under another.
    if value.entries().any(|(key, _)| key.starts_with('/')) {
        value = Value::map([("data", value)]);
    }
    let mut outputs = [const { String::new() }; 3];
    canonical::write(&value, &mut outputs[0]);
    canonical::write_unfolded(&value, &mut outputs[1]);
    canonical::write_with_comments(&value, &|_| Some("a.yaml:1".into()), &mut outputs[2]);
    for output in outputs {
        let mut tree = Tree::default();
        let source = tree.parse(output.clone()).unwrap_or_else(|error| panic!("{error:?} in {output:?}"));
        let documents: Vec<Value> = tree.documents(source).map(|root| tree.bare_value(root).unwrap()).collect();
        assert!(documents == [value.clone()], "{text:?} is written as {output:?}");
    }
}

#[test]
fn canonical_output_reads_back() {
    let long = "a long string of words, ".repeat(4);
    let words = ["a", " ", "\0", ": ", " #", "'", "\"", "\t", "\r", "-", "1", "yes", "é", "|", "---", "/**/[", &long];
    super::sample(canonical, 1000, &[&words, &words]);
    super::sample(canonical, 1000, &[&words]);
}
