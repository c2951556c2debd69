//! Functions that misbehave, and Kptfiles that are wrong. Each error names its package and step.

use crate::support::external::{KPTFILE, config_map, kptfile};
use crate::support::{Outcome, Sandbox};

const MARKED: &str = "data:\n  k: old # kpt-set: ${k}\n";
const SET: &str = "{image: apply-setters, configMap: {k: new}}";

/// A package whose subpackage runs a step that works, and then `step`.
fn package(step: &str) -> Sandbox {
    let files = [
        ("pkg/Kptfile", KPTFILE),
        ("pkg/sub/Kptfile", &kptfile(&[SET, step])),
        ("pkg/sub/a.yaml", &config_map("a", MARKED)),
    ];
    Sandbox::with(&files)
}

#[track_caller]
fn fails(sandbox: &Sandbox, script: &str, texts: &[&str]) -> Outcome {
    let outcome = sandbox.sh(script).fails_with(texts).fails_with(&["pkg/sub/Kptfile", "pipeline.mutators[1]"]);
    assert_eq!(sandbox.read("pkg/sub/a.yaml"), config_map("a", MARKED));
    outcome
}

/// Whether the process whose number is in the file `pid` ends. One that is only not yet reaped has.
fn has_ended(sandbox: &Sandbox) -> bool {
    let is_alive = if cfg!(target_os = "linux") {
        "grep -qsv ') Z ' /proc/$(cat pid)/stat"
    } else {
        "ps -o stat= -p $(cat pid) | grep -qv Z"
    };
    let wait = format!("for _ in $(seq 100); do {is_alive} || exit 0; sleep 0.1; done; exit 1");
    sandbox.sh(&format!("test -s pid; {wait}")).status == Some(0)
}

#[test]
fn a_function_that_misbehaves_changes_nothing() {
    let list = |rest: &str| format!("echo '{{kind: ResourceList, {rest}}}'");
    for (script, texts) in [
        ("cat; echo over quota >&2; exit 3".into(), &["exit status: 3", "over quota"][..]),
        ("echo not yaml: [; echo the cause >&2; exit 1".into(), &["exit status: 1", "the cause"]),
        ("kill -9 $$".into(), &["signal: 9"]),
        ("true".into(), &["printed nothing"]),
        ("echo '# a comment'".into(), &["printed nothing"]),
        ("echo hello".into(), &["not a ResourceList"]),
        ("echo 'a: ['".into(), &["not a ResourceList", "line"]),
        (r"printf '\xff\xfe'".into(), &["not UTF-8"]),
        ("cat; echo ---; echo a: b".into(), &["several documents"]),
        (list(""), &["no `items`"]),
        (list("items: 3"), &["not a list"]),
        (list("items: [3]"), &["items[0]", "not a resource"]),
        (list("items: [{kind: Pod}]"), &["items[0]", "apiVersion"]),
        ("sed '/^    name: a$/d'".into(), &["metadata.name"]),
        (
            "sed 's/l.config.kubernetes.io.path: a/&1/; s/ config.kubernetes.io.path: a/&2/'".into(),
            &["a1.yaml", "a2.yaml"],
        ),
        (
            list("results: [{severity: error, message: too many, resourceRef: {kind: Pod, name: p}}]") + "; exit 1",
            &["too many (Pod p)"],
        ),
        ("yes".into(), &["more than the limit"]),
        ("yes >&2".into(), &["more than the limit"]),
    ] {
        let sandbox = package("exec: bash fn.sh");
        sandbox.write("fn.sh", script);
        fails(&sandbox, "inlay render --allow-exec pkg", texts);
    }
    fails(&package("exec: ./missing"), "inlay render --allow-exec pkg", &["cannot run \"./missing\""]);
}

#[test]
fn a_function_that_hangs_is_named_and_then_stopped_with_its_children() {
    let sandbox = package("exec: bash fn.sh");
    sandbox.write("fn.sh", "sleep 600 & echo $! > pid; wait");
    fails(&sandbox, "inlay render --allow-exec --timeout 2s pkg", &["running bash fn.sh", "timed out after 2s"]);
    assert!(has_ended(&sandbox));
}

