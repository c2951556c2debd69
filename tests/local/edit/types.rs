//! The type that written text gets.

use crate::support::{Outcome, Sandbox};

/// Sets `v` in a file whose `@` stands for its marker.
fn set_in(name: &str, text: &str, value: &str) -> Outcome {
    let sandbox = Sandbox::with(&[(name, &text.replace('@', "# kpt-set: ${v}"))]);
    let mut outcome = sandbox.sh(&format!("inlay apply --strict --set 'v={value}' {name}"));
    outcome.stdout = sandbox.read(name).replace("# kpt-set: ${v}", "@");
    outcome
}

fn set(text: &str, value: &str) -> Outcome {
    set_in("a.yaml", text, value)
}

fn deployment(spec: &str) -> String {
    format!("apiVersion: apps/v1\nkind: Deployment\nspec:\n  {spec} @\n")
}

#[test]
fn a_version_is_never_read_back_as_another() {
    for (key, old, value, new) in [
        ("tag", "main", "9505540", "\"9505540\""),
        ("imageTAG", "main", "true", "\"true\""),
        ("targetRevision", "HEAD", "1.2", "\"1.2\""),
        ("version", "1.19", "1.20", "\"1.20\""),
        ("version", "1.20", "1.20", "\"1.20\""),
        ("tag", "150", "72225e2", "\"72225e2\""),
        ("tag", "150", "123456789012345678901234", "\"123456789012345678901234\""),
        ("version", "1", "2", "2"),
        ("useTag", "true", "false", "false"),
        ("ratio", "1.19", "1.20", "1.20"),
    ] {
        let outcome = set(&format!("{key}: {old} @\n"), value).ok();
        assert_eq!(outcome.stdout, format!("{key}: {new} @\n"));
        assert!(!outcome.stderr.contains("note:"), "{}", outcome.stderr);
    }
    let patch = "patch: |\n  - op: replace\n    path: /spec/values/image/tag\n    value: main @\n";
    assert_eq!(set(patch, "123").ok().stdout, patch.replace("main", "\"123\""));
}

#[test]
fn only_a_placeholder_takes_another_type_where_no_schema_decides() {
    for old in ["large", "c41f9ab0", "C41F9AB0", "Always"] {
        for new in ["3", "true"] {
            set(&format!("size: {old} @\n"), new).fails_with(&["holds a string", "put quotes around the old value"]);
            assert_eq!(set(&format!("size: '{old}' @\n"), new).ok().stdout, format!("size: '{new}' @\n"));
        }
    }
    for old in ["${SIZE}", "POOL_SIZE", "<size>", "v"] {
        let outcome = set(&format!("size: {old} @\n"), "3").ok();
        assert_eq!((&*outcome.stdout, outcome.stderr.lines().count()), ("size: 3 @\n", 1));
    }
}

#[test]
fn labels_annotations_and_variables_are_strings_in_any_document() {
    for old in ["podAnnotations:\n  port: x @\n", "extraEnv:\n- name: A\n  value: x @\n", "nodeSelector:\n  gpu: x @\n"]
    {
        assert_eq!(set(old, "80").ok().stdout, old.replace("x @", "\"80\" @"));
    }
}

#[test]
fn a_kustomization_has_types_with_or_without_its_kind() {
    let body = "nameSuffix: x @\ncommonLabels:\n  build: x @\nreplicas:\n- count: N @\n";
    for head in ["", "kind: Kustomization\n", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"] {
        let outcome = set_in("kustomization.yaml", &format!("{head}{body}"), "7").ok();
        assert_eq!(outcome.stdout, format!("{head}{}", body.replace("x @", "\"7\" @").replace("N @", "7 @")));
        set_in("kustomization.yaml", &format!("{head}{body}"), "many").fails_with(&["is an integer"]);
    }
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nnameSuffix: 1 @\n";
    assert_eq!(set(flux, "7").ok().stdout, flux.replace("1 @", "7 @"));
}

