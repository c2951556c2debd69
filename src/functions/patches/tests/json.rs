//! The operations of a JSON patch, and their values.

use super::*;

const THING: &str = "kind: Thing\nspec:\n  size: 1 # small\n  tags: [a, b]\n  env:\n  - {name: A, value: x}\n";

fn patch(operations: &str) -> Outcome {
    apply(THING, &format!("{{target: {{}}, patch: [{operations}]}}"))
}

#[test]
fn each_operation_changes_only_its_own_text() {
    for (operation, old, new) in [
        ("op: replace, path: /spec/size, value: 2", "size: 1", "size: 2"),
        ("op: add, path: /spec/tags/1, value: c", "[a, b]", "[a, c, b]"),
        ("op: addAll, path: /spec/tags/-, value: [c, d]", "[a, b]", "[a, b, c, d]"),
        ("op: remove, path: '/spec/tags/[=a]'", "[a, b]", "[b]"),
        ("op: move, from: /spec/size, path: /spec/count", "size: 1", "count: 1"),
        ("op: copy, from: /spec/tags/1, path: '/spec/env/[name=A]/value'", "value: x", "value: b"),
        ("op: replace, path: '/spec/tags/*', value: c", "[a, b]", "[c, c]"),
        ("op: test, path: /spec/size, value: 1", "size", "size"),
        ("op: remove, path: /spec/other, optional: true", "size", "size"),
    ] {
        assert_eq!(patch(&format!("{{{operation}}}")).quiet().text, THING.replace(old, new), "{operation}");
    }
}

#[test]
fn a_faulty_operation_has_the_code_of_its_fault() {
    for (operation, code, text) in [
        ("op: replace, path: /spec/other, value: 1", Code::MissingField, "use op: add"),
        ("op: add, path: /spec/a/b, value: 1", Code::MissingField, "createParents"),
        ("op: test, path: /spec/size, value: 2", Code::TestFailed, "not \"2\""),
        ("op: addAll, path: /spec/tags/-, value: c", Code::TypeMismatch, "not a list"),
        ("op: move, from: /spec, path: /spec/inner", Code::InvalidPatch, "into itself"),
        ("op: copy, from: '/spec/tags/*', path: /spec/size", Code::AmbiguousField, "2 places"),
        ("op: remove, path: ''", Code::InvalidPatch, "$patch: delete"),
        ("op: add, path: spec.size, value: 1", Code::InvalidPath, "/spec/size"),
        ("op: add, path: /spec/size, valueFrom: {variable: size}", Code::InvalidVariable, "has no value"),
        ("op: add, path: /spec/size, valueFrom: {template: '{{ .size }}'}", Code::InvalidTemplate, "has no value"),
    ] {
        patch(&format!("{{{operation}}}")).fails_with(code, &[text]);
    }
}

#[test]
fn a_list_from_a_variable_is_spliced_and_a_literal_one_nests() {
    let config = |value: &str| {
        let operation = format!("{{op: add, path: /spec/tags/-, {value}}}");
        format!("{{kind: ApplyPatches, values: {{more: [c, d]}}, patches: [{{target: {{}}, patch: [{operation}]}}]}}")
    };
    for value in ["valueFrom: {variable: more}", "valueFrom: {template: '{{ toJson .more }}'}"] {
        assert_eq!(run(THING, &config(value)).quiet().text, THING.replace("a, b]", "a, b, c, d]"));
    }
    let nested = run(THING, &config("value: [c, d]")).ok();
    assert_eq!((nested.codes(), nested.text), (vec![Code::NestedList], THING.replace("a, b]", "a, b, [c, d]]")));
}

#[test]
fn the_templates_of_one_run_share_a_limit_that_another_run_starts_afresh() {
    let entry = "{enabledIf: '{{ $x := repeat 4000000 \"a\" }}{{ range 14 }}{{ $y := len $x }}{{ end }}', target: {}, patch: {a: b}}";
    apply(THING, &[entry; 25].join(", ")).fails_with(Code::InvalidTemplate, &["the templates together"]);
    apply(THING, entry).quiet();
}
