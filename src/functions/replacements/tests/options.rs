//! Replacements on lines of text, with conditions, and from several sources.

use serde_json::Value;

use super::*;

const SOURCES: &str = "\
{kind: Source, metadata: {name: db}, port: 5432, none: null, hosts: [a, b], rules: [{host: c}, {}, {host: d}], env: \"A=1\\nB=2\\n\"}
---
{kind: Secret, metadata: {name: db}, stringData: {password: tr0ub4dor}}
";

/// Replaces the field `x`, which holds `old`.
fn replace(source: &str, old: &str, options: &str) -> Outcome {
    let target = format!("{{select: {{kind: Target}}, fieldPaths: [x], options: {{{options}}}}}");
    apply(&format!("{source}, targets: [{target}]"), &format!("{{kind: Target, {old}}}"))
}

fn apply(replacement: &str, target: &str) -> Outcome {
    let config = format!("kind: ApplyReplacements\nreplacements: [{{{replacement}}}]\n");
    let input = format!("{target}\n---\n{SOURCES}");
    run(&input, &config)
}

fn value_of_x(outcome: Outcome) -> Value {
    outcome.ok().documents()[0]["x"].clone()
}

#[test]
fn prefix_and_suffix_go_by_line() {
    for (old, options, new) in [
        ("A=1\nB=2\n", "prefix: A=", "A=v\nB=2\n"),
        ("A=1\r\nB=2\r\nC=3", "prefix: B=", "A=1\r\nB=v\r\nC=3"),
        ("A=1\n", "prefix: A=", "A=v\n"),
        ("A=1:2\nB=3:4\n", "prefix: A=, delimiter: ':', index: 1", "A=1:v\nB=3:4\n"),
        ("A=1\nB=2\n", "prefix: B=, pattern: '\\d'", "A=1\nB=v\n"),
        ("A=(1)\nB=(2)", "prefix: A=(, suffix: )", "A=(v)\nB=(2)"),
        ("a.test\nb.other\n", "suffix: .test", "v.test\nb.other\n"),
        ("A=1\n", "prefix: B=, create: true", "A=1\nB=v\n"),
        ("A=1\r\nC=3", "prefix: B=, ifAbsent: true", "A=1\r\nC=3\r\nB=v"),
        ("A=1\nB=2\n", "prefix: B=, ifAbsent: true", "A=1\nB=2\n"),
        ("QT0xCkI9Mgo=", "prefix: A=, encoding: base64", "QT12CkI9Mgo="),
        // No line has all that is asked for, but the whole text has.
        ("<a\nb>", "prefix: <, suffix: '>'", "<v>"),
        ("#!sh\nrun 1\n", "prefix: '#!', pattern: '\\d'", "#!sh\nrun v\n"),
        ("A=1\nB=2\n", "prefix: A=, suffix: \"\\n\"", "A=v\n"),
    ] {
        assert_eq!(value_of_x(replace("sourceValue: v", &format!("x: {old:?}"), options)), new, "{options}");
    }
    assert_eq!(value_of_x(replace("source: {kind: Source, fieldPath: env, options: {prefix: B=}}", "x: a", "")), "2");
}

#[test]
fn if_absent_writes_only_what_is_missing() {
    for (old, options, new) in [
        ("x: a", "", "a"),
        ("x: ''", "", "''"),
        ("x: null", "", "v"),
        ("y: a", "", "v"),
        ("x: 'a:b'", "delimiter: ':'", "'a:b'"),
        ("x: [a=1]", "prefix: a=", "[a=1]"),
        ("x: [a=1]", "prefix: b=", "[a=1, b=v]"),
    ] {
        let outcome = replace("sourceValue: v", old, &format!("ifAbsent: true, {options}"));
        assert_eq!(value_of_x(outcome), serde_yaml::from_str::<Value>(new).unwrap(), "{old}");
    }
}

#[test]
fn a_format_makes_one_text_of_its_sources() {
    let of = |path: &str, options: &str| format!("{{kind: Source, fieldPath: '{path}', options: {{{options}}}}}");
    for (source, format, new) in [
        (of("port", ""), "${a}/${a}", "5432/5432"),
        (of("port", ""), "$${a} $$${a} $a", "${a} $5432 $a"),
        (of("none", ""), "<${a}>", "<>"),
        (of("hosts", "join: ', '"), "${a}", "a, b"),
        (of("hosts", "join: ''"), "${a}", "ab"),
        (of("rules.*.host", "join: +, optional: true"), "${a}", "c+d"),
        (of("absent", "optional: true"), "${a}", "old"),
    ] {
        let outcome = replace(&format!("sources: {{a: {source}}}, format: '{format}'"), "x: old", "");
        outcome.assert_reports(&[]);
        assert_eq!(value_of_x(outcome), new, "{format}");
    }
    replace(&format!("source: {}", of("rules.*.host", "join: +")), "x: a", "").assert_reports(&["error:", "left out"]);
    let unused = "sources: {a: {kind: Source}, b: {kind: Source}}, format: '${a}'";
    replace(unused, "x: a", "").assert_reports(&["warning:", "${b}"]);
}

