//! `inlay get`, `set` and `unset`.

use crate::support::{Sandbox, command, run};

const POD: &str = "\
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: app # the shop
    args: [a, b]
    ports:
    - containerPort: 80
";

fn edited(input: &str, arguments: &[&str]) -> String {
    run(command("inlay").args(arguments), input).ok().stdout
}

#[test]
fn get_prints_scalars_bare_and_collections_as_documents() {
    let input = "a: {b: '1.10', c: ~}\nd: |\n  e: [f]\n";
    for (field, expected) in [
        ("a.b", "1.10\n"),
        ("a.c", "null\n"),
        ("d", "e: [f]\n"),
        ("d.e[0]", "f\n"),
        ("*", "{b: '1.10', c: ~}\n---\ne: [f]\n"),
    ] {
        assert_eq!(edited(input, &["get", field]), expected, "{field}");
    }
    let report: serde_json::Value =
        serde_json::from_str(&edited(POD, &["get", "spec.containers.*.ports.-", "-o", "json"])).unwrap();
    let expected = serde_json::json!([{
        "file": "<stdin>", "line": 10, "resource": "v1 Pod web", "field": "spec.containers[0].ports[0]", "value": {"containerPort": 80}
    }]);
    assert_eq!(report, expected);
}

#[test]
fn set_gives_the_value_the_shape_and_type_of_its_field() {
    for (arguments, old, new) in [
        (&["spec.containers[0].args", "[b, 1]"][..], "[a, b]", "[b, \"1\"]"),
        (&["spec.containers[0].args[1]", "-1"], "[a, b]", "[a, \"-1\"]"),
        (&["spec.containers[0].ports[0].containerPort", "81"], "80", "81"),
        (&["metadata.annotations.a", "{\"b\": 1}", "--create"], "web\n", "web\n  annotations:\n    a: '{\"b\": 1}'\n"),
        (&["metadata.labels", "{a: 1}", "--create"], "web\n", "web\n  labels:\n    a: \"1\"\n"),
        (&["spec.containers[0].name", "other", "--if-absent"], "", ""),
        (&["spec.hostname", "h", "--if-absent"], "80\n", "80\n  hostname: h\n"),
    ] {
        let expected: Vec<_> = crate::support::documents(&POD.replacen(old, new, 1));
        let output = edited(POD, &[&["set"], arguments].concat());
        assert_eq!(crate::support::documents(&output), expected, "{arguments:?}");
        assert!(output.contains("# the shop"), "{output}");
    }
}

#[test]
fn what_finds_nothing_or_cannot_be_read_is_an_error_and_changes_nothing() {
    let sandbox = Sandbox::with(&[("pod.yaml", POD)]);
    for (line, expected) in [
        ("set spec.containers[0].arsg x", "did you mean \"args\"?"),
        ("unset spec.containers[name=apq]", "did you mean \"app\"?"),
        ("get spec --name wep", "did you mean \"web\"?"),
        ("set spec.containers[0].args x", "write it as [a, b]"),
        ("set spec.containers[0].ports[0].containerPort http", "an integer"),
        ("set metadata.name x --name ''", "--name is empty"),
        ("set metadata.name x --field-selector 'a>1'", "path=value"),
        ("set metadata.name x -l 'app=web*'", "Kubernetes would refuse"),
        ("set /metadata/name x", "write metadata.name"),
    ] {
        sandbox.sh(&format!("set -f; inlay {line} pod.yaml")).fails_with(&[expected]);
        assert_eq!(sandbox.read("pod.yaml"), POD);
    }
}

#[test]
fn a_field_selector_compares_values_and_goes_into_lists_and_strings() {
    let input = "{kind: A, n: 1, l: [x, y], s: 'k: v'}\n---\n{kind: B, n: 2, l: [z], o: null}\n";
    for (selector, expected) in
        [("n=1", "A\n"), ("n!=1", "B\n"), ("l.*=z", "B\n"), ("l[*]!=x,!o", "B\n"), ("s.k==v", "A\n"), ("!s", "B\n")]
    {
        assert_eq!(edited(input, &["get", "kind", "--field-selector", selector]), expected, "{selector}");
    }
}

#[test]
fn no_key_is_made_that_kubernetes_lacks() {
    let set = |input: &str, field| run(command("inlay").args(["set", "--strict", "--create", field, "2"]), input);
    let deployment = "{apiVersion: apps/v1, kind: Deployment, spec: {}}\n";
    let outcome = set(&format!("{POD}---\n{deployment}"), "spec.replicas").ok();
    assert_eq!(outcome.stdout, format!("{POD}---\n{}", deployment.replace("{}", "{replicas: 2}")));
    assert!(outcome.stderr.contains("passed over: Kubernetes has no key \"replicas\""), "{}", outcome.stderr);
    set(deployment, "spec.replica").fails_with(&["did you mean \"replicas\"?"]);
    set(deployment, "spec.template.spec.nodeSelector.any").ok();
    let custom = "{apiVersion: a.test/v1, kind: Deployment}\n";
    set(custom, "spec.replica").ok();
    set(&format!("{custom}---\n{deployment}"), "spec.replica").fails_with(&["did you mean \"replicas\"?"]);
    set("{apiVersion: networking.k8s.io/v1beta1, kind: Ingress}", "spec.backend.serviceName").ok();
    set(deployment, "spec.strategy.$patch").ok();
}

