//! The type that a replacement gives to what it writes, row by row.

use super::*;

/// The text of `spec.to`, which was `old`, once `source` has been copied there.
fn written(hint: &str, old: Option<&str>, source: &str, options: &str) -> Result<String, String> {
    let old = old.map(|old| format!("  to: {old}\n")).unwrap_or_default();
    let widget = format!("apiVersion: a.test/v1\nkind: W\nmetadata: {{name: w}}\nspec:\n  from: {source}\n{old}");
    let hints =
        if hint.is_empty() { String::new() } else { format!("{{kind: W, fields: {{spec.to: {{type: {hint}}}}}}}") };
    let config = format!(
        "apiVersion: inlay.krm/v1\nkind: ApplyReplacements\nschemas: [{hints}]\nreplacements:
- source: {{kind: W, fieldPath: spec.from, options: {{{options}}}}}
  targets: [{{select: {{kind: W}}, fieldPaths: [spec.to], options: {{create: true}}}}]"
    );
    let outcome = run(&widget, &config);
    let line = outcome.text.lines().find_map(|line| line.strip_prefix("  to: "));
    line.filter(|_| !outcome.has_failed()).map(String::from).ok_or(outcome.messages)
}

#[test]
fn the_schema_decides_the_type() {
    for (hint, source, expected) in [
        ("string", "3", "\"3\""),
        ("string", "1.10", "\"1.10\""),
        ("string", "no", "\"no\""),
        ("string", "word", "word"),
        ("integer", "'3'", "3"),
        ("number", "'1.5'", "1.5"),
        ("boolean", "'true'", "true"),
        ("int-or-string", "'80'", "80"),
        ("int-or-string", "25%", "25%"),
        ("Quantity", "'0.5'", "0.5"),
        ("Quantity", "100m", "100m"),
    ] {
        assert_eq!(written(hint, Some("old"), source, "").as_deref(), Ok(expected), "{source} as {hint}");
    }
}

#[test]
fn text_of_another_type_is_an_error() {
    for (hint, source) in [("integer", "word"), ("integer", "1.5"), ("number", ".inf"), ("boolean", "1")] {
        let error = written(hint, Some("old"), source, "").unwrap_err();
        assert!(error.contains("the schema says that this field is"), "{source} as {hint}: {error}");
    }
}

#[test]
fn without_a_schema_the_old_value_decides() {
    for (old, source, expected) in [
        (Some("'old'"), "3", "'3'"),
        (Some("|-\n    old"), "3", "|-"),
        (Some("1"), "'3'", "3"),
        (Some("1.5"), "'1.10'", "1.10"),
        (Some("false"), "'true'", "true"),
        (Some("old"), "3", "\"3\""),
        (None, "3", "3"),
        (None, "'3'", "\"3\""),
        (None, "true", "true"),
        (Some("null"), "'3'", "3"),
        (Some("1"), "'true'", "true"),
        (Some("1"), "'007'", "\"007\""),
        (Some("null"), "'1.10'", "\"1.10\""),
        (Some("1"), "'no'", "\"no\""),
    ] {
        assert_eq!(written("", old, source, "").as_deref(), Ok(expected), "{source} over {old:?}");
    }
}

#[test]
fn a_part_that_was_cut_out_is_a_string() {
    assert_eq!(written("", None, "a:3", "delimiter: ':', index: 1").as_deref(), Ok("\"3\""));
}

#[test]
fn a_value_of_another_shape_is_refused_with_a_hint_that_allows_it() {
    let copy = |schemas: &str, old: &str, source: &str, path: &str| {
        let targets = format!("[{{select: {{}}, fieldPaths: ['{path}']}}]");
        let config = format!(
            "kind: ApplyReplacements\n{schemas}\nreplacements: [{{source: {{fieldPath: from}}, targets: {targets}}}]"
        );
        run(&format!("{{kind: W, from: {source}, to: {old}}}\n"), &config)
    };
    for (old, source, path) in [
        (r#""a=1\nb=2\n""#, "{a: b}", "to"),
        ("word", "[a]", "to"),
        ("[b]", "{a: b}", "to"),
        ("{b: c}", "[a]", "to"),
        ("{b: c}", "word", "to"),
        ("[b]", "3", "to"),
        ("[b]", "[a]", "to[0]"),
    ] {
        let refused = copy("", old, source, path).fails_with(Code::TypeMismatch, &["but the source is"]);
        let copied = copy(refused.hinted_schemas(), old, source, path).quiet().documents().remove(0);
        assert_eq!(if path == "to" { &copied["to"] } else { &copied["to"][0] }, &copied["from"], "{source} over {old}");
    }
    for (old, source) in
        [("''", "{a: b}"), ("null", "[a]"), ("[]", "word"), ("{}", "[a]"), ("[b]", "[a]"), ("[b]", "null")]
    {
        let copied = copy("", old, source, "to").quiet().documents().remove(0);
        assert_eq!(copied["to"], copied["from"], "{source} over {old}");
    }
}
