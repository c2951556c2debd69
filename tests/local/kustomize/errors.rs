//! Bad input gets one error, at the line that must change, and a build never runs without end.

use crate::support::{Sandbox, cap_memory};

const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {k: v}\n";

#[test]
fn each_error_names_its_line_once() {
    for (kustomization, place, code) in [
        ("resources:\n- r.yaml\n- rr.yaml", "base/kustomization.yaml:3", "missing-file"),
        ("resources:\n- r.yaml\n- r.yaml", "base/kustomization.yaml:3", "duplicate-resource"),
        ("resources:\n- ../outside.yaml", "base/kustomization.yaml:2", "path-outside-root"),
        ("resources:\n- ../top", "base/kustomization.yaml:2", "base-cycle"),
        ("resources:\n- broken.yaml", "base/broken.yaml:2", "invalid-yaml"),
        ("resources:\n- nameless.yaml", "base/nameless.yaml:1", "not-a-resource"),
        ("resources: []\nnamspace: a", "base/kustomization.yaml:2", "invalid-config"),
        ("images:\n- name: a\n  newTag: 1.2", "base/kustomization.yaml:3", "invalid-config"),
        ("resources: [r.yaml]\nreplicas:\n- name: b", "base/kustomization.yaml:3", "no-resource"),
        (
            "patches:\n- patch: |\n    kind: ConfigMap\n    metadata:\n      name: b",
            "base/kustomization.yaml:5",
            "no-resource",
        ),
        (
            "resources: [r.yaml]\npatches:\n- target: {}\n  patch: |\n\n    - {op: remove, path: /x}",
            "base/kustomization.yaml:6",
            "missing-field",
        ),
        ("configMapGenerator:\n- name: a\n  behavior: merge", "base/kustomization.yaml:2", "no-resource"),
        (
            "resources: [r.yaml]\nreplacements:\n- source: {fieldPath: data.x}\n  targets: []",
            "base/kustomization.yaml:3",
            "missing-field",
        ),
        ("resources: [r.yaml]\nimages:\n- name: '('", "base/kustomization.yaml:3", "invalid-config"),
    ] {
        let sandbox = Sandbox::with(&[
            ("top/kustomization.yaml", "resources: [../base]\n"),
            ("base/kustomization.yaml", kustomization),
            ("base/r.yaml", MAP),
            ("base/broken.yaml", "a: 1\nb: c: d\n"),
            ("base/nameless.yaml", "kind: A\n"),
            ("outside.yaml", MAP),
        ]);
        let failed = sandbox.sh("inlay build top").fails_with(&[&format!("--> {place}:"), &format!("[{code}]")]);
        assert_eq!((failed.stdout.as_str(), failed.stderr.matches("error:").count()), ("", 1), "{}", failed.stderr);
    }
}

#[test]
fn no_error_shows_a_value_of_a_secret() {
    for (kustomization, resource) in [
        ("secretGenerator: [{name: s, literals: [k=hunter2, k=hunter2]}]", ""),
        ("secretGenerator: [{name: s, literals: [hunter2]}]", ""),
        ("resources: [r.yaml]", "kind: Secret\nmetadata: {name: s}\nstringData: {k: hunter2, k: hunter2}\n"),
        ("resources: [r.yaml]", "kind: Secret\nstringData: {k: hunter2\n"),
        (
            "resources: [r.yaml]\npatches: [{target: {}, patch: '- {op: test, path: /stringData/k, value: hunter2x}'}]",
            "kind: Secret\nmetadata: {name: s}\nstringData: {k: hunter2}\n",
        ),
    ] {
        let sandbox = Sandbox::with(&[("kustomization.yaml", kustomization), ("r.yaml", resource)]);
        let failed = sandbox.sh("inlay build").fails_with(&["--> "]);
        assert!(!failed.stderr.contains("hunter2"), "{}", failed.stderr);
    }
}

/// Writes thirty levels, each of which includes the one below it twice.
fn doubling(bottom: &str, level: impl Fn(usize) -> Vec<(String, String)>) -> Sandbox {
    let sandbox = Sandbox::with(&[("0/kustomization.yaml", bottom), ("0/r.yaml", MAP)]);
    for (folder, text) in (1..=30).flat_map(level) {
        sandbox.write(format!("{folder}/kustomization.yaml"), text);
    }
    sandbox
}

#[test]
fn bases_that_multiply_meet_a_limit() {
    let sandbox = doubling("resources: [r.yaml]\n", |level| {
        let copy = |side| (format!("{level}{side}"), format!("resources: [../{}]\nnamePrefix: {side}\n", level - 1));
        vec![copy("a"), copy("b"), (level.to_string(), format!("resources: [../{level}a, ../{level}b]\n"))]
    });
    sandbox.sh(&format!("{}; inlay build 30", cap_memory(2 << 20))).fails_with(&[
        "[size-limit]",
        "200000 resources",
        "--> 18/",
    ]);
}

#[test]
fn components_that_multiply_meet_a_limit() {
    let sandbox = doubling("kind: Component\nresources: []\n", |level| {
        vec![(level.to_string(), format!("kind: Component\ncomponents: [../{0}, ../{0}]\n", level - 1))]
    });
    sandbox.sh("inlay build 30").fails_with(&["[work-limit]", "--> "]);
}

#[test]
fn a_copy_that_feeds_on_itself_meets_a_limit() {
    let copies: String = (0..40).map(|n| format!("    - {{op: copy, from: /data, path: /data/k{n}}}\n")).collect();
    let kustomization = format!("resources: [r.yaml]\npatches:\n- target: {{}}\n  patch: |\n{copies}");
    let sandbox = Sandbox::with(&[("kustomization.yaml", &kustomization), ("r.yaml", MAP)]);
    sandbox.sh(&format!("{}; inlay build", cap_memory(2 << 20))).fails_with(&["[size-limit]"]);
}

#[test]
fn a_long_chain_of_overlays_builds() {
    let sandbox = Sandbox::with(&[("0/kustomization.yaml", "resources: [r.yaml]\n"), ("0/r.yaml", MAP)]);
    for level in 1..=3000 {
        sandbox.write(
            format!("{level}/kustomization.yaml"),
            format!("resources: [../{}]\nnamespace: n{level}\n", level - 1),
        );
    }
    assert!(sandbox.sh("inlay build 3000").ok().stdout.contains("namespace: n3000\n"));
}

#[test]
fn text_that_is_written_over_a_boolean_is_refused() {
    for text in ["other", "yes"] {
        let replacement = format!("{{sourceValue: '{text}', targets: [{{select: {{}}, fieldPaths: [immutable]}}]}}");
        let kustomization = format!("resources: [r.yaml]\nreplacements: [{replacement}]\n");
        let files = [("r.yaml", &*format!("{MAP}immutable: true\n")), ("kustomization.yaml", &kustomization)];
        Sandbox::with(&files).sh("inlay build --allow all").fails_with(&["[type-mismatch]"]);
    }
}

#[test]
fn a_merge_patch_notices_a_name_that_an_earlier_patch_has_given_twice() {
    let kustomization = "configMapGenerator: [{name: a, literals: [k=a]}, {name: b, literals: [k=b]}]
patches:
- target: {name: b}
  patch: '- {op: replace, path: /metadata/name, value: a}'
- target: {name: none}
  patch: '{kind: ConfigMap, metadata: {name: none}}'
";
    Sandbox::with(&[("kustomization.yaml", kustomization)]).sh("inlay build").fails_with(&["[duplicate-resource]"]);
}
