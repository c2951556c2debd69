//! `invalid-field`.

use super::{WEB, findings, report, shop};
use crate::support::Sandbox;

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.test}
spec:
  group: example.test
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [size, mode]
            properties:
              size: {type: integer, minimum: 1}
              mode: {type: string, enum: [fast, slow], default: fast}
              code: {type: string, pattern: '^[a-z]+$'}
              port: {x-kubernetes-int-or-string: true}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string}}}
              list: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {properties: {a: {}}}}
              pair: {type: array, items: {type: string}, enum: [[a, b]]}
";

fn widget(spec: &str) -> String {
    format!("apiVersion: example.test/v1\nkind: Widget\nmetadata: {{name: w}}\nspec: {spec}\n")
}

fn messages(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let spell = |it: &serde_json::Value| {
        format!("{}: {}; {}", it["line"], it["message"].as_str().unwrap(), it["hint"].as_str().unwrap_or(""))
    };
    report(sandbox, arguments)["diagnostics"].as_array().unwrap().iter().map(spell).collect()
}

fn app(resources: &str) -> Sandbox {
    Sandbox::with(&[("app/kustomization.yaml", "resources: [all.yaml]\n"), ("app/all.yaml", resources)])
}

#[track_caller]
fn assert_one(found: &[String], expected: &str) {
    assert!(found.len() == 1 && found[0].starts_with(expected), "{found:?} is not {expected}");
}

#[test]
fn each_fault_in_a_built_in_kind_gives_one_error() {
    let image = "image: shop/web:1";
    let in_container = |line: &str| format!("{image}\n        {line}");
    for (old, new, expected) in [
        ("replicas: 1", "replicsa: 1".into(), "5: unknown field \"replicsa\"; did you mean \"replicas\"?"),
        ("replicas: 1", "replicas: '1'".into(), "5: \"replicas\" must be an integer, not a string; remove its"),
        ("- name: app", "- nmae: app".into(), "11: unknown field \"nmae\""),
        ("- name: app", "- tty: true".into(), "11: this item of \"containers\" lacks \"name\""),
        ("{labels: {app: web}}", "{labels: {app: wbe}}".into(), "8: the selector and the pod's template disagree"),
        ("{name: web}", "{name: web, labels: {a: b c}}".into(), "3: the label \"a\" cannot have this value"),
        ("apps/v1", "v1".into(), "1: this API group has no kind Deployment; did you mean \"apps/v1\"?"),
        ("kind: Deployment", "kind: Deploymnet".into(), "2: this API version has no such kind"),
        (image, in_container("limits: {cpu: 1}"), "13: unknown field \"limits\"; did you mean to put it under \"res"),
        (image, in_container("resources: {limits: {memory: 1GB}}"), "13: \"memory\" is not a quantity"),
        (image, in_container("env: [{name: A, value: 1}]"), "13: \"value\" must be a string, not an integer; put"),
        (image, in_container("env: [{name: A, value: a, valueFrom: {}}]"), "13: \"value\" and \"valueFrom\" cannot"),
        (image, in_container("imagePullPolicy: always"), "13: \"imagePullPolicy\" must be one of"),
        (image, in_container("tty: yes"), "13: \"tty\" must be a boolean, not a string; write true or false"),
        (image, in_container("args: run"), "13: \"args\" must be a list, not a string"),
        (image, in_container("volumeMounts: [{name: v, mountPath: /v}]"), "13: the pod has no volume"),
    ] {
        assert_one(&messages(&app(&WEB.replace(old, &new)), ""), expected);
    }
}

#[test]
fn what_may_be_right_is_not_reported() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {a: 'ENC[AES256_GCM,data:eA==,type:str]'}\n\
                  sops: {mac: x}\n";
    let old = "apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata: {name: i}\nspec: {backend: {serviceName: a}}\n";
    let mut all = vec![secret.into(), old.into(), widget("{any: 1}")];
    for replicas in ["${N}", "${N:=1}", "$(N)", "$N", "'{{ .n }}'", "__N__", "'#{N}#'", "null", "2.0"] {
        all.push(WEB.replace("replicas: 1", &format!("replicas: {replicas}")));
    }
    // kustomize prints `yes` in quotes.
    all.push(WEB.replace("envFrom: [{configMapRef: {name: settings}}]", "env: [{name: A, value: yes}]"));
    for resources in all {
        assert_eq!(messages(&app(&resources), ""), [""; 0], "{resources}");
    }
}

#[test]
fn a_field_that_kubernetes_has_removed_is_a_warning() {
    let sandbox = app(&WEB.replace("{name: web}", "{name: web, clusterName: a}"));
    assert_eq!(findings(&sandbox, ""), ["deprecated-field app/all.yaml:3 app"]);
}

