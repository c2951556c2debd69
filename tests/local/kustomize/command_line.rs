//! `--set` and `-c` in a build, and the Argo CD plugin's command, which passes them on.

use super::additions::overlay;
use crate::support::{Sandbox, documents};

const MARKED: &str = "apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  priority: 1 # kpt-set: ${size}
  containers:
  - name: a
    image: a:1
    args: # kpt-set: ${args}
    - --a
";

fn marked(lines: &str) -> Sandbox {
    Sandbox::with(&[("a.yaml", MARKED), ("kustomization.yaml", &format!("resources: [a.yaml]\n{lines}\n"))])
}

#[test]
fn setters_reach_every_kind_of_file_and_change_none() {
    let sandbox = marked(
        "images:\n- name: a\n  newTag: v1 # kpt-set: ${v}\ntransformers: [f.yaml]\n\
         patches:\n- target: {name: a}\n  patch: |\n    - op: add\n      path: /spec/hostname\n      value: h1 # kpt-set: h${v}",
    );
    sandbox.write(
        "f.yaml",
        "apiVersion: inlay.krm/v1\nkind: PatchTransformer\nmetadata: {name: f}\ntarget: {name: a}\npath: p.yaml\n",
    );
    sandbox.write("p.yaml", "spec:\n  subdomain: s1 # kpt-set: s${v}\n");
    let outcome = sandbox.sh("inlay build --set v=1.10 --set size=3").ok();
    for line in ["image: a:1.10\n", "hostname: h1.10\n", "subdomain: s1.10\n", "priority: 3\n"] {
        assert!(outcome.stdout.contains(line), "{}", outcome.stdout);
    }
    assert_eq!((outcome.stderr.as_str(), sandbox.read("a.yaml").as_str()), ("", MARKED));
}

#[test]
fn lines_are_those_on_disk_after_a_setter_has_added_some() {
    let sandbox = marked("");
    sandbox.write("a.yaml", format!("{MARKED}day: 2001-01-02\n"));
    sandbox.sh("inlay build --set 'args=[a, b, c]'").fails_with(&["value-changed", "a.yaml:11:"]);
    sandbox.sh("inlay build --set size=many").fails_with(&["type-mismatch", "a.yaml:5:"]);
}

#[test]
fn each_unused_setter_is_an_error_but_one_in_a_config_is_a_warning() {
    let sandbox = marked("");
    let outcome = sandbox.sh("inlay build --set szie=1 --set other=2");
    assert_eq!(outcome.fails_with(&["\"szie\"", "did you mean \"size\"", "\"other\""]).stdout, "");
    sandbox.write("c.yaml", "kind: ApplySetters\nsetters: {size: 2, other: 2}\n");
    let outcome = sandbox.sh("inlay build -c c.yaml").ok();
    assert!(outcome.stdout.contains("priority: 2") && outcome.stderr.matches("warning").count() == 1);
    sandbox.sh("inlay build -c c.yaml --set other=1").fails_with(&["error: no marker uses"]);
}

#[test]
fn a_file_that_is_not_yaml_is_left_as_it_is() {
    let sandbox = marked("configMapGenerator: [{name: e, envs: [e.env]}]");
    sandbox.write("e.env", "A=b # kpt-set: ${size}\n");
    let outcome = sandbox.sh("inlay build --set size=2").ok();
    assert_eq!(documents(&outcome.stdout)[0]["data"]["A"], "b # kpt-set: ${size}");
    assert!(outcome.stderr.contains("e.env changes nothing"), "{}", outcome.stderr);
}

#[test]
fn no_message_shows_a_value_in_a_build_with_secrets() {
    let sandbox = marked("secretGenerator:\n- name: s\n  literals:\n  - a=b # kpt-set: a=${size}");
    let stderr = sandbox.sh("inlay build --set size=hunter2").fails_with(&["a.yaml:5:"]).stderr;
    assert!(!stderr.contains("hunter2"), "{stderr}");
}

#[test]
fn a_pipelines_setters_act_on_the_sources_and_its_patches_on_the_result() {
    let sandbox = marked("namePrefix: p-");
    sandbox.write(
        "c.yaml",
        "kind: Pipeline
steps:
- kind: ApplySetters
  variables: [{name: size, schema: {openAPIV3Schema: {type: integer, default: 5, maximum: 9}}}]
- kind: ApplyPatches
  patches:
  - target: {name: p-a}
    patch:
      spec:
        hostname: h # kpt-set: h${size}
",
    );
    for (flags, size) in [("", 5), ("--set size=6", 6)] {
        let outcome = sandbox.sh(&format!("inlay build -c - {flags} < c.yaml")).ok();
        assert!(outcome.stdout.ends_with(&format!("  hostname: h{size}\n  priority: {size}\n")), "{}", outcome.stdout);
        assert_eq!(outcome.stderr, "");
    }
    sandbox.sh("inlay build -c c.yaml --set size=10").fails_with(&["at most 9", "c.yaml:4:"]);
    assert!(sandbox.sh("inlay build --blame -c c.yaml").ok().stdout.contains("hostname: h5 # c.yaml:"));
}

#[test]
fn a_config_on_the_result_may_delete_and_names_its_line_in_an_error() {
    let sandbox = overlay("");
    sandbox.write("c.yaml", "kind: ApplyPatches\npatches:\n- {target: {name: p-web}, patch: {$patch: delete}}\n");
    assert_eq!(documents(&sandbox.sh("inlay build -c c.yaml app").ok().stdout).len(), 1);
    sandbox.write("c.yaml", "kind: ApplyPatches\npatches:\n- {target: {name: p-web}, patch: {spec: {replicas: a}}}\n");
    sandbox.sh("inlay build -c c.yaml app").fails_with(&["--> c.yaml:3:", "base/web.yaml:5"]);
}

#[test]
fn the_argo_cd_command_passes_its_parameters_on_with_or_without_a_kustomization() {
    let sandbox = marked("namePrefix: p-");
    sandbox.write("inlay.yaml", "# This file only opts the folder in.\n");
    sandbox.write("c.yaml", "kind: PatchTransformer\ntarget: {kind: Pod}\npatch: {spec: {hostname: h}}\n");
    let run = |parameters: &str| sandbox.sh(&format!("ARGOCD_APP_PARAMETERS='{parameters}' inlay argocd"));
    let parameters = r#"[{"name": "set", "map": {"size": "7"}}, {"name": "config", "array": ["c.yaml"]}]"#;
    let built = sandbox.sh("inlay build --set size=7 -c c.yaml").ok().stdout;
    assert_eq!(run(parameters).ok().stdout, built);
    assert!(run("null").ok().stdout.contains("name: p-a"));
    run(r#"[{"name": "sets", "map": {"size": "7"}}]"#).fails_with(&["did you mean \"set\""]);
    run(r#"[{"name": "config", "string": "../c.yaml"}]"#).fails_with(&["path-outside-root"]);
    sandbox.sh("rm kustomization.yaml").ok();
    assert_eq!(run(parameters).ok().stdout, MARKED.replace("y: 1", "y: 7") + "  hostname: h\n");
}