#[test]
fn no_child_outlives_a_function_or_a_signal() {
    let sandbox = package("exec: bash fn.sh");
    sandbox.write("fn.sh", "sleep 600 & echo $! > pid; kill -TERM $PPID; wait");
    assert_eq!(sandbox.sh("inlay render --allow-exec pkg || echo $?").stdout, "143\n");
    assert!(has_ended(&sandbox));
    assert_eq!(sandbox.read("pkg/sub/a.yaml"), config_map("a", MARKED));

    sandbox.write("fn.sh", "cat; sleep 600 & echo $! > pid");
    sandbox.sh("inlay render --allow-exec pkg").ok();
    assert!(has_ended(&sandbox));
}

#[test]
#[cfg(target_os = "linux")]
fn no_child_outlives_sigquit() {
    let sandbox = package("exec: bash fn.sh");
    sandbox.write("fn.sh", "sleep 60 & echo $! > pid; kill -QUIT $PPID; wait");
    let script = "ulimit -c 0; env --default-signal=QUIT inlay render --allow-exec pkg || echo $?";
    assert_eq!(sandbox.sh(script).stdout, "131\n");
    assert!(has_ended(&sandbox));
}

#[test]
#[cfg(target_os = "linux")]
fn a_descendant_in_another_group_is_ended_and_an_inherited_child_is_not() {
    let sandbox = package("exec: bash fn.sh");
    sandbox.write("fn.sh", "timeout 60 bash -c 'echo $$ > pid; exec sleep 60'; cat");
    let inherited = "{ for _ in $(seq 300); do [ -e go ] && break; sleep 0.1; done; touch spared; } >&- 2>&- &";
    fails(&sandbox, &format!("{inherited} exec inlay render --allow-exec --timeout 2s pkg"), &["timed out"]);
    assert!(has_ended(&sandbox));
    sandbox.sh("touch go; for _ in $(seq 100); do [ -e spared ] && exit; sleep 0.1; done; exit 1").ok();
}

#[test]
fn a_function_that_has_exited_is_not_kept_waiting_by_a_chatty_child() {
    let sandbox = package("exec: bash fn.sh");
    sandbox.write("fn.sh", "cat; while echo still here >&2; do sleep 0.002; done & echo $! > pid");
    sandbox.sh("inlay render --allow-exec --timeout 20s pkg").ok();
    assert!(has_ended(&sandbox));
}

#[test]
fn a_file_that_appeared_or_changed_meanwhile_is_not_overwritten() {
    let added = "echo '- {apiVersion: v1, kind: Pod, metadata: {name: p}}'";
    for file in ["pkg/sub/a.yaml", "pkg/sub/pod_p.yaml"] {
        let sandbox = package("exec: bash fn.sh");
        sandbox.write("fn.sh", format!("cat; {added}"));
        sandbox.write("pkg/Kptfile", kptfile(&[&format!("exec: bash -c \"cat; echo theirs > {file}\"")]));
        sandbox.sh("inlay render --allow-exec pkg").fails_with(&[file]);
        assert_eq!(sandbox.read(file), "theirs\n");
    }
}

#[test]
fn a_wrong_step_is_found_before_any_runs() {
    for (step, texts) in [
        ("{}", &["names no function"][..]),
        ("{image: a/b, exec: cat}", &["both `image` and `exec`"]),
        ("{exec: \"cat 'a\"}", &["within quotes"]),
        ("{image: --privileged}", &["not the name of an image"]),
        ("{image: a/b, configmap: {}}", &["configMap"]),
        ("{image: a/b, configMap: {a: [1]}}", &["a list"]),
        ("{image: a/b, configMap: {a: b}, configPath: a.yaml}", &["more than one of `configMap`"]),
        ("{image: a/b, configPath: ../c.yaml}", &["not in the package"]),
        ("{image: a/b, configPath: /c.yaml}", &["not in the package"]),
        ("{image: a/b, configPath: none.yaml}", &["none.yaml"]),
        ("{image: a/b, configPath: two.yaml}", &["2 documents"]),
        ("{image: a/b, selectors: [{kinds: Pod}]}", &["kinds"]),
    ] {
        let sandbox = package(step);
        sandbox.write("pkg/sub/two.yaml", format!("{}---\n{}", config_map("b", ""), config_map("c", "")));
        sandbox.write("pkg/first/Kptfile", kptfile(&["exec: tee ran"]));
        fails(&sandbox, "inlay render --allow-exec pkg", texts);
        assert!(!sandbox.path().join("ran").exists(), "{step}");
    }
}

