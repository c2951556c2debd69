//! `inlay render`: what a program is given, and what is reported of its run.

use crate::support::external::{KPTFILE, config_map, kptfile, yaml};
use crate::support::{Sandbox, Value};

pub fn marked(name: &str, value: &str) -> String {
    config_map(name, &format!("data:\n  k: {value}   # kpt-set: ${{k}}\n"))
}

pub fn set(value: &str) -> String {
    format!("{{image: apply-setters:v0.2, configMap: {{k: {value}}}}}")
}

#[test]
fn a_function_gets_its_arguments_as_words_and_its_config_as_it_is_now() {
    let steps = [
        &set("new"),
        r#"{exec: "tee '$HOME |' a\\ b # comment", configPath: ./config.yaml, exclude: [{name: config}]}"#,
        "{exec: tee pairs, configMap: {a: 1.10, b: yes, c: null, d: \"x: #\\ny\"}}",
        "{exec: tee none, configMap: {}}",
    ];
    let sandbox = Sandbox::with(&[("pkg/Kptfile", &kptfile(&steps)), ("pkg/config.yaml", &marked("config", "old"))]);
    sandbox.sh("inlay render --allow-exec pkg").ok();
    assert_eq!(sandbox.read("$HOME |"), sandbox.read("a b"));
    let config = |file| yaml(&sandbox.read(file))["functionConfig"].clone();
    assert_eq!(config("a b")["data"]["k"], "new");
    assert_eq!(config("pairs")["data"], yaml("{a: '1.10', b: 'yes', c: '', d: \"x: #\\ny\"}"));
    assert_eq!(config("none"), Value::Null);
}

#[test]
fn our_functions_run_in_process_and_the_summary_says_so() {
    let patch = "apiVersion: inlay.krm/v1\nkind: ApplyPatches\nmetadata: {name: p}\npatches:\n- {path: patch.yaml}\n";
    let steps = [
        "{image: 'gcr.io/kpt-fn/create-setters@sha256:00', configMap: {k: old}}",
        "{image: inlay/inlay:dev, configMap: {k: new}}",
        "{image: inlay/apply-patches, configPath: edits/config.yaml}",
        "image: builtins/gen-pkg-context",
    ];
    let sandbox = Sandbox::with(&[
        ("pkg/Kptfile", KPTFILE),
        ("pkg/sub/Kptfile", &kptfile(&steps).replace("k: old}", "k: old}, selectors: [{name: a}]")),
        ("pkg/sub/a.yaml", &config_map("a", "data:\n  k: old\n")),
        ("pkg/sub/edits/config.yaml", patch),
        ("pkg/sub/edits/patch.yaml", &config_map("a", "data: {more: z}\n")),
    ]);
    let stderr = sandbox.sh("KRM_FN_RUNTIME=false inlay render pkg").ok().stderr;
    assert!(
        stderr.contains("in-process") && stderr.contains("create-setters") && stderr.contains("apply-patches"),
        "{stderr}"
    );
    assert_eq!(sandbox.read("pkg/sub/a.yaml"), config_map("a", "data:\n  k: new # kpt-set: ${k}\n  more: z\n"));
    assert_eq!(yaml(&sandbox.read("pkg/sub/package-context.yaml"))["data"], yaml("name: shop"));
    sandbox.sh("KRM_FN_RUNTIME=false inlay render --no-builtin pkg").fails_with(&["exit status: 1"]);
}

#[test]
fn a_validator_changes_nothing_and_need_not_print() {
    let validators =
        format!("{KPTFILE}pipeline:\n  validators:\n  - {}\n  - exec: 'true'\n  - exec: sed s/old/new/\n", set("new"));
    let sandbox = Sandbox::with(&[("pkg/Kptfile", &validators), ("pkg/a.yaml", &marked("a", "old"))]);
    sandbox.sh("inlay render --allow-exec --check pkg").ok();
    sandbox
        .write("pkg/a.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  priority: 1 # kpt-set: ${k}\n");
    sandbox.sh("inlay render --allow-exec pkg").fails_with(&["validators[0]", "spec.priority"]);
}

#[test]
fn results_and_stderr_are_passed_on() {
    let results = "results: [{message: fine}, {severity: warning, message: odd, field: {path: a.b}}, {severity: error, message: bad}]";
    let sandbox = Sandbox::with(&[("pkg/Kptfile", &kptfile(&["exec: bash fn.sh"]))]);
    sandbox.write("fn.sh", format!("cat; echo '{results}'; printf 'said \\033[2Jso' >&2"));
    let stderr = sandbox.sh("inlay render --allow-exec pkg").ok().stderr;
    assert!(
        ["note: bash fn.sh: fine", "warning: bash fn.sh: odd (a.b)", "fn.sh: bad", "bash: said "]
            .iter()
            .all(|text| stderr.contains(text)),
        "{stderr}"
    );
    assert!(!stderr.contains('\u{1b}'), "{stderr}");
    sandbox.sh("inlay render --allow-exec --strict pkg").fails_with(&["error: bash fn.sh: bad"]);
}

#[test]
fn every_change_is_explained_with_its_step() {
    let sandbox = Sandbox::with(&[
        ("pkg/Kptfile", &kptfile(&[&set("new"), "exec: bash fn.sh"])),
        ("pkg/a.yaml", &marked("a", "old")),
        ("pkg/s.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {key: hush-1}\n"),
        (
            "fn.sh",
            "sed 's/hush-1/hush-2/; s/path: a.yaml/path: b.yaml/'; echo '- {apiVersion: v1, kind: Secret, metadata: {name: t}, data: {k: hush}}'",
        ),
    ]);
    let outcome = sandbox.sh("inlay render --allow-exec --explain --output json pkg").ok();
    assert!(!outcome.stdout.contains("hush") && !outcome.stderr.contains("hush"), "{outcome:?}");
    let changes = yaml(&outcome.stdout)["changes"].as_sequence().unwrap().clone();
    assert_eq!(changes.len(), 4, "{}", outcome.stdout);
    assert_eq!([&changes[0]["field"], &changes[0]["old"], &changes[0]["new"]], ["data.k", "old", "new"]);
    assert!(
        changes[1..].iter().all(|change| change["cause"].as_str().unwrap().contains("mutators[1]")),
        "{}",
        outcome.stdout
    );
    assert!(outcome.stderr.contains("pkg/s.yaml:4"), "{}", outcome.stderr);
}
