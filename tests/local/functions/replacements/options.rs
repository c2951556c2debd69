//! Replacements on lines of text, with conditions, and from several sources.

use crate::functions::patches::merges::tells;
use crate::support::{Outcome, Sandbox, Value, documents};

const SOURCES: &str = "\
{kind: Source, metadata: {name: db}, port: 5432, none: null, hosts: [a, b], rules: [{host: c}, {}, {host: d}], env: \"A=1\\nB=2\\n\"}
---
{kind: Secret, metadata: {name: db}, stringData: {password: tr0ub4dor}}
";

/// Replaces the field `x`, which holds `old`.
fn replace(source: &str, old: &str, options: &str) -> Outcome {
    let target = format!("{{select: {{kind: Target}}, fieldPaths: [x], options: {{{options}}}}}");
    run(&format!("{source}, targets: [{target}]"), &format!("{{kind: Target, {old}}}"))
}

fn run(replacement: &str, target: &str) -> Outcome {
    let config = format!("kind: ApplyReplacements\nreplacements: [{{{replacement}}}]\n");
    let input = format!("{target}\n---\n{SOURCES}");
    Sandbox::with(&[("in.yaml", &input), ("c.yaml", &config)]).sh("inlay apply --explain -c c.yaml < in.yaml")
}

fn x(outcome: Outcome) -> Value {
    documents(&outcome.ok().stdout)[0]["x"].clone()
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
        assert_eq!(x(replace("sourceValue: v", &format!("x: {old:?}"), options)), new, "{options}");
    }
    assert_eq!(x(replace("source: {kind: Source, fieldPath: env, options: {prefix: B=}}", "x: a", "")), "2");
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
        assert_eq!(x(outcome), documents(new)[0], "{old}");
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
        tells(&outcome, &[]);
        assert_eq!(x(outcome), new, "{format}");
    }
    tells(&replace(&format!("source: {}", of("rules.*.host", "join: +")), "x: a", ""), &["error:", "left out"]);
    let unused = "sources: {a: {kind: Source}, b: {kind: Source}}, format: '${a}'";
    tells(&replace(unused, "x: a", ""), &["warning:", "${b}"]);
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
        replace(&source, "x: a", "").fails_with(&[hint]);
    }
    replace("sourceValue: a", "x: a", "join: ''").fails_with(&["of a source"]);
}

#[test]
fn a_text_with_a_secret_in_it_is_hidden() {
    let sources =
        "sources: {a: {kind: Secret, fieldPath: stringData.password}, b: {kind: Source}}, format: '${a}@${b}'";
    for source in [sources, "source: {kind: Secret, fieldPath: 'stringData.*', options: {join: ','}}"] {
        let outcome = replace(source, "x: a", "").ok();
        assert!(outcome.stdout.lines().next().unwrap().contains("tr0ub4dor"));
        assert!(outcome.stderr.contains("<hidden>") && !outcome.stderr.contains("tr0ub4dor"), "{}", outcome.stderr);
    }
}

#[test]
fn an_optional_path_that_is_one_letter_off_is_a_warning() {
    let target = |paths: &str| {
        let target = format!("{{select: {{kind: Target}}, fieldPaths: [{paths}], options: {{optional: true}}}}");
        run(&format!("sourceValue: 1, targets: [{target}]"), "{kind: Target, host: a}").ok()
    };
    tells(&target("hots"), &["warning:", "did you mean \"host\"?"]);
    tells(&target("hosts, host"), &[]);
    tells(&target("other"), &[]);
    let source = "source: {kind: Source, fieldPath: prot, options: {optional: true}}";
    tells(&replace(source, "x: a", "").ok(), &["warning:", "\"port\""]);
}

#[test]
fn a_line_without_the_delimiter_leaves_it_to_the_whole_text() {
    let outcome =
        replace("sourceValue: new", r#"x: "[db]\nhost=old""#, "prefix: '[db]', delimiter: '=', index: 1").ok();
    assert_eq!(documents(&outcome.stdout)[0]["x"], "[db]\nhost=new");
    let outcome = replace("sourceValue: new", r#"x: "a=1\nb=2:3""#, "prefix: a=, delimiter: ':', index: 0").ok();
    assert_eq!(documents(&outcome.stdout)[0]["x"], "a=new\nb=2:3");
}

#[test]
fn a_source_with_several_matches_is_read_only_if_they_agree() {
    let copy = |second: &str| {
        let thing = format!("{{kind: A, env: [{{name: N, value: a}}, {{name: N, {second}}}], x: old}}\n");
        let config = "{kind: ApplyReplacements, replacements: [{source: {fieldPath: 'env[name=N].value'}, targets: [{select: {}, fieldPaths: [x]}]}]}";
        Sandbox::with(&[("in.yaml", &thing), ("c.yaml", config)]).sh("inlay apply --strict -c c.yaml < in.yaml")
    };
    assert!(copy("value: a").ok().stdout.contains("x: a"));
    for second in ["value: b", "valueFrom: {}"] {
        copy(second).fails_with(&["2 items match", "use an index"]);
    }
}

#[test]
fn arguments_are_made_only_with_a_known_type() {
    let make = |schemas: &str| {
        let targets = "[{select: {}, fieldPaths: [extraArgs], options: {create: true, prefix: --v=}}]";
        let config =
            format!("{{kind: ApplyReplacements, {schemas} replacements: [{{sourceValue: a, targets: {targets}}}]}}");
        Sandbox::with(&[("in.yaml", "kind: A\n"), ("c.yaml", &config)]).sh("inlay apply -c c.yaml < in.yaml")
    };
    let hint = "schemas: [{kind: A, fields: {\"extraArgs\": {type: array}}}],";
    make("").fails_with(&[hint]);
    assert_eq!(make(hint).ok().stdout, "kind: A\nextraArgs:\n- --v=a\n");
}

#[test]
fn an_entry_that_kustomize_reads_otherwise_is_refused_unless_that_reading_spares_all() {
    let things =
        "{kind: A, metadata: {name: a, labels: {frozen: x}}, x: old}\n---\n{kind: A, metadata: {name: b}, x: old}\n";
    let replace = |reject: &str| {
        let target = format!("{{select: {{kind: A}}, reject: [{reject}], fieldPaths: [x]}}");
        let config = format!("{{kind: ApplyReplacements, replacements: [{{sourceValue: new, targets: [{target}]}}]}}");
        Sandbox::with(&[("in.yaml", things), ("c.yaml", &config)]).sh("inlay apply --strict -c c.yaml < in.yaml")
    };
    replace("{name: db, labelSelector: frozen}").fails_with(&["kustomize would spare it", "fieldSelector"]);
    for (reject, edited) in [
        ("{name: db}, {labelSelector: frozen}", 1),
        ("{fieldSelector: metadata.name=db, labelSelector: frozen}", 2),
        ("{kind: A, labelSelector: frozen}", 1),
    ] {
        assert_eq!(replace(reject).ok().stdout.matches("x: new").count(), edited, "{reject}");
    }
}