#[test]
fn a_patch_still_warns_that_it_replaces_a_list_of_a_kustomization() {
    let sandbox = Sandbox::with(&[
        ("kustomization.yaml", "kind: Kustomization\nimages: [{name: a}]\n"),
        ("c.yaml", "kind: ApplyPatches\npatches: [{target: {kind: Kustomization}, patch: {images: [{name: b}]}}]\n"),
    ]);
    assert!(
        sandbox.sh("inlay apply -c c.yaml kustomization.yaml").ok().stderr.contains("warning: no schema describes")
    );
    assert!(sandbox.read("kustomization.yaml").ends_with("images: [{name: b}]\n"));
}

#[test]
fn a_yaml_tag_stays_unless_the_schema_refuses_it() {
    assert_eq!(set("a: !Sub old @\n", "12").ok().stdout.replace('"', ""), "a: !Sub 12 @\n");
    assert_eq!(set(&deployment("replicas: !Ref A"), "B").ok().stdout, deployment("replicas: !Ref B"));
    assert_eq!(set(&deployment("replicas: !!str 1"), "2").ok().stdout, deployment("replicas: 2"));
}

#[test]
fn a_leading_zero_is_octal_only_where_that_is_meant() {
    set(&deployment("replicas: 1"), "010").fails_with(&["octal", "as 8"]);
    assert_eq!(set(&deployment("replicas: 01"), "010").ok().stdout, deployment("replicas: 010"));
    assert_eq!(set(&deployment("replicas: 1"), "0").ok().stdout, deployment("replicas: 0"));
    let pod = "apiVersion: v1\nkind: Pod\nspec:\n  volumes:\n  - secret:\n      defaultMode: 420 @\n";
    assert_eq!(set(pod, "0400").ok().stdout, pod.replace("420", "0400"));
}

#[test]
fn the_octal_reading_of_a_secret_is_hidden() {
    let secret = "---\napiVersion: v1\nkind: Secret\nstringData: {pin: '07654'}\n";
    let config = "kind: ApplyReplacements\nreplacements:\n- source: {kind: Secret, fieldPath: stringData.pin}\n  \
        targets: [{select: {kind: Deployment}, fieldPaths: [spec.replicas]}]\n";
    let text = deployment("replicas: 1").replace(" @", "") + secret;
    let sandbox = Sandbox::with(&[("a.yaml", &text), ("c.yaml", config)]);
    sandbox.sh("inlay apply -c c.yaml a.yaml").fails_with(&["read this one as <hidden>"]);
}

#[test]
fn a_placeholder_passes_if_it_may_become_the_type() {
    for value in ["${N}", "${N:=2}", "${A:=${B}}0"] {
        assert_eq!(set(&deployment("replicas: 1"), value).ok().stdout, deployment(&format!("replicas: {value}")));
    }
    for value in ["web-${N}", "${N", "${}", "$N"] {
        set(&deployment("replicas: 1"), value).fails_with(&["is an integer"]);
    }
    let config =
        "kind: ApplyPatches\npatches:\n- target: {kind: Deployment}\n  patch:\n    spec:\n      paused: ${P}\n";
    let sandbox = Sandbox::with(&[("a.yaml", &deployment("replicas: 1")), ("c.yaml", config)]);
    sandbox.sh("inlay apply --strict -c c.yaml a.yaml").ok();
    assert!(sandbox.read("a.yaml").ends_with("  paused: ${P}\n"));
}

#[test]
fn a_tag_handle_stays_in_the_document_that_declares_it() {
    let replacement = |kind| {
        let targets = format!("[{{select: {{kind: {kind}}}, fieldPaths: [b]}}]");
        format!(
            "{{kind: ApplyReplacements, replacements: [{{source: {{kind: A, fieldPath: a}}, targets: {targets}}}]}}"
        )
    };
    let input = "%TAG !e! tag:example.test,2000:\n---\nkind: A\na: [!e!x z]\nb: []\n---\nkind: B\nb: []\n";
    let sandbox =
        crate::support::Sandbox::with(&[("in.yaml", input), ("a", &replacement("A")), ("b", &replacement("B"))]);
    assert!(sandbox.sh("inlay apply -c a < in.yaml").ok().stdout.contains("b:\n- !e!x z\n"));
    sandbox.sh("inlay apply -c b < in.yaml").fails_with(&["no %TAG declares"]);
}
