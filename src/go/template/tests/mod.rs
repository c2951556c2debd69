//! Tests of templates in the strict dialect.

mod cluster_api;
mod limits;

use super::{Datum, Result, Template, functions};
use crate::go::semver;
use crate::yaml::Value;

const VALUES: &str = "
name: web
secret: hunter2
version: 1.10
mode: 0644
huge: 123456789012345678901234567890
enabled: yes
nothing: null
literal: <no value>
zones: [a, b]
labels: {tier: front, app: shop}
";

fn datum_of(values: &str) -> Datum {
    Datum::of_variables(Value::from_yaml(values).entries())
}

fn variables() -> Datum {
    datum_of(VALUES)
}

fn render(text: &str) -> Result<String> {
    Template::parse(text)?.render(&variables(), &Default::default())
}

#[track_caller]
fn assert_renders(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(render(text).as_deref(), Ok(*expected), "{text}");
    }
}

#[track_caller]
fn assert_fails(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let error = render(text).expect_err(text);
        assert!(error.contains(expected) && !error.contains("hunter2"), "{text}: {error}");
    }
}

#[test]
fn functions_give_what_sprig_gives() {
    let mut wrong = Vec::new();
    for case in include_str!("sprig.txt").split("\n\n").skip(1) {
        let (expression, expected) = case.trim_end().split_once('\n').unwrap();
        let found = render(&format!("{{{{ {expression} | toRawJson }}}}")).unwrap_or_else(|error| error);
        if found != expected {
            wrong.push(format!("{expression}\n  expected {expected}\n  found    {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn constraints_admit_what_sprig_admits() {
    let mut lines = include_str!("constraints.txt").lines().skip(1);
    let versions: Vec<_> = lines.next().unwrap().split(' ').map(|text| semver::Version::parse(text).unwrap()).collect();
    let mut wrong = Vec::new();
    for (expected, constraint) in lines.map(|line| line.split_once(' ').unwrap()) {
        let found: String =
            versions.iter().map(|version| if version.satisfies(constraint).unwrap() { 'y' } else { '.' }).collect();
        if found != expected {
            wrong.push(format!("{constraint}: expected {expected}, found {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn runs_the_actions_of_go() {
    assert_renders(&[
        ("", ""),
        ("a {{- /* note */ -}} b {{- .name -}} \n", "abweb"),
        ("{{ if .no }}a{{ else if .name }}b{{ else }}c{{ end }}", "b"),
        ("{{ with .no }}a{{ else with .labels }}{{ .app }}{{ $.name }}{{ end }}", "shopweb"),
        ("{{ range $k, $v := .labels }}{{ $k }}={{ $v }},{{ end }}", "app=shop,tier=front,"),
        ("{{ range $i, $z := .zones }}{{ $i }}{{ $z }}{{ . }}{{ end }}", "0aa1bb"),
        ("{{ range .no }}a{{ else }}none{{ end }}", "none"),
        ("{{ range 9 }}{{ if eq . 1 }}{{ continue }}{{ else if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}", "02"),
        ("{{ $a := 1 }}{{ if true }}{{ $a = 2 }}{{ $a := 3 }}{{ end }}{{ $a }}", "2"),
        (r#"{{ define "x" }}<{{ $ }}>{{ end }}{{ template "x" .name }}{{ block "y" 1 }}{{ . }}{{ end }}"#, "<web>1"),
        (r#"{{ $d := dict }}{{ $e := $d }}{{ $_ := set $e "a" 1 }}{{ $d.a }}"#, "1"),
    ]);
}

#[test]
fn changes_to_a_mapping_end_with_the_rendering() {
    let variables = variables();
    let template =
        Template::parse(r#"{{ .labels.app }}{{ $_ := mustMergeOverwrite .labels (dict "app" 2) }}{{ .labels.app }}"#);
    for _ in 0..2 {
        assert_eq!(template.as_ref().unwrap().render(&variables, &Default::default()).unwrap(), "shop2");
    }
}

#[test]
fn numbers_keep_their_spelling() {
    assert_renders(&[
        (
            r#"{{ .version }} {{ quote .version }} {{ printf "v%v" .version }} {{ toJson .version }}"#,
            r#"1.10 "1.10" v1.10 1.10"#,
        ),
        (
            r#"{{ .mode }} {{ toYaml .mode }} {{ toJson .mode }} {{ add .mode 0 }} {{ printf "%o" .mode }}"#,
            "0644 0644 420 420 644",
        ),
        ("{{ .huge }}", "123456789012345678901234567890"),
        ("{{ eq .version 1.1 }} {{ gt .version 1 }} {{ .enabled }}", "true true true"),
    ]);
}

#[test]
fn missing_values_can_be_tested_but_not_printed() {
    assert_renders(&[
        ("{{ .a.b.c | default 1 }} {{ coalesce .a .name }} {{ empty .a }} {{ .literal }}", "1 web true <no value>"),
        (r#"{{ if and .a (gt .a 1) }}x{{ end }}{{ hasKey .a "b" }} {{ toYaml .nothing }}"#, "false null"),
    ]);
    for use_of_it in [
        ".nmae",
        ".nmae | quote",
        "upper .nmae",
        r#"printf "%s" .nmae"#,
        r#"printf "%d" .nmae"#,
        "toYaml .nmae",
        r#"dict "a" (list .nmae) | toJson"#,
        r#"list 1 .nmae | join ",""#,
        "add .nmae 1",
        "cat .nmae",
        "$x := .nmae }}{{ $x",
    ] {
        assert_fails(&[(&format!("{{{{ {use_of_it} }}}}"), "`.nmae` has no value (did you mean `name`?)")]);
    }
    assert_fails(&[
        ("a\n{{ .labels.x.y }}", "line 2 of the template, in `.labels.x.y`: `.labels.x.y` has no value"),
        (r#"{{ index .labels "x" | quote }}"#, r#"`index .labels "x"` has no value"#),
        ("{{ .nothing }}", "is null"),
    ]);
}

#[test]
fn parsing_finds_faults_in_branches_that_never_run() {
    for (text, expected) in [
        (
            "a\n{{ if false }}{{ uper 1 }}{{ end }}",
            "line 2 of the template: there is no function `uper` (did you mean `upper`?)",
        ),
        (r#"{{ define "x" }}{{ (now).Year }}{{ end }}"#, "no function `now`"),
        ("a\n\n{{ .a ", "line 3 of the template: syntax error"),
        ("a\n{{ if .a }}\n{{ if .b }}{{ end }}", "line 2 of the template: the block that starts here is never closed"),
        ("{{ if .a }}{{ else if .b }}", "never closed"),
        (r#"{{ define "x" }}a"#, "never closed"),
        (r#"{{ block "x" . }}a"#, "never closed"),
        (
            "{{ if .a }}{{ end }}\n{{ end }}\n{{ if .a }}{{ end }}",
            "line 2 of the template: this `end` or `else` belongs",
        ),
        ("a{{ else }}b", "belongs to no block"),
        ("{{ if .a }}{{ $x := 1 }}{{ end }}{{ $x = 2 }}", "`$x` is not declared"),
        ("{{ break }}", "only inside a `range`"),
        (r#"{{ template "x" }}"#, "no template \"x\""),
        ("{{ .a-b }}", "index ."),
    ] {
        let error = Template::parse(text).expect_err(text);
        assert!(error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn faults_are_errors_that_hold_no_value() {
    assert_fails(&[
        (r#"{{ fail (printf "bad key %s" .secret) }}"#, "bad key %s"),
        (r#"{{ required "give a zone" .zone }}"#, "give a zone"),
        ("{{ int .secret }}", "does not hold a number"),
        (r#"{{ printf "%d" .secret }}"#, "does not fit a string"),
        (r#"{{ printf "%s %s" .secret }}"#, "more verbs"),
        ("{{ semver .secret }}", "not a version"),
        ("{{ (semver `1.2.3`).IncMinor.LessThan (semver `2`) }}", "`toString | semver`"),
        ("{{ (semver `1.2.3`).SetPrerelease `01` }}", "letters, digits and hyphens"),
        ("{{ (semver `18446744073709551615.0.0`).IncMajor }}", "too large"),
        (r#"{{ semverCompare .secret "1.0.0" }}"#, "not a constraint"),
        (r#"{{ regexMatch (print "(" .secret) "" }}"#, "unclosed group"),
        ("{{ b64dec .secret }}", "not base64"),
        ("{{ fromJson .secret }}", "not JSON"),
        ("{{ range .secret }}{{ end }}", "not a string"),
        ("{{ .secret.a }}", "a string has no field `a`"),
        ("{{ eq .secret 1 }}", "cannot be compared"),
        ("{{ upper }}", "must be 1, but is 0"),
        ("{{ div 1 0 }}", "zero"),
        ("{{ add 9223372036854775807 1 }}", "64 bits"),
        (r#"{{ trunc 1 "é" }}"#, "middle of a character"),
    ]);
}

#[test]
fn the_docs_list_every_function() {
    let docs = include_str!("../../../../docs/reference/templates.md");
    let section = docs.split("\n## ").find(|section| section.starts_with("Functions")).unwrap();
    let rows = section.lines().filter(|line| line.starts_with('|'));
    let mut listed: Vec<&str> = rows.flat_map(|row| row.split('`').skip(1).step_by(2)).collect();
    let mut real: Vec<&str> = functions::names().collect();
    listed.sort_unstable();
    real.sort_unstable();
    assert_eq!(listed, real);
}