#[test]
fn the_last_item_is_never_made() {
    for (input, field) in [("args: [a]", "args.-"), ("a: 1", "args.-"), ("a: 1", "items.-.name")] {
        assert_eq!(run(command("inlay").args(["set", "--create", field, "b"]), input).status, Some(1), "{field}");
    }
}

#[test]
fn a_field_that_another_rules_out_is_not_missing() {
    let pod = format!("{POD}    env: [{{name: A, valueFrom: {{fieldRef: {{fieldPath: b}}}}}}]\n");
    let patch = "[{op: add, path: /spec/containers/0/env/0/value, value: x, ifAbsent: true}]";
    let config = format!("{{kind: PatchTransformer, target: {{kind: Pod}}, patch: {patch}}}");
    let sandbox = Sandbox::with(&[("pod.yaml", &pod), ("c.yaml", &config)]);
    let set = "inlay set --strict spec.containers.0.env.0.value x pod.yaml";
    sandbox.sh(&format!("{set} --if-absent --check; inlay apply --strict --check -c c.yaml pod.yaml")).ok();
    sandbox
        .sh(&format!("{set} --create"))
        .fails_with(&["API server refuses", "inlay unset 'spec.containers[0].env[0].valueFrom'"]);
    sandbox.sh(&format!("inlay unset 'spec.containers[0].env[0].valueFrom' pod.yaml; {set} --create")).ok();
    let rolling = "{apiVersion: apps/v1, kind: Deployment, spec: {strategy: {rollingUpdate: {maxSurge: 1}}}}";
    let with_type = |name| edited(rolling, &["set", "--strict", "--if-absent", "spec.strategy.type", name]);
    assert!(with_type("RollingUpdate").contains("type: RollingUpdate") && with_type("Recreate") == rolling);
}

#[test]
fn likely_mistakes_are_reported() {
    let secret = "{apiVersion: v1, kind: Secret, data: {pw: YQ==}}";
    for (input, arguments, expected) in [
        (secret, "set data.pw b!", "error: the value <hidden> is not base64"),
        ("a: b # kpt-set: ${a}", "set a c", "note: a marker governs this value"),
        (POD, "set metadata.name a --field-selector metadata.nmae!=web", "did you mean \"name\"?"),
        ("", "set a=1 web.yaml", "write FIELD VALUE PATH"),
    ] {
        let stderr = run(command("inlay").args(arguments.split(' ')), input).stderr;
        assert!(stderr.contains(expected), "{arguments}: {stderr}");
    }
}

#[test]
fn the_items_of_a_list_of_versions_stay_as_they_are_spelt() {
    assert_eq!(edited("tag: [v1]\n", &["set", "tag", "[1.20, 3]"]), "tag: [\"1.20\", \"3\"]\n");
    let marked = "tag: [v1] # kpt-set: ${a}\n";
    assert_eq!(edited(marked, &["apply", "--set", "a=[1.20]"]), marked.replace("v1", "\"1.20\""));
}

#[test]
fn a_resource_that_stands_in_the_way_is_named_though_others_change() {
    let resource = |name, image| format!("kind: K\nmetadata: {{name: {name}}}\nimage: {image}\n---\n");
    let all = resource("a", "{tag: a}") + &resource("b", "web:1") + &resource("c", "\"tag: a\\n{{- if .x }}\"");
    let sandbox = Sandbox::with(&[("a.yaml", &all)]);
    let stderr = sandbox.sh("inlay set image.tag v2 a.yaml").fails_with(&["would keep its old value", "K c"]).stderr;
    assert!(!stderr.contains("K b"), "{stderr}");
    let stderr = sandbox.sh("inlay set image.tag v2 --create --name 'a|b' --strict a.yaml").ok().stderr;
    assert!(stderr.starts_with("note: this is passed over: image is a string") && stderr.contains("K b"), "{stderr}");
    assert_eq!(sandbox.read("a.yaml"), all.replace("{tag: a}", "{tag: v2}"));
}

#[test]
fn a_field_that_only_a_patch_file_has_is_read_and_pointed_to() {
    let sandbox = Sandbox::with(&[
        ("o/kustomization.yaml", "resources: [a.yaml]\npatches: [{path: p.yaml}]\n"),
        ("o/a.yaml", "kind: K\nspec: {}\n"),
        ("o/p.yaml", "kind: K\nspec: {version: 1.2.3}\n"),
    ]);
    assert_eq!(sandbox.sh("inlay get spec.version o").ok().stdout, "1.2.3\n");
    sandbox.sh("inlay set spec.version 2 o").fails_with(&["o/p.yaml has it"]);
}