#[test]
fn a_format_that_cannot_be_meant_says_what_to_write() {
    let sources = "sources: {host: {kind: Source, fieldPath: hosts}}";
    for (source, hint) in [
        (format!("{sources}, format: $host"), "write ${host}"),
        (format!("{sources}, format: '${{hots}}'"), "did you mean \"host\"?"),
        (format!("{sources}, format: '${{host'"), "never closed"),
        (format!("{sources}, format: '${{host}}'"), "join"),
        (sources.into(), "need a `format`"),
        ("source: {kind: Source}, format: a".into(), "sources: {"),
        ("sources: {a: {}, a: {}}, format: '${a}'".into(), "\"a\""),
        ("source: {kind: Source, options: {ifAbsent: true}}".into(), "of a target"),
    ] {
        assert!(replace(&source, "x: a", "").mentions(&[hint]).has_failed(), "{source}");
    }
    replace("sourceValue: a", "x: a", "join: ''").fails_with(Code::InvalidConfig, &["of a source"]);
}

#[test]
fn an_optional_path_that_is_one_letter_off_is_a_warning() {
    let target = |paths: &str| {
        let target = format!("{{select: {{kind: Target}}, fieldPaths: [{paths}], options: {{optional: true}}}}");
        apply(&format!("sourceValue: 1, targets: [{target}]"), "{kind: Target, host: a}").ok()
    };
    target("hots").assert_reports(&["warning:", "did you mean \"host\"?"]);
    target("hosts, host").assert_reports(&[]);
    target("other").assert_reports(&[]);
    let source = "source: {kind: Source, fieldPath: prot, options: {optional: true}}";
    replace(source, "x: a", "").ok().assert_reports(&["warning:", "\"port\""]);
}

#[test]
fn a_line_without_the_delimiter_leaves_it_to_the_whole_text() {
    let outcome =
        replace("sourceValue: new", r#"x: "[db]\nhost=old""#, "prefix: '[db]', delimiter: '=', index: 1").ok();
    assert_eq!(outcome.documents()[0]["x"], "[db]\nhost=new");
    let outcome = replace("sourceValue: new", r#"x: "a=1\nb=2:3""#, "prefix: a=, delimiter: ':', index: 0").ok();
    assert_eq!(outcome.documents()[0]["x"], "a=new\nb=2:3");
}

#[test]
fn a_source_with_several_matches_is_read_only_if_they_agree() {
    let copy = |second: &str| {
        let thing = format!("{{kind: A, env: [{{name: N, value: a}}, {{name: N, {second}}}], x: old}}\n");
        let config = "{kind: ApplyReplacements, replacements: [{source: {fieldPath: 'env[name=N].value'}, targets: [{select: {}, fieldPaths: [x]}]}]}";
        run(&thing, config)
    };
    assert!(copy("value: a").quiet().text.contains("x: a"));
    for second in ["value: b", "valueFrom: {}"] {
        copy(second).fails_with(Code::AmbiguousField, &["2 items match", "use an index"]);
    }
}

#[test]
fn arguments_are_made_only_with_a_known_type() {
    let make = |schemas: &str| {
        let targets = "[{select: {}, fieldPaths: [extraArgs], options: {create: true, prefix: --v=}}]";
        let config =
            format!("{{kind: ApplyReplacements, {schemas} replacements: [{{sourceValue: a, targets: {targets}}}]}}");
        run("kind: A\n", &config)
    };
    let hint = "schemas: [{kind: A, fields: {\"extraArgs\": {type: array}}}],";
    make("").fails_with(Code::AmbiguousType, &[hint]);
    assert_eq!(make(hint).ok().text, "kind: A\nextraArgs:\n- --v=a\n");
}

#[test]
fn an_entry_that_kustomize_reads_otherwise_is_refused_unless_that_reading_spares_all() {
    let things =
        "{kind: A, metadata: {name: a, labels: {frozen: x}}, x: old}\n---\n{kind: A, metadata: {name: b}, x: old}\n";
    let replace = |reject: &str| {
        let target = format!("{{select: {{kind: A}}, reject: [{reject}], fieldPaths: [x]}}");
        let config = format!("{{kind: ApplyReplacements, replacements: [{{sourceValue: new, targets: [{target}]}}]}}");
        run(things, &config)
    };
    replace("{name: db, labelSelector: frozen}")
        .fails_with(Code::PartialReject, &["kustomize would spare it", "fieldSelector"]);
    for (reject, edited) in [
        ("{name: db}, {labelSelector: frozen}", 1),
        ("{fieldSelector: metadata.name=db, labelSelector: frozen}", 2),
        ("{kind: A, labelSelector: frozen}", 1),
    ] {
        assert_eq!(replace(reject).quiet().text.matches("x: new").count(), edited, "{reject}");
    }
}
