//! Patches through the binaries. The tests that need no process are in `src/functions/patches/tests`.

use crate::support::{Sandbox, call, command, documents, files_under, project, read, run};

/// Blessing must never let the `hunter2` of a golden case's Secret into a message.
#[test]
fn no_message_shows_a_secret() {
    let mut checked = 0;
    for function in ["apply-patches", "apply-replacements"] {
        let inputs = files_under(project().join("testdata").join(function));
        for input in inputs.iter().filter(|file| file.ends_with("input.yaml")).map(read) {
            if input.contains("hunter2") {
                let outcome = run(command(function).env("INLAY_LOG", "1"), &input);
                let results = outcome.stdout.split_once("\nresults:").unwrap().1;
                assert!(!results.contains("hunter2") && !outcome.stderr.contains("hunter2"), "{outcome:?}");
                checked += 1;
            }
        }
    }
    assert!(checked >= 6);
}

#[test]
fn a_later_config_may_mend_a_conflict() {
    let config = |patch: &str| format!("{{kind: PatchTransformer, target: {{kind: Deployment}}, patch: {patch}}}");
    let sandbox = Sandbox::with(&[
        ("in.yaml", "{apiVersion: apps/v1, kind: Deployment, spec: {strategy: {rollingUpdate: {maxSurge: 1}}}}"),
        ("1.yaml", &config("{spec: {strategy: {type: Recreate}}}")),
        ("2.yaml", &config("[{op: remove, path: /spec/strategy/rollingUpdate}]")),
    ]);
    sandbox.sh("inlay apply --strict -c 1.yaml in.yaml").fails_with(&["API server refuses"]);
    sandbox.sh("inlay apply --strict -c 1.yaml -c 2.yaml in.yaml").ok();
}

#[test]
fn the_running_config_is_selected_only_by_its_kind() {
    for (selector, is_selected) in [("name: own", false), ("kind: ApplyPatches", true)] {
        let config = format!(
            "apiVersion: inlay.krm/v1\nkind: ApplyPatches\nmetadata: {{name: own}}
patches: [{{target: {{{selector}}}, patch: {{hit: x}}}}]\n"
        );
        let list = documents(&call("apply-patches", &config, &config).ok().stdout).remove(0);
        assert_eq!(list["items"][0].get("hit").is_some(), is_selected, "{selector}");
    }
}
