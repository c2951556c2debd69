//! `variables` in `ApplySetters`, and what `list-setters` says of them and of nested packages.

use super::message_count;
use crate::support::{Outcome, Sandbox};

const DECLARED: &str = "kind: ApplySetters
variables:
- {name: tier, required: true, schema: {openAPIV3Schema: {type: string, pattern: '^\\w+$', description: Where}}}
- {name: size, schema: {openAPIV3Schema: {type: integer, minimum: 1, default: 3}}}
";
const FIELDS: &str = "tier: 0 # kpt-set: ${tier}\nsize: SIZE # kpt-set: ${size}\n";

/// The file's new text takes the place of stdout.
fn apply(config: &str, arguments: &str, text: &str) -> Outcome {
    let sandbox = Sandbox::with(&[("c.yaml", config), ("a.yaml", text)]);
    let outcome = sandbox.sh(&format!("inlay apply -c c.yaml {arguments} a.yaml"));
    Outcome { stdout: sandbox.read("a.yaml"), ..outcome }
}

fn pipeline(steps: &[&str]) -> String {
    let steps: String = steps.iter().map(|step| format!("- {}\n", step.trim_end().replace('\n', "\n  "))).collect();
    format!("kind: Pipeline\nsteps:\n{steps}")
}

fn kptfile(step: &str) -> String {
    format!("apiVersion: kpt.dev/v1\nkind: Kptfile\npipeline:\n  mutators:\n  - {{image: apply-setters, {step}}}\n")
}

#[test]
fn a_value_comes_from_the_command_line_the_config_or_the_default_and_has_its_type() {
    let config = format!("{DECLARED}setters: {{tier: 7, size: null}}\n");
    let written = |tier: &str, size: &str| FIELDS.replace('0', tier).replace("SIZE", size);
    assert_eq!(apply(&config, "--strict", FIELDS).ok().stdout, written("\"7\"", "3"));
    for config in [config.clone(), pipeline(&[&pipeline(&[&config])])] {
        let outcome = apply(&config, "--strict --set tier=live --set size=5", FIELDS).ok();
        assert_eq!(outcome.stdout, written("live", "5"));
        assert!(!outcome.stderr.contains("note:"));
    }
    let quoted = FIELDS.replace("SIZE", "'1'");
    assert!(apply(&config, "", &quoted).ok().stdout.contains("size: '3'"));
}

#[test]
fn every_bad_value_is_reported_and_none_is_shown() {
    let config = format!("{DECLARED}setters: {{tier: hunter 2, size: -7654}}\n");
    let outcome =
        apply(&config, "", FIELDS).fails_with(&["`tier` must match the pattern", "`size` must be at least 1"]);
    assert!(!outcome.stderr.contains("hunter") && !outcome.stderr.contains("7654"), "{}", outcome.stderr);
    assert_eq!(outcome.stdout, FIELDS);
    apply(DECLARED, "--set tier=a --set size=many", FIELDS).fails_with(&["of type integer"]);
}

#[test]
fn no_mistake_passes_in_silence() {
    apply(DECLARED, "", FIELDS).fails_with(&["\"tier\" (Where) is required"]);
    apply(&format!("{DECLARED}setters: {{tier: }}\n"), "", FIELDS).fails_with(&["is required"]);
    apply(&format!("{DECLARED}setters: {{teir: a}}\n"), "", FIELDS).fails_with(&["misspelt as \"teir\""]);
    let slip = format!("{FIELDS}other: a-b # kpt-set: ${{tier}}-${{szie}}\n");
    apply(DECLARED, "--strict --set tier=a", &slip).fails_with(&["names the setter \"szie\"", "a.yaml:3"]);
    let misspelt = FIELDS.replace("${size}", "${szie}");
    assert_eq!(message_count(&apply(DECLARED, "--set tier=a --set size=4", &misspelt).ok()), 1);
}

#[test]
fn a_misspelt_value_never_brings_the_default() {
    for name in ["szie", "Size", "sizes"] {
        let in_config = format!("{DECLARED}setters: {{{name}: 20}}\n");
        for outcome in [
            apply(DECLARED, &format!("--set tier=a --set {name}=20"), FIELDS),
            apply(&in_config, "--set tier=a", FIELDS),
        ] {
            let outcome = outcome.fails_with(&[name, "did you mean \"size\"?"]);
            assert_eq!((outcome.stdout.as_str(), message_count(&outcome)), (FIELDS, 1));
        }
    }
    assert!(apply(DECLARED, "--strict --set tier=a --set size=20", FIELDS).ok().stdout.contains("size: 20 #"));
    let list = "kind: ApplySetters\nvariables: [{name: pools, schema: {openAPIV3Schema: {items: {properties: {size: {}}}}}}]\n\
        setters: {pools: [{szie: 2}]}\n";
    apply(list, "", "pools: [] # kpt-set: ${pools}\n").fails_with(&["`szie`", "did you mean `size`?"]);
}

