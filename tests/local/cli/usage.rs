//! `inlay` on streams and terminals, its usage, and pipelines run from it.

use crate::support::{Outcome, Sandbox, command, run};

const FUNCTIONS: [&str; 7] =
    ["apply-setters", "create-setters", "list-setters", "apply-patches", "apply-replacements", "set-image", "inlay"];
const MARKED: &str = "kind: K\ntag: old # kpt-set: ${tag}\n";

/// Runs a command on a pseudo-terminal.
fn on_terminal(sandbox: &Sandbox, line: &str) -> Outcome {
    let arguments =
        if cfg!(target_os = "linux") { format!("-qec '{line}' /dev/null") } else { format!("-q /dev/null {line}") };
    sandbox.sh(&format!("unset NO_COLOR; script {arguments}")).ok()
}

#[test]
fn a_stream_comes_back_with_only_the_edit() {
    let input = format!("---\n# Source: a.yaml\n{MARKED}---\n# Source: empty.yaml\n---\nkind: L\n...\n");
    for path in [&[][..], &["-"]] {
        let outcome = run(command("inlay").args(["apply", "--set", "tag=a=b"]).args(path), &input).ok();
        assert_eq!((outcome.stdout, outcome.stderr.as_str()), (input.replace("old", "a=b"), "changed 1 document\n"));
    }
}

#[test]
fn a_failed_stream_prints_nothing() {
    for (arguments, input, expected) in [
        ("--strict --set tga=1", MARKED, "did you mean \"tag\"?"),
        ("--set tag=1", "", "the input is empty"),
        ("--set tag=1", "a: [\n", "<stdin>"),
        ("-c missing.yaml", MARKED, "cannot read missing.yaml"),
        ("--schema -", MARKED, "both the manifests and a schema"),
        ("--check --set tag=1", MARKED, "would change 1 document"),
    ] {
        let outcome = run(command("inlay").arg("apply").args(arguments.split(' ')), input).fails_with(&[expected]);
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn set_runs_first_and_reaches_the_configs() {
    let patch = "kind: ApplyPatches\npatches:\n- target: {kind: K}\n  path: patch.yaml\n";
    let sandbox = Sandbox::with(&[
        ("in.yaml", MARKED),
        ("c/patches.yaml", patch),
        ("c/patch.yaml", "- op: add\n  path: /copy\n  value: old # kpt-set: v-${tag}\n"),
        ("c/setters.yaml", "kind: ConfigMap\ndata: {tag: last}\n"),
    ]);
    let first = sandbox.sh("inlay apply -c c/patches.yaml --set tag=new < in.yaml").ok().stdout;
    assert!(first.contains("tag: new") && first.contains("copy: v-new"), "{first}");
    let last = sandbox.sh("inlay apply -c c/setters.yaml --set tag=new < in.yaml").ok().stdout;
    assert_eq!(last, MARKED.replace("old", "new"));
    assert!(sandbox.read("c/patch.yaml").contains("value: old"));
}

#[test]
fn a_pipeline_checks_every_step_and_needs_a_place_for_its_resources() {
    let sandbox = Sandbox::with(&[
        ("in.yaml", MARKED),
        ("typo.yaml", "kind: Pipeline\nsteps:\n- {kind: ApplySetters}\n- {kind: ApplyPatches, patchs: []}\n"),
        ("adds.yaml", "kind: Pipeline\nresources: [{inline: 'kind: L'}]\n"),
    ]);
    sandbox.sh("inlay apply -c typo.yaml in.yaml").fails_with(&["typo.yaml:4:24", "steps[1]", "\"patches\"?"]);
    sandbox.sh("inlay apply -c adds.yaml in.yaml").fails_with(&["use --stdout"]);
    assert_eq!(sandbox.sh("inlay apply -c adds.yaml --stdout in.yaml").ok().stdout, format!("{MARKED}---\nkind: L\n"));
}

#[test]
fn bad_usage_is_status_2() {
    let lines = ["inlay aply", "inlay apply --set tag", "inlay apply --stdout --diff", "inlay create-setters ."];
    for line in lines.into_iter().chain(["inlay schema config Nothing", "apply-setters tag=1"]) {
        let outcome = Sandbox::new().sh(line);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(2), ""), "{line}");
        assert!(outcome.stderr.starts_with("error: "), "{line}: {}", outcome.stderr);
    }
}

#[test]
fn every_binary_has_help_and_a_version_and_does_not_wait_on_a_terminal() {
    let sandbox = Sandbox::new();
    for name in FUNCTIONS {
        let help = sandbox.sh(&format!("{name} --help")).ok().stdout;
        assert!(help.contains(name) && help.lines().count() < if name == "inlay" { 60 } else { 40 }, "{help}");
        assert!(!help.contains("```") && !help.contains("]("), "{help}");
        assert!(
            on_terminal(&sandbox, name).stdout.contains(help.lines().next().unwrap().trim_end_matches('.')),
            "{name}"
        );
        assert_eq!(
            sandbox.sh(&format!("{name} --version")).ok().stdout,
            format!("{name} {}\n", env!("CARGO_PKG_VERSION"))
        );
    }
    for line in ["inlay apply", "inlay list-setters", "inlay create-setters --set a=b"] {
        assert!(on_terminal(&sandbox, line).stdout.contains("Usage:"), "{line}");
    }
}

#[test]
fn a_diff_is_coloured_only_on_a_terminal() {
    let sandbox = Sandbox::with(&[("a.yaml", MARKED)]);
    let line = "inlay apply --set tag=new --diff a.yaml";
    assert!(on_terminal(&sandbox, line).stdout.contains("\x1b[32m+tag: new"));
    for plain in [on_terminal(&sandbox, &format!("env NO_COLOR=1 {line}")), sandbox.sh(line).ok()] {
        assert!(plain.stdout.contains("+tag: new") && !plain.stdout.contains('\x1b'), "{}", plain.stdout);
    }
}

#[test]
fn bash_completes_a_command() {
    let script = "inlay completions bash > c; . ./c; COMP_WORDS=(inlay li); COMP_CWORD=1; _inlay inlay li inlay; echo ${COMPREPLY[*]}";
    assert_eq!(Sandbox::new().sh(script).ok().stdout, "list list-setters\n");
}

#[test]
fn the_config_schema_describes_each_kind() {
    for (kind, key) in [("ApplySetters", "setters"), ("ApplyPatches", "patches"), ("Pipeline", "steps")] {
        let text = run(command("inlay").args(["schema", "config", kind]), "").ok().stdout;
        let schema: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert!(schema["properties"][key].is_object() && schema["additionalProperties"] == false, "{kind}");
        for reference in text.split("\"$ref\": \"#").skip(1).filter_map(|rest| rest.split('"').next()) {
            assert!(schema.pointer(reference).is_some(), "{reference}");
        }
    }
}

#[test]
fn a_usage_error_reaches_the_file_of_messages() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.sh("INLAY_MESSAGES=messages inlay apply --bad").status, Some(2));
    assert!(sandbox.read("messages").contains("--bad"));
}
