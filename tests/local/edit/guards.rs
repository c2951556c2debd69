//! The guards of the editor hold whichever function writes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::support::{Outcome, Sandbox};

fn apply(resource: &str, config: &str) -> Outcome {
    Sandbox::with(&[("in.yaml", resource), ("c.yaml", config)]).sh("inlay apply -c c.yaml < in.yaml")
}

/// Writes `value` at a path of keys with each function and with `inlay set`. The field may be missing.
fn write_in_each_way(resource: &str, keys: &[&str], value: &str) -> [Outcome; 4] {
    let merge = keys.iter().rev().fold(format!("{value:?}"), |inner, key| format!("{{{key}: {inner}}}"));
    let (path, pointer) = (keys.join("."), keys.join("/"));
    let add = format!("[{{op: add, path: /{pointer}, value: {value:?}, createParents: true}}]");
    let target = format!("{{select: {{}}, fieldPaths: [{path}], options: {{create: true}}}}");
    [
        apply(resource, &format!("{{kind: PatchTransformer, target: {{}}, patch: {merge}}}")),
        apply(resource, &format!("{{kind: PatchTransformer, target: {{}}, patch: {add}}}")),
        apply(
            resource,
            &format!("{{kind: ApplyReplacements, replacements: [{{sourceValue: {value:?}, targets: [{target}]}}]}}"),
        ),
        Sandbox::with(&[("in.yaml", resource)]).sh(&format!("inlay set --create {path} '{value}' < in.yaml")),
    ]
}

#[test]
fn what_the_api_server_refuses_is_refused_in_every_function() {
    let rolling = "{kind: Deployment, spec: {strategy: {rollingUpdate: {maxSurge: 1}}}}";
    let budget = "{kind: PodDisruptionBudget, spec: {minAvailable: 1}}";
    for (resource, keys, wrong, says, right) in [
        (rolling, &["spec", "strategy", "type"][..], "Recreate", "rollingUpdate", "RollingUpdate"),
        (budget, &["spec", "maxUnavailable"], "1", "minAvailable: null", ""),
        ("{kind: Secret, apiVersion: v1}", &["data", "key"], "sesame", "is not base64", "c2VzYW1l"),
        ("{kind: ConfigMap}", &["binaryData", "key"], "a b", "is not base64", "${KEY}"),
        ("{kind: ResourceQuota}", &["spec", "hard", "memory"], "1GB", "is not a quantity", "1Gi"),
    ] {
        for outcome in write_in_each_way(resource, keys, wrong) {
            assert!(!outcome.fails_with(&["API server refuses", says]).stderr.contains("sesame"));
        }
        for outcome in write_in_each_way(resource, keys, right) {
            assert_eq!(outcome.ok().stderr, "changed 1 document\n");
        }
    }
    for outcome in write_in_each_way(rolling, &["spec", "replicsa"], "2") {
        outcome.fails_with(&["did you mean \"replicas\"?"]);
    }
}

#[test]
fn a_setter_and_an_external_function_meet_the_same_guards() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n  key: b2xk # kpt-set: ${key}\n";
    let sandbox = Sandbox::with(&[("a.yaml", secret)]);
    sandbox.sh("inlay apply --set key=sesame a.yaml").fails_with(&["is not base64"]);
    sandbox.sh("inlay eval --exec 'sed s/b2xk/sesame/' a.yaml").fails_with(&["is not base64"]);
    assert_eq!(sandbox.read("a.yaml"), secret);
}

#[test]
fn a_new_value_is_checked_to_its_depth() {
    let pod = "{kind: Pod, spec: {containers: [{name: app, image: a}]}}";
    for (container, says) in [
        ("{name: b}", "a new container \"b\" with no image"),
        ("{name: b, image: b, env: [{name: A, value: a, valueFrom: {}}]}", "write only one of them"),
        ("{name: b, image: b, resources: {limits: {cpu: one}}}", "is not a quantity"),
        ("{name: b, image: b, comand: [a]}", "did you mean \"command\"?"),
    ] {
        let patch = format!("[{{op: add, path: /spec/containers/-, value: {container}}}]");
        apply(pod, &format!("{{kind: PatchTransformer, target: {{}}, patch: {patch}}}")).fails_with(&[says]);
    }
}

#[test]
fn text_that_sops_has_encrypted_is_not_edited_in_any_format() {
    let (token, mac) = ("ENC[AES256_GCM,data:dA==,iv:aXY=,type:str]", "ENC[AES256_GCM,data:bQ==,iv:aXY=,type:str]");
    for text in [
        format!("level: low\ntoken: {token}\nsops:\n  mac: {mac}\n"),
        format!("{{\"level\": \"low\", \"token\": \"{token}\", \"sops\": {{\"mac\": \"{mac}\"}}}}"),
        format!("level=low\ntoken={token}\nsops_mac={mac}\n"),
        format!("[app]\nlevel = low\ntoken = {token}\n\n[sops]\nmac       = {mac}\n"),
    ] {
        let replace = |old: &str, value: &str, options: &str| {
            let target = format!("{{select: {{}}, fieldPaths: [file], options: {{{options}}}}}");
            let config =
                format!("{{kind: ApplyReplacements, replacements: [{{sourceValue: {value:?}, targets: [{target}]}}]}}");
            apply(&format!("{{kind: A, file: {old:?}}}"), &config)
        };
        replace(&text, "high", "pattern: low").fails_with(&["SOPS"]);
        replace(&STANDARD.encode(&text), "high", "pattern: low, encoding: base64").fails_with(&["SOPS"]);
        let encrypted_anew = text.replace("low", "high").replace("bQ==", "bg==");
        assert!(replace(&text, &encrypted_anew, "").ok().stdout.contains("high"));
    }
}

#[test]
fn a_move_within_a_mapping_renames_the_key_where_it_stands() {
    let config = "{kind: PatchTransformer, target: {}, patch: [{op: move, from: /old, path: /new}, {op: test, path: /new/0, value: a}]}";
    for text in [
        "kind: A\n# Above.\nold: # beside\n- a\n#- b\n\nsize: 1\n",
        "kind: A\r\n'old': [a]\r\nsize: 1\r\n",
        "{\"kind\": \"A\", \"old\": [\"a\"], \"size\": 1}\n",
        "kind: A\nold: &list [a]\ncopy: *list\n",
    ] {
        assert_eq!(apply(text, config).ok().stdout, text.replace("old", "new"));
    }
    assert_eq!(apply("kind: A\nnew: b\nold: [a]\n", config).ok().stdout, "kind: A\nnew: [a]\n");
}