#[test]
fn any_other_undeclared_value_gets_one_warning() {
    let text = format!("{FIELDS}sizes: 1 # kpt-set: ${{sizes}}\n");
    let (used, unused) = (format!("{DECLARED}setters: {{sizes: 2}}\n"), format!("{DECLARED}setters: {{color: red}}\n"));
    for (config, set, text) in [
        (DECLARED, "--set sizes=2", &*text),
        (&used, "", &text),
        (&used, "--set sizes=2", &text),
        (DECLARED, "--set color=red", FIELDS),
        (&unused, "", FIELDS),
        (&unused, "--set color=blue", FIELDS),
    ] {
        let outcome = apply(config, &format!("--set tier=a {set}"), text).ok();
        assert_eq!(message_count(&outcome), 1, "{}", outcome.stderr);
        assert!(!outcome.stdout.contains("sizes: 1"));
    }
}

#[test]
fn a_misspelt_value_or_property_of_a_patch_never_brings_the_default() {
    let config = |values: &str, from: &str| {
        format!(
            "kind: ApplyPatches\nvariables:\n- {{name: size, schema: {{openAPIV3Schema: {{default: 1}}}}}}\n\
             - {{name: pool, schema: {{openAPIV3Schema: {{default: {{}}, properties: {{count: {{default: 1}}}}}}}}}}\n\
             values: {values}\npatches:\n- target: {{kind: Thing}}\n  patch: [{{op: replace, path: /n, valueFrom: {from}}}]\n"
        )
    };
    let run = |values, from| apply(&config(values, from), "", "kind: Thing\nn: 9\n");
    run("{szie: 20}", "{variable: size}").fails_with(&["`szie`", "did you mean `size`?"]);
    run("{pool: {cuont: 20}}", "{template: '{{ .pool.count }}'}").fails_with(&["`cuont`", "did you mean `count`?"]);
    for (values, from) in [
        ("{size: 20}", "{variable: size}"),
        ("{pool: {count: 20}}", "{template: '{{ .pool.count }}'}"),
        ("{szie: 20}", "{variable: szie}"),
        ("{pool: {cuont: 20}}", "{template: '{{ .pool.cuont }}'}"),
    ] {
        assert_eq!(run(values, from).ok().stdout, "kind: Thing\nn: 20\n");
    }
}

#[test]
fn a_correct_config_is_quiet_about_setters_that_it_does_not_give() {
    let config = format!(
        "{DECLARED}- {{name: zone}}\n- {{name: spare, schema: {{openAPIV3Schema: {{default: 1}}}}}}\n\
         setters: {{tier: a, size: '${{SIZE}}'}}\n"
    );
    let text = format!("{FIELDS}zone: north # kpt-set: ${{zone}}\ntag: v1 # kpt-set: ${{tag}}\n");
    let outcome = apply(&config, "", &text).ok();
    assert_eq!(message_count(&outcome), 0, "{}", outcome.stderr);
}

#[test]
fn the_command_line_wins_over_a_config_that_declares_nothing() {
    for config in ["kind: ConfigMap\ndata: {tier: a, size: 1}\n", "kind: ApplySetters\nsetters: {tier: a, size: 1}\n"] {
        let outcome = apply(config, "--strict --set tier=b", FIELDS).ok();
        assert_eq!(outcome.stdout, FIELDS.replace('0', "b").replace("SIZE", "1"));
    }
}

#[test]
fn a_broken_declaration_is_an_error() {
    for (variables, message) in [
        ("[{name: a}, {name: a}]", "declared twice"),
        ("[{name: a, requried: true}]", "required"),
        ("[{name: a, schema: {openAPIV3Schema: {type: object}}}]", "as a mapping"),
        ("[{name: a, schema: {openAPIV3Schema: {pattern: '('}}}]", "not a regular expression: unclosed group"),
        ("[{name: a, schema: {openAPIV3Schema: {type: integer, default: x}}}]", "in its default"),
    ] {
        apply(&format!("kind: ApplySetters\nvariables: {variables}\n"), "", FIELDS).fails_with(&[message]);
    }
}