#[test]
fn null_is_null_unless_a_string_is_called_for() {
    assert_eq!(edited("cpu: 2 # low\n", &["set", "cpu", "null"]), "cpu: null # low\n");
    assert_eq!(edited("limits: {cpu: 2}\n", &["set", "limits", "null"]), "limits: null\n");
    assert_eq!(edited("cpu: 2\n", &["set", "cpu", "null", "--string"]), "cpu: \"null\"\n");
    assert_eq!(edited("a: b\n", &["set", "a", "[3]", "--string"]), "a: \"[3]\"\n");
    assert!(edited(POD, &["set", "metadata.name", "null"]).contains("name: \"null\""));
    let set = |arguments: &[&str]| run(command("inlay").arg("set").args(arguments), POD);
    set(&["--create", "--string", "spec.priority", "1"]).fails_with(&["is an integer", "leave out --string"]);
}

#[test]
fn create_refuses_to_guess() {
    let kinds = "{kind: Release, metadata: {name: a}, spec: {values: {}}}\n---\n{kind: Source, metadata: {name: a}}\n";
    let pod = "{kind: Pod, spec: {containers: [{name: app, image: a}]}}";
    let (kustomization, quota) = ("kind: Kustomization\n", "hard: {limits.cpu: 1}\n");
    for (input, refused, says, mended) in [
        (kinds, "spec.values.a b", "no Source has spec.values", "spec.values.a b --kind Release"),
        (kinds, "spec.paused true", "--kind", "spec.paused true --kind Release|Source"),
        (pod, "spec.containers[name=pap].args[0] -", "with no image", "spec.containers[name=pap].image a"),
        (
            POD,
            "spec.containers[0].resources.limits.memory 1GB",
            "not a quantity",
            "spec.containers[0].resources.limits.memory 1G",
        ),
        (kustomization, "namspace a", "did you mean \"namespace\"", "namespace a"),
        (kustomization, "resources a.yaml", "is a list", "resources[=a.yaml] a.yaml"),
        (kustomization, "resources[=a.yaml] b.yaml", "another item", "resources[=b.yaml] b.yaml"),
        (kustomization, "images[name=a].tag 1", "kustomize has no key \"tag\"", "images[name=a].newTag 1"),
        ("a: []", "a[name=b] {name:_c}", "another item", "a[name=b].c d"),
        ("a: []", "a[name=\"b\"].c d", "no quotes", "a[name=b].c d"),
        ("a: 1", "b[-1] c", "names no item", "b[0] c"),
        ("a: 1", "podLabels.app.version c", "each dot", "podLabels.[app.version] c"),
        (quota, "hard.limits.cpu 2", "[limits.cpu]", "hard.[limits.cpu] 2"),
    ] {
        let set = |line: &str| {
            run(command("inlay").args(["set", "--create"]).args(line.split(' ').map(|it| it.replace('_', " "))), input)
        };
        set(refused).fails_with(&[says]);
        assert!(set(mended).ok().stderr.starts_with("changed "), "{mended}");
    }
}

#[test]
fn a_kptfile_is_edited_only_where_it_is_named() {
    let sandbox = Sandbox::with(&[("Kptfile", "kind: Kptfile\nmetadata: {name: a}\n"), ("pod.yaml", POD)]);
    sandbox.sh("inlay set metadata.name b .").ok();
    assert!(sandbox.read("Kptfile").contains("name: a"));
    sandbox.sh("inlay set metadata.name b Kptfile").ok();
    assert!(sandbox.read("Kptfile").contains("name: b"));
}

#[test]
fn create_starts_a_document_in_a_named_file_that_has_none() {
    for (name, old, new) in [
        ("a.yaml", "", "a:\n  b: c\n"),
        ("a.yaml", "# For dev.\n", "# For dev.\na:\n  b: c\n"),
        ("a.yaml", "\u{feff}# For dev.\r\n", "\u{feff}# For dev.\r\na:\r\n  b: c\r\n"),
        ("a.yaml", "---\n# For dev.\n", "---\n# For dev.\na:\n  b: c\n"),
        ("a.yaml", "# Licence.\n---\n---\n# For dev.\n...\n", "# Licence.\n---\n---\n# For dev.\na:\n  b: c\n...\n"),
        ("a.yaml", "--- # For dev.", "--- # For dev.\na:\n  b: c"),
        ("a.json", "", "{\"a\": {\"b\": \"c\"}}\n"),
    ] {
        let sandbox = Sandbox::with(&[(name, old), ("list.yaml", "a: [1]\n")]);
        sandbox.sh(&format!("inlay set --create 'a[*]' 2 {name} list.yaml")).fails_with(&["which is empty"]);
        sandbox.sh(&format!("inlay set --create a.b c {name}")).ok();
        assert_eq!(sandbox.read(name), new);
    }
}