#[test]
fn the_line_is_that_of_the_write_that_decides() {
    let patch = |body: &str| {
        format!("resources: [../base]\npatches:\n- target: {{kind: Deployment}}\n  patch: |\n    {body}\n")
    };
    let sandbox = shop(&[
        ("base/web.yaml", &WEB.replace("replicas: 1", "replicas: one")),
        ("a/kustomization.yaml", &patch("{kind: Deployment, metadata: {name: a}, spec: {replicas: two}}")),
        ("b/kustomization.yaml", &patch("{kind: Deployment, metadata: {name: a}, spec: {replicas: 2, pasued: true}}")),
        ("c/kustomization.yaml", &patch("- {op: replace, path: /spec/replicas, value: 2}")),
    ]);
    let expected = [
        "invalid-field a/kustomization.yaml:5 a",
        "invalid-field b/kustomization.yaml:5 b",
        "invalid-field base/web.yaml:5 prod test",
    ];
    assert_eq!(findings(&sandbox, ""), expected);
}

#[test]
fn a_patch_that_misspells_a_container_adds_one_with_no_image() {
    let kustomization = "resources: [../base]\npatches: [{path: patch.yaml}]\n";
    let patch = WEB.replace("name: app", "name: apq").replace("image: shop/web:1", "tty: true");
    let sandbox = shop(&[("test/kustomization.yaml", kustomization), ("test/patch.yaml", &patch)]);
    assert_eq!(findings(&sandbox, ""), ["invalid-field test/patch.yaml:11 test"]);
    assert_eq!(messages(&app(&patch), ""), [""; 0]);
}

#[test]
fn a_custom_resource_is_checked_against_its_crd() {
    let check = |spec: &str| messages(&app(&format!("{}---\n{CRD}", widget(spec))), "");
    assert_eq!(check("{size: 1, port: 80, code: a, free: {b: 1}, list: [{b: 1}]}"), [""; 0]);
    for (spec, expected) in [
        ("{szie: 1}", "4: unknown field \"szie\"; did you mean \"size\"?"),
        ("{mode: fast}", "4: \"spec\" lacks \"size\""),
        ("{size: 0}", "4: \"size\" must be at least 1"),
        ("{size: 1, mode: quick}", "4: \"mode\" must be one of the values of its `enum`: \"fast\", \"slow\""),
        ("{size: 1, code: A}", "4: \"code\" must match the pattern"),
        ("{size: 1, port: true}", "4: \"port\" must be an integer or a string"),
        ("{size: 1, free: {a: 1}}", "4: \"a\" must be a string"),
    ] {
        assert_one(&check(spec), expected);
    }
}

#[test]
fn a_crd_may_come_from_another_target_a_file_or_a_flag() {
    let sandbox = app(&widget("{size: 1, colour: red}"));
    sandbox.write(".schemas/crd.yaml", CRD);
    assert_eq!(messages(&sandbox, ""), [""; 0]);
    assert_one(&messages(&sandbox, "--schema .schemas/crd.yaml"), "4: unknown field \"colour\"");
    sandbox.write("crds/crd.yaml", CRD);
    assert_one(&messages(&sandbox, "app"), "4: unknown field \"colour\"");
    sandbox.write("crds/kustomization.yaml", "resources: [crd.yaml]\n");
    assert_one(&messages(&sandbox, ""), "4: unknown field \"colour\"");

    // The cluster may have the newer of two CRDs.
    sandbox.write("newer/crd.yaml", CRD.replace("code:", "colour:"));
    sandbox.write("newer/kustomization.yaml", "resources: [crd.yaml]\n");
    assert_eq!(messages(&sandbox, ""), [""; 0]);
    sandbox.sh("inlay check --schema app/all.yaml").fails_with(&["holds no schema"]);
}

#[test]
fn an_openapi_document_may_refer_to_built_in_types() {
    let sandbox = app(&widget("{pod: {containers: [{name: a, imgae: b}]}}"));
    let schema = "definitions:\n  Widget:\n    x-kubernetes-group-version-kind: [{group: example.test, version: v1, kind: Widget}]\n    \
                  properties: {spec: {properties: {pod: {$ref: '#/definitions/io.k8s.api.core.v1.PodSpec'}}}}\n";
    sandbox.write("openapi.yaml", schema);
    assert_one(&messages(&sandbox, "--schema openapi.yaml"), "4: unknown field \"imgae\"");
}

#[test]
fn a_webhook_may_fill_in_a_required_field_and_an_old_crd_keeps_unknown_ones() {
    let webhook = "apiVersion: admissionregistration.k8s.io/v1\nkind: MutatingWebhookConfiguration\n\
                   metadata: {name: m}\nwebhooks: [{name: a.b.c, rules: [{apiGroups: [example.test]}]}]\n";
    assert_eq!(messages(&app(&[&widget("{}"), CRD, webhook].join("---\n")), ""), [""; 0]);
    let old = CRD.replace("k8s.io/v1\n", "k8s.io/v1beta1\n");
    assert_eq!(messages(&app(&[widget("{size: 1, other: 1}"), old].join("---\n")), ""), [""; 0]);
}

#[test]
fn a_list_with_a_placeholder_may_be_in_an_enum() {
    let found =
        |pair: &str| messages(&app(&format!("{CRD}---\n{}", widget(&format!("{{size: 1, pair: {pair}}}")))), "");
    assert_eq!(found("[a, '${SECOND}']"), [""; 0]);
    assert_one(&found("[a, c]"), "28: \"pair\" must be one of");
}