#[test]
fn a_list_is_checked_and_typed_by_its_items() {
    let config = "kind: ApplySetters\nvariables:\n\
        - {name: ids, schema: {openAPIV3Schema: {type: array, maxItems: 2, items: {type: string}}}}\n";
    let text = "ids: [a] # kpt-set: ${ids}\n";
    assert_eq!(apply(config, "--set 'ids=[1, b]'", text).ok().stdout, text.replace("[a]", "[\"1\", b]"));
    apply(config, "--set 'ids=[a, b, c]'", text).fails_with(&["too many items"]);
    apply(config, "--set ids=a", text).fails_with(&["of type array"]);
}

#[test]
fn steps_know_each_others_setters_and_a_value_is_checked_once_it_is_final() {
    let first = "kind: ApplySetters\nvariables: [{name: count, required: true}]\n";
    let second = format!("{DECLARED}setters:\n  size: COUNT # kpt-set: ${{count}}\n");
    let outcome = apply(&pipeline(&[first, &second]), "--strict --set tier=a --set count=4", FIELDS).ok();
    assert!(outcome.stdout.contains("size: 4 #"));
}

#[test]
fn a_nested_package_keeps_its_own_setters() {
    let thing = |fields: &str| format!("apiVersion: a.test/v1\nkind: Thing\n{fields}");
    let sandbox = Sandbox::with(&[
        ("Kptfile", &kptfile("configPath: ./c.yaml")),
        ("c.yaml", &format!("{DECLARED}setters: {{tier: live}}\n")),
        ("a.yaml", &thing("size: 1 # kpt-set: ${size}\n")),
        ("db/Kptfile", &kptfile("configMap: {disk: big, tier: test}")),
        ("db/a.yaml", &thing(&format!("{FIELDS}disk: small # kpt-set: ${{disk}}\n"))),
    ]);
    let listed = sandbox.sh("inlay list-setters .").ok();
    let table = "\
NAME  VALUE  TYPE  COUNT  PACKAGE  REQUIRED  DEFAULT  DESCRIPTION
size  1      int   1      .        no        3        -
tier  live   str   0      .        yes       -        Where
disk  big    str   1      db       -         -        -
size  SIZE   int   1      db       no        3        -
tier  live   str   1      db       yes       -        Where
";
    assert_eq!((listed.stdout.as_str(), listed.stderr.as_str()), (table, ""));
    sandbox.sh("inlay apply --strict -c c.yaml .").ok();
}

#[test]
fn a_setter_that_a_secret_uses_is_hidden_in_every_package() {
    let config = "kind: ApplySetters\nvariables: [{name: key, schema: {openAPIV3Schema: {default: hunter1}}}]\n\
        setters: {key: hunter2}\n";
    let sandbox = Sandbox::with(&[
        ("Kptfile", &kptfile("configPath: c.yaml")),
        ("c.yaml", config),
        ("db/Kptfile", &kptfile("configMap: {}")),
        ("db/a.yaml", "kind: Secret\nstringData:\n  key: hunter3 # kpt-set: ${key}\n"),
    ]);
    let listed = sandbox.sh("inlay list-setters --output json .").ok().stdout;
    assert!(!listed.contains("hunter") && listed.matches("<hidden>").count() == 4, "{listed}");
}

#[test]
fn a_default_and_a_pipelines_step_count_as_what_a_render_sets() {
    let kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\n\
        pipeline: {mutators: [{image: inlay, configPath: c.yaml}]}\n";
    let config = "apiVersion: inlay.krm/v1\nkind: Pipeline\nmetadata: {name: c}\nsteps:\n\
        - {kind: ApplySetters, setters: {zones: [a, b]}}\n\
        - kind: ApplySetters\n  variables:\n  - {name: zones}\n  - {name: size, schema: {openAPIV3Schema: {default: 2}}}\n";
    let marked =
        "apiVersion: v1\nkind: K\nmetadata: {name: a}\nsize: 2 # kpt-set: ${size}\nz: [a, b] # kpt-set: ${zones}\n";
    let sandbox = Sandbox::with(&[("p/Kptfile", kptfile), ("p/c.yaml", config), ("p/a.yaml", marked)]);
    let is_undone =
        |pair| sandbox.sh(&format!("inlay apply --stdout --set '{pair}' p")).ok().stderr.contains("would undo");
    assert_eq!(["size=3", "size=2", "zones=[c]", "zones=[a,b]"].map(is_undone), [true, false, true, false]);
    sandbox.sh("inlay render --set sise=3 p").fails_with(&["did you mean \"size\"?"]);
    sandbox.sh("inlay render --set 'zones=[c]' --set size=3 p; inlay render --check p").ok();
    assert_eq!(sandbox.read("p/a.yaml"), marked.replace("[a, b]", "[c]").replace('2', "3"));
}
