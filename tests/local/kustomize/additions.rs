//! Inlay's additions to a kustomization's entries, and its own configs as plugins.

use crate::support::{Sandbox, documents};

const WEB: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  template:
    spec:
      volumes: [{name: v, configMap: {name: settings}}]
      containers:
      - {name: app, image: web:1, args: [--zone=a]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {zone: north, app.json: '{\"port\": 80}', on: yes}
";
const ARGS: &str = "/spec/template/spec/containers/[name=app]/args/-";

/// Returns a kustomization with these lines after its first, over a base that has the prefix `p-`.
pub fn overlay(lines: &str) -> Sandbox {
    Sandbox::with(&[
        ("base/web.yaml", WEB),
        ("base/kustomization.yaml", "resources: [web.yaml]\nnamePrefix: p-\n"),
        ("app/kustomization.yaml", &format!("resources: [../base]\n{lines}\n")),
    ])
}

fn built(sandbox: &Sandbox) -> String {
    let outcome = sandbox.sh("inlay build app").ok();
    assert_eq!(outcome.stderr, "");
    outcome.stdout
}

fn with_config(list: &str, kind: &str, body: &str) -> Sandbox {
    let sandbox = overlay(&format!("{list}: [f.yaml]"));
    sandbox.write("app/f.yaml", format!("apiVersion: inlay.krm/v1\nkind: {kind}\nmetadata: {{name: f}}\n{body}\n"));
    sandbox
}

#[test]
fn an_entry_changes_only_its_field_and_runs_at_its_place() {
    let before = built(&overlay(""));
    let replace = |path, value| format!("patch: '- {{op: replace, path: \"{path}\", value: {value}}}'");
    for (entry, old, new) in [
        ("target: {name: web}, patch: {spec: {replicas: 2}}".into(), "replicas: 1", "replicas: 2"),
        ("patch: {kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}".into(), "replicas: 1", "replicas: 2"),
        ("target: {file: ../base/web.yaml, kind: ConfigMap}, patch: {data: {zone: no}}".into(), "north", "\"no\""),
        (format!("target: {{name: web}}, {}", replace("/spec/template/spec/containers/*/image", "b")), "web:1", "b:2"),
        (format!("target: {{name: settings}}, {}", replace("/data/app.json/port", "81")), "80", "81"),
    ] {
        let sandbox = overlay(&format!("images: [{{name: b, newTag: '2'}}]\npatches: [{{{entry}}}]"));
        assert_eq!(built(&sandbox), before.replace(old, new), "{entry}");
    }
}

#[test]
fn references_follow_what_an_entry_renames() {
    let patch = "patches: [{target: {name: settings}, patch: [{op: replace, path: /metadata/name, value: new}]}]";
    let replacement =
        "replacements: [{sourceValue: new, targets: [{select: {name: settings}, options: {optional: true}}]}]";
    for lines in [patch, replacement] {
        assert_eq!(built(&overlay(lines)), built(&overlay("")).replace("p-settings", "new"));
    }
    let clash = overlay(&format!("configMapGenerator: [{{name: new}}]\n{patch}"));
    clash.sh("inlay build app").fails_with(&["duplicate-resource", "app/kustomization.yaml:3:"]);
}

#[test]
fn a_crd_types_the_resource_that_an_entry_selects() {
    let sandbox = Sandbox::with(&[
        ("kustomization.yaml", "resources: [r.yaml]\npatches: [{target: {kind: Pool}, patch: {spec: {zone: 1}}}]\n"),
        (
            "r.yaml",
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: pools.a.test}\n\
             spec: {group: a.test, names: {kind: Pool}, versions: [{name: v1, schema: {openAPIV3Schema: \
             {properties: {spec: {properties: {zone: {type: string}}}}}}}]}\n\
             ---\n{apiVersion: a.test/v1, kind: Pool, metadata: {name: p}, spec: {}}\n",
        ),
    ]);
    assert_eq!(documents(&sandbox.sh("inlay build").ok().stdout)[1]["spec"]["zone"], "1");
}

#[test]
fn written_values_are_blamed_on_their_lines_and_others_keep_theirs() {
    let sandbox = overlay(&format!(
        "patches:\n- target: {{name: web}}\n  patch:\n    spec:\n      paused: true\n\
         - target: {{name: web}}\n  patch: |\n    - op: addAll\n      path: {ARGS}\n      value: [--b]"
    ));
    let blamed = sandbox.sh("inlay build --blame app").ok().stdout;
    for line in
        ["paused: true # app/kustomization.yaml:6", "--b # app/kustomization.yaml:11", "--zone=a # base/web.yaml:10"]
    {
        assert!(blamed.contains(line), "{blamed}");
    }
}

#[test]
fn a_miss_is_a_warning_whose_hint_knows_all_resources() {
    let sandbox = overlay("patches:\n- {target: {name: p-wbe}, patch: {spec: {paused: true}}}");
    let texts = ["no-resource", "app/kustomization.yaml:3:", "p-web"];
    let stderr = sandbox.sh("inlay build app").ok().stderr;
    assert!(stderr.starts_with("warning") && texts.iter().all(|text| stderr.contains(text)), "{stderr}");
    for command in ["inlay build --strict app", "INLAY_STRICT=1 inlay build app"] {
        assert_eq!(sandbox.sh(command).fails_with(&texts).stdout, "");
    }
}

