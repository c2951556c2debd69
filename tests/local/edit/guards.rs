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

fn patch(resource: &str, patch: &str) -> Outcome {
    apply(resource, &format!("{{kind: PatchTransformer, target: {{}}, patch: {patch}}}"))
}

#[test]
fn a_value_is_checked_when_a_move_or_a_new_kind_gives_it_another_type() {
    let secret = "{apiVersion: v1, kind: Secret, stringData: {q: open sesame}}";
    let config_map = "{apiVersion: v1, kind: ConfigMap, data: {q: open sesame}}";
    let nested = format!("{{kind: A, spec: {{object: {config_map}}}}}");
    let pod = "{kind: Pod, spec: {containers: [{name: a, image: a, resources: {old: {cpu: 1GB}}}]}}";
    let to_secret = "{op: replace, path: /kind, value: Secret}";
    let resources = "/spec/containers/0/resources";
    for (resource, operation, says) in [
        (secret, "{op: move, from: /stringData, path: /data}", "is not base64"),
        (config_map, to_secret, "is not base64"),
        (&nested, "{op: replace, path: /spec/object/kind, value: Secret}", "is not base64"),
        (config_map, "{op: replace, path: '', value: {kind: Secret, data: {q: open sesame}}}", "is not base64"),
        (pod, &format!("{{op: move, from: {resources}/old, path: {resources}/limits}}"), "is not a quantity"),
    ] {
        assert!(!patch(resource, &format!("[{operation}]")).fails_with(&[says]).stderr.contains("sesame"));
    }
    Sandbox::with(&[("a.yaml", config_map)]).sh("inlay set kind Secret a.yaml").fails_with(&["is not base64"]);

    let mended = patch(config_map, &format!("[{to_secret}, {{op: move, from: /data, path: /stringData}}]"));
    assert_eq!(mended.ok().stdout, secret);
    let already_wrong =
        format!("{{apiVersion: apps/v1, kind: Deployment, spec: {{template: {}}}}}", pod.replace("old", "limits"));
    patch(&already_wrong, "[{op: replace, path: /kind, value: StatefulSet}]").ok();
}

#[test]
fn no_container_is_left_without_an_image() {
    let pod = "{kind: Pod, spec: {containers: [{name: a, image: a}, {name: b, image: b}]}}";
    for edit in [
        "{spec: {containers: [{$patch: replace}, {name: c, args: [z]}]}}",
        "{spec: {containers: [{$patch: replace}, {name: a, args: [z]}]}}",
        "{spec: {containers: [{name: a, image: null}, {name: b, image: null}]}}",
        "[{op: replace, path: /spec/containers, value: [{name: c}]}]",
        "[{op: replace, path: /spec, value: {containers: [{name: a}]}}]",
        "[{op: move, from: /spec/containers/0/image, path: /spec/containers/0/workingDir}]",
    ] {
        patch(pod, edit).fails_with(&["with no image"]);
    }
    let run = |resource, command: &str| Sandbox::with(&[("a.yaml", resource)]).sh(&format!("inlay {command} a.yaml"));
    run(pod, "set 'spec.containers[name=c].image' '' --create").fails_with(&["a new container \"c\" with no image"]);
    for command in ["set 'spec.containers[name=a].image' ''", "unset 'spec.containers[*].image'"] {
        run(pod, command).fails_with(&["the container \"a\" with no image"]);
    }
    let first = run(pod, "set 'spec.initContainers[name=c].workingDir' /a --create").fails_with(&["with no image"]);
    assert!(!first.stderr.contains("the others"), "{}", first.stderr);

    patch(pod, "[{op: remove, path: /spec/containers/0/image}, {op: add, path: /spec/containers/0/image, value: c}]")
        .ok();
    let partial = "{kind: Pod, spec: {containers: [{name: a}]}}";
    patch(partial, "{spec: {containers: [{name: a, args: [z]}, {name: c, args: [z]}]}}").ok();
}

/// Returns the text between `start` and `end` in a refusal's hint.
fn advice(outcome: Outcome, start: &str, end: &str) -> String {
    let stderr = outcome.fails_with(&["SOPS", start]).stderr;
    stderr.split_once(start).unwrap().1.split(end).next().unwrap().into()
}

#[test]
fn each_hint_for_leaving_out_encrypted_text_works() {
    let mac = "ENC[AES256_GCM,data:bQ==,iv:aXY=,type:str]";
    let plain = "kind: A\nmetadata: {name: a}\nfile: low # kpt-set: ${level}\n";
    let document = format!("kind: A\nmetadata: {{name: b}}\nfile: low # kpt-set: ${{level}}\nsops: {{mac: '{mac}'}}\n");
    let dotenv = format!("kind: A\nmetadata: {{name: b}}\nfile: |\n  level=low\n  sops_mac={mac}\n");
    for encrypted in [&document, &dotenv] {
        let sandbox = Sandbox::with(&[("in/a.yaml", plain), ("in/b.yaml", encrypted)]);
        let replace = |reject: &str| {
            let target = format!("{{select: {{}}, fieldPaths: [file], options: {{pattern: low}}, {reject}}}");
            sandbox.write(
                "c.yaml",
                format!("{{kind: ApplyReplacements, replacements: [{{sourceValue: high, targets: [{target}]}}]}}"),
            );
            sandbox.sh("inlay apply -c c.yaml --diff in")
        };
        assert!(replace(&advice(replace(""), "leave it out with `", "`")).ok().stdout.contains("+file: high"));

        let set = format!("inlay set --string file 'level=high sops_mac={mac}' --diff in");
        let selector = advice(sandbox.sh(&set), "--field-selector ", " ");
        sandbox.sh(&format!("{set} --field-selector {selector}")).ok();
    }
    let sandbox = Sandbox::with(&[("in/a.yaml", plain), ("in/b.yaml", &document)]);
    for command in ["apply --set level=high", "create-setters --set name=b"] {
        assert_eq!(advice(sandbox.sh(&format!("inlay {command} in")), "leave it out with ", "\n"), "--exclude");
    }
    sandbox.sh("inlay apply --set level=high --exclude b.yaml in").ok();
    sandbox.sh("inlay apply --set level=high < in/b.yaml").fails_with(&["or decrypt it first"]);
}
