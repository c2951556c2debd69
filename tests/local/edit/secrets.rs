//! No value of a Secret, old or new, is in any result, error, source excerpt or trace.

use crate::support::{Sandbox, command, resource_list, run};

/// Every value has this in it. The second is its base64.
const TELLTALES: [&str; 2] = ["hunter", "aHVudGVy"];

const MANIFESTS: &str = "\
apiVersion: v1
kind: Secret
metadata: {name: s}
immutable: true # kpt-set: ${flag}
data: {encoded: aHVudGVyMg==}
stringData:
  plain: hunter2 # kpt-set: ${plain}
  again: hunter3 # kpt-set: ${plain}
  split: hunter-hunter-hunter # kpt-set: ${a}-${b}
  unfit: hunter2 # kpt-set: ${c}:${d}
  malformed: hunter2 # kpt-set: hunter2
  doc.yaml: |
    list: [hunter2, hunter3] # kpt-set: ${list}
    users: [{name: hunter2}, {name: hunter23}]
  broken: |
    a: [hunter2 # kpt-set: ${plain}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: d}
spec: {replicas: 1, template: {spec: {containers: [{name: c, args: [a]}]}}}
";

const SETTERS: [&str; 9] = [
    "{plain: hunter9}",
    "{flag: hunter9}",
    "{a: hunter9}",
    "{c: hunter9}",
    "{list: hunter9}",
    "{list: '[hunter9'}",
    "{list: [hunter9], plain: [hunter9]}",
    "{plain: {a: hunter9}}",
    "{plian: hunter, plain: hunter, plain: hunter}",
];

const PATCHES: [&str; 16] = [
    "[{op: test, path: /stringData/plain, value: hunter9}]",
    "[{op: test, path: /stringData, value: {a: hunter9}}]",
    "[{op: replace, path: /stringData/missing, value: hunter9}]",
    "[{op: add, path: /stringData/plain/deeper, value: hunter9}]",
    "[{op: add, path: /stringData/broken/a, value: hunter9}]",
    "[{op: add, path: /immutable, value: hunter9}]",
    "[{op: add, path: /stringData/plain, value: [hunter9]}]",
    "[{op: ad, path: /stringData/plain, value: hunter9}]",
    "[{op: add, path: /stringData/plain, valeu: hunter9}]",
    "[{op: remove, path: '/stringData/doc.yaml/users/[name=x]'}]",
    "[{op: remove, path: '/stringData/doc.yaml/list/[=x]'}]",
    "[{op: add, path: /stringData/plain, valueFrom: {template: '[hunter9'}}]",
    "{stringData: {plain: {a: hunter9}}}",
    "{stringData: {plain: hunter9, $patch: other}}",
    "{stringData: [hunter9]}",
    "{stringData: {plain: \"hunter9}}",
];

const PATHS: [&str; 7] = [
    "stringData.plain",
    "stringData.plain.deeper",
    "stringData.broken.a",
    r"stringData.doc\.yaml.list",
    r"stringData.doc\.yaml.users.[name=x].name",
    r"stringData.doc\.yaml.users.[name=unter2].name",
    "data.encoded",
];
const OPTIONS: [&str; 5] = ["{}", "{prefix: x}", "{delimiter: e, index: 9}", "{pattern: x}", "{encoding: base64}"];

fn assert_no_secret(text: &str, config: &str) {
    assert!(!TELLTALES.iter().any(|word| text.contains(word)), "{config}\n{text}");
}

/// Runs a config both as a function and on files. `part` is the text of the `part.yaml` that it may name.
fn check(function: &str, config: &str, part: &str) {
    let sandbox = Sandbox::with(&[("in.yaml", MANIFESTS), ("config.yaml", config), ("part.yaml", part)]);
    let mut function = command(function);
    let served = run(function.env("INLAY_LOG", "1").current_dir(sandbox.path()), resource_list(MANIFESTS, config));
    let results = served.stdout.split_once("\nresults:").map_or("", |(_, results)| results);
    let on_files = sandbox.sh("INLAY_LOG=1 inlay apply -c config.yaml in.yaml");
    for outcome in [&served, &on_files] {
        assert!(matches!(outcome.status, Some(0 | 1)) && !outcome.stderr.is_empty(), "{config}\n{outcome:?}");
    }
    assert_no_secret(&format!("{results}{}{}", served.stderr, on_files.stderr), &format!("{config}\n{part}"));
}

#[test]
fn setters_show_no_secret() {
    for values in SETTERS {
        for function in ["apply-setters", "create-setters", "list-setters"] {
            check(function, &format!("kind: ConfigMap\ndata: {values}"), "");
        }
    }
    check("apply-setters", "kind: ApplySetters\nseters: {plain: hunter9}", "");
    check("apply-setters", "kind: ApplySetters\nsetters: {plain: \"hunter9}", "");
    let listed = run(command("inlay").arg("list-setters"), MANIFESTS).ok();
    assert_no_secret(&(listed.stdout + &listed.stderr), "");
}

#[test]
fn patches_show_no_secret() {
    for patch in PATCHES {
        check("apply-patches", &format!("kind: ApplyPatches\npatches:\n- target: {{name: s}}\n  patch: {patch}"), "");
        check("apply-patches", "kind: ApplyPatches\npatches:\n- target: {name: s}\n  path: part.yaml", patch);
    }
}

#[test]
fn variables_show_no_secret() {
    let patch = "patches:\n- target: {name: s}\n  patch: [{op: add, path: /stringData/plain, valueFrom: FROM}]";
    for (schema, from) in [
        ("{type: integer}", "{variable: p}"),
        ("{type: string, enum: [a]}", "{variable: p}"),
        ("{type: string, pattern: '^a'}", "{variable: p}"),
        ("{type: string}", "{variable: p.a}"),
        ("{type: string}", "{template: '{{ add .p 1 }}: ['}"),
        ("{type: string}", "{template: '{{ semverCompare \">1\" .p }}'}"),
        ("{type: string}", "{template: '{{ range .p }}{{ end }}'}"),
        ("{type: string}", "{template: '*{{ .p }}'}"),
    ] {
        let variables =
            format!("variables: [{{name: p, schema: {{openAPIV3Schema: {schema}}}}}]\nvalues: {{p: hunter9}}");
        check("apply-patches", &format!("kind: ApplyPatches\n{variables}\n{}", patch.replace("FROM", from)), "");
    }
}

#[test]
fn replacements_show_no_secret() {
    let config = |entry: String| format!("kind: ApplyReplacements\nreplacements: [{entry}]");
    for (path, options) in PATHS.iter().flat_map(|path| OPTIONS.map(|options| (path, options))) {
        let target = format!("{{select: {{name: s}}, fieldPaths: ['{path}'], options: {options}}}");
        check("apply-replacements", &config(format!("{{sourceValue: hunter9, targets: [{target}]}}")), "");
        let source = format!("{{name: s, fieldPath: '{path}', options: {options}}}");
        let target = "{select: {name: d}, fieldPaths: [spec.template.spec.containers.0.args.0, spec.replicas]}";
        check("apply-replacements", &config(format!("{{source: {source}, targets: [{target}]}}")), "");
    }
}

#[test]
fn a_secret_that_does_not_parse_is_not_quoted() {
    for line in [
        "p: \"hunter2",
        "p: *hunter2",
        "p: hunter2: x",
        "p: !hunter2! x",
        "p: \"hunter\\q\"",
        "p: @hunter2",
        "p: |hunter2",
    ] {
        let outcome = run(command("inlay").arg("list-setters"), format!("stringData:\n  {line}\nkind: Secret\n"));
        assert_no_secret(&outcome.stderr, line);
    }
}

#[test]
fn a_marked_field_that_becomes_part_of_a_secret_is_hidden() {
    for text in [
        "secretGenerator:\n- literals:\n  - p=hunter2 # kpt-set: p=${p}\n",
        "patches:\n- patch: |\n    kind: Secret\n    data:\n      p: hunter2 # kpt-set: ${p}\n",
        "- op: add\n  path: /stringData/p\n  value: hunter2 # kpt-set: ${p}\n",
        "- op: add\n  path: /data/p\n  value: hunter2 # kpt-set: ${p}\n",
        "data:\n  p: hunter2 # kpt-set: ${p}\n",
    ] {
        let sandbox = Sandbox::with(&[("part.yaml", text), ("secret.yaml", "kind: Secret\n")]);
        let outcome = sandbox.sh("inlay list-setters .; INLAY_LOG=1 inlay apply --set p=hunter9 .").ok();
        assert!(sandbox.read("part.yaml").contains("hunter9"), "{text}");
        assert_no_secret(&(outcome.stdout + &outcome.stderr), text);
    }
}

/// The Secret comes last, so that its setter is met in other fields first.
const SHARED_SETTER: &str = "\
apiVersion: example.test/v1
kind: Thing
metadata: {name: t}
spec:
  url: &url db://app:hunter2@east # kpt-set: db://app:${password}@${host}
  again: *url
  host: east # kpt-set: ${host}
  values.yaml: |
    key: hunter2 # kpt-set: ${password}
---
apiVersion: v1
kind: Secret
metadata: {name: s}
stringData:
  password: hunter2 # kpt-set: ${password}
";

#[test]
fn a_secrets_setter_is_hidden_in_all_its_fields_and_configs() {
    let kptfile = |config: &str| {
        format!(
            "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {{name: p}}\npipeline:\n  mutators:\n  - {{image: apply-setters, {config}}}\n"
        )
    };
    let config = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {password: hunter2, host: east}\n";
    for command in [
        "apply --set password=hunter9 --set host=west",
        "render --set password=hunter9 --set host=west",
        "set spec.url west --kind Thing",
        "set spec.again west --kind Thing",
        "set 'spec.[values.yaml]' west --kind Thing",
    ] {
        for kptfile in [kptfile("configMap: {password: hunter2, host: east}"), kptfile("configPath: c.yaml")] {
            let sandbox = Sandbox::with(&[("a.yaml", SHARED_SETTER), ("Kptfile", &kptfile), ("c.yaml", config)]);
            let outcome = sandbox.sh(&format!("INLAY_LOG=1 inlay {command} --explain --output json .")).ok();
            assert!(sandbox.read("a.yaml").contains("west") && outcome.stdout.contains("<hidden>"), "{command}");
            assert!(command.starts_with("set") || outcome.stdout.contains("\"west\""), "{}", outcome.stdout);
            assert_no_secret(&(outcome.stdout + &outcome.stderr), command);
        }
    }
    let listed = run(command("inlay").arg("list-setters"), SHARED_SETTER).ok().stdout;
    assert!(listed.contains("east") && !listed.contains("hunter"), "{listed}");
}

#[test]
fn a_secrets_setter_is_hidden_in_a_functions_results() {
    let unmarked = SHARED_SETTER.lines().map(|line| line.split(" # ").next().unwrap()).collect::<Vec<_>>().join("\n");
    let unmarked = unmarked.replace("host: east", "host: xhunter2\n  other: hunter2 # renovate: x");
    for (function, items, value) in
        [("apply-setters", SHARED_SETTER, "hunter9"), ("create-setters", &unmarked, "hunter2")]
    {
        let input = resource_list(items, &format!("kind: ConfigMap\ndata: {{password: {value}}}"));
        let outcome = run(command(function).env("INLAY_LOG", "1"), input).ok();
        let (_, results) = outcome.stdout.split_once("\nresults:").unwrap();
        assert!(results.contains("spec.url"), "{results}");
        assert_no_secret(&format!("{results}{}", outcome.stderr), function);
    }
    let sandbox = Sandbox::with(&[("a.yaml", &unmarked)]);
    assert_no_secret(&sandbox.sh("inlay create-setters --set password=hunter2 --explain .").ok().stderr, "");
}