#[test]
fn an_addition_that_kustomize_would_ignore_is_an_error_at_its_line() {
    let replacement = |options| {
        format!(
            "- source: {{name: web}}\n  targets: [{{select: {{name: settings}}, fieldPaths: [data.zone], options: {{{options}}}}}]\n"
        )
    };
    let builtin = |kind| format!("apiVersion: builtin\nkind: {kind}\nmetadata: {{name: b}}\n");
    let patch = builtin("PatchTransformer") + "patch: '- {op: add, path: /spec/paused, value: true}'\n";
    for (lines, file, line) in [
        ("replacements: [{path: f.yaml}]", replacement("prefix: n"), 2),
        ("replacements: [{path: f.yaml}]", replacement("encoding: base64"), 2),
        (
            "patches: [{target: {name: web}, path: f.yaml}]",
            "- {op: add, path: /a, value: 1, ifAbsent: true}\n".into(),
            1,
        ),
        (
            "transformers: [f.yaml]",
            builtin("ReplacementTransformer") + "replacements:\n" + &replacement("prefix: n"),
            6,
        ),
        ("transformers: [f.yaml]", patch.clone() + "target: {name: web}\nreject: [{name: web}]\n", 6),
        ("transformers: [f.yaml]", patch.clone() + "target: {fieldSelector: spec}\n", 5),
    ] {
        let sandbox = overlay(lines);
        sandbox.write("app/f.yaml", file);
        sandbox.sh("inlay build --allow all app").fails_with(&["would ignore", &format!("app/f.yaml:{line}:")]);
    }
    // The hint for `encoding` says to add `optional: false`.
    let sandbox = overlay(&format!("replacements:\n{}", replacement("encoding: base64, optional: false")));
    sandbox.write("base/web.yaml", WEB.replace("north", "YQ=="));
    assert!(built(&sandbox).contains("zone: cC13ZWI=\n"));
}

#[test]
fn a_config_finds_earlier_names_and_reads_its_files_under_the_restrictor() {
    let sandbox = with_config("transformers", "ApplyPatches", "patches:\n- target: {name: web}\n  path: ../p.yaml");
    sandbox.write("p.yaml", "- {op: add, path: /spec/paused, value: true}\n");
    sandbox.sh("inlay build app").fails_with(&["load-restrictor", "app/f.yaml:6:"]);
    let command = "inlay build --blame --load-restrictor LoadRestrictionsNone app";
    assert!(sandbox.sh(command).ok().stdout.contains("paused: true # p.yaml:1"));
    sandbox.write("p.yaml", "- {op: add, path: /spec/paused, value: true}\n- {op: remove, path: /spec/nope}\n");
    sandbox.sh(command).fails_with(&["missing-field", "--> p.yaml:2:", "base/web.yaml:5"]);
}

#[test]
fn a_validator_passes_or_names_the_test_that_fails() {
    let test = |count| {
        let body = format!("target: {{name: web}}\npatch: |\n  - {{op: test, path: /spec/replicas, value: {count}}}");
        with_config("validators", "PatchTransformer", &body)
    };
    assert_eq!(built(&test(1)), built(&overlay("")));
    test(2).sh("inlay build app").fails_with(&["test-failed", "app/f.yaml:6:"]);
}

#[test]
fn a_generator_runs_its_setters_and_the_command_line_wins() {
    let body = "resources: [more]\nsteps:\n- {kind: ApplySetters, setters: {tag: 1.10}}";
    let sandbox = with_config("generators", "Pipeline", body);
    sandbox.write("app/more/a.yaml", "kind: Pod\nmetadata: {name: a}\nimage: a:1 # kpt-set: a:${tag}\n");
    sandbox.sh("inlay build app").fails_with(&["value-changed", "app/f.yaml:6:"]);
    sandbox.write("app/f.yaml", sandbox.read("app/f.yaml").replace("1.10", "'1.10'"));
    assert!(built(&sandbox).contains("image: a:1.10\n"));
    assert!(sandbox.sh("inlay build --blame --set tag=2 app").ok().stdout.contains("a:2 # app/more/a.yaml:3\n"));
}

#[test]
fn a_generator_cannot_list_a_folder_outside_the_root() {
    let sandbox = with_config("generators", "Pipeline", "resources:\n- ../more");
    sandbox.write("more/a.yaml", "kind: Pod\nmetadata: {name: outside}\n");
    sandbox.sh("inlay build app").fails_with(&["load-restrictor", "app/f.yaml:5:"]);
    assert!(sandbox.sh("inlay build --load-restrictor LoadRestrictionsNone app").ok().stdout.contains("outside"));
}

#[test]
fn no_message_shows_what_an_earlier_step_has_copied_from_a_secret() {
    let sandbox = overlay(
        "secretGenerator: [{name: s, literals: [a=abc]}]\ntransformers: [f.yaml]\n\
         replacements: [{source: {kind: Secret, fieldPath: data.a}, targets: [{select: {name: settings}, fieldPaths: [data.zone]}]}]",
    );
    let body = "target: {name: settings}\npatch: [{op: test, path: /data/zone, value: a}]";
    sandbox.write(
        "app/f.yaml",
        format!("apiVersion: inlay.krm/v1\nkind: PatchTransformer\nmetadata: {{name: f}}\n{body}\n"),
    );
    let stderr = sandbox.sh("inlay build app").fails_with(&["test-failed"]).stderr;
    assert!(!stderr.contains("YWJj"), "{stderr}");
}

#[test]
fn an_entry_that_removes_a_name_is_blamed_for_it() {
    let sandbox = overlay("patches:\n- {target: {name: web}, patch: [{op: remove, path: /metadata/name}]}");
    sandbox.sh("inlay build app").fails_with(&["not-a-resource", "app/kustomization.yaml:3:"]);
}