#[test]
fn a_wrong_package_is_refused() {
    for (file, text, texts) in [
        ("pkg/Kptfile", KPTFILE.replace("v1", "v1alpha2"), &["pkg/Kptfile", "kpt.dev/v1"][..]),
        ("pkg/Kptfile", format!("{KPTFILE}pipelines: {{}}\n"), &["pkg/Kptfile", "pipelines"]),
        ("pkg/sub/Kptfile", String::new(), &["pkg/sub/Kptfile", "one document"]),
        ("pkg/sub/Kptfile", "a: [".into(), &["pkg/sub/Kptfile", "line 1"]),
        ("pkg/values.yaml", "replicas: 1\n".into(), &["pkg/values.yaml", "apiVersion", ".krmignore"]),
        ("pkg/patch.json", "[{\"op\": \"add\"}]".into(), &["pkg/patch.json", "a list"]),
    ] {
        let sandbox = package(SET);
        sandbox.write(file, text);
        sandbox.sh("inlay render pkg").fails_with(texts);
    }
    Sandbox::with(&[("a.yaml", "")]).sh("inlay render").fails_with(&["no Kptfile"]);
}

/// Stands in for Docker: it logs its arguments, and is the function that its image names.
const ENGINE: &str = r#"#!/bin/bash
echo "$*" >> calls
case "${*: -1}" in
  */missing*) echo 'No such image' >&2; exit 125 ;;
  */slow*) exec sleep 600 ;;
  *) sed s/new/newer/ ;;
esac
"#;

fn with_engine(step: &str, name: &str) -> Sandbox {
    let sandbox = package(step);
    sandbox.write("engine", ENGINE);
    let tools = "ln -s $(command -v inlay sed sleep) bin";
    sandbox.sh(&format!("mkdir bin; {tools}; install engine bin/{name}")).ok();
    sandbox
}

#[test]
fn a_container_gets_kpts_sandbox_from_whichever_engine_there_is() {
    for (engine, variable) in [("docker", ""), ("podman", ""), ("nerdctl", "nerdctl")] {
        let sandbox = with_engine("{image: 'starlark:v0.4', tag: v0.5}", engine);
        sandbox.sh(&format!("PATH=$PWD/bin KRM_FN_RUNTIME={variable} inlay render pkg")).ok();
        let calls = sandbox.read("calls");
        let flags =
            "run --rm -i --network none --user nobody --security-opt=no-new-privileges --pull missing --name inlay-";
        assert!(
            calls.starts_with(flags) && calls.ends_with(" ghcr.io/kptdev/krm-functions-catalog/starlark:v0.5\n"),
            "{calls}"
        );
        assert!(sandbox.read("pkg/sub/a.yaml").contains("k: newer #"));
    }
}

#[test]
fn trouble_with_a_container_is_named() {
    let render = "PATH=$PWD/bin KRM_FN_RUNTIME= inlay render --timeout 0.5 pkg";
    fails(&with_engine("image: a/b", "other"), render, &["neither docker nor podman"]);
    fails(
        &with_engine("image: a/missing", "docker"),
        &render.replace("0.5", "1m"),
        &["cannot run the image", "No such image"],
    );
    fails(&with_engine("{image: a/b, tag: '^1.2'}", "docker"), render, &["not one tag"]);

    let sandbox = with_engine("image: a/slow", "docker");
    fails(&sandbox, render, &["timed out"]);
    let calls = sandbox.read("calls");
    let name = calls.split_whitespace().find(|word| word.starts_with("inlay-")).unwrap();
    assert!(calls.ends_with(&format!("rm --force {name}\n")), "{calls}");
}
