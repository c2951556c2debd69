//! `--stdout` on a folder that has a kustomization.

use crate::support::{Outcome, Sandbox};

const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m}\n";

fn stdout(kustomization: &str, arguments: &str) -> Outcome {
    let sandbox = Sandbox::with(&[
        ("live/kustomization.yaml", kustomization),
        ("live/map.yaml", MAP),
        ("live/map.txt", MAP),
        ("live/inner/Kustomization", "resources: [../map.yaml, ..]\n"),
        ("live/far/kustomization.yml", "resources: [../../base]\n"),
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", &MAP.replace("name: m", "name: web")),
        ("part/kustomization.yaml", "kind: Component\nnamePrefix: a-\n"),
        ("more.yaml", "kind: Pipeline\nresources: [base/web.yaml]\n"),
    ]);
    sandbox.sh(&format!("inlay apply --strict --stdout {arguments}"))
}

#[test]
fn what_the_kustomization_would_build_is_never_left_out() {
    for (kustomization, arguments, missing) in [
        ("resources: [../base, map.yaml]", "live", "live/../base/kustomization.yaml brings in \"web.yaml\""),
        ("bases: [far]", "./live/", "\"web.yaml\""),
        ("resources: [../base/web.yaml]", "live", "\"../base/web.yaml\""),
        ("resources: [example.test/shop//base?ref=v1]", "live", "example.test"),
        ("resources: [map.txt]", "live", "\"map.txt\""),
        ("resources: [map.yaml]", "--exclude map.yaml live base", "\"map.yaml\""),
        ("configMapGenerator: [{name: a}]", "live", "`configMapGenerator`"),
        ("helmCharts: [{name: a}]", "live", "`helmCharts`"),
        ("generators: [plugin.yaml]", "live", "`generators`"),
    ] {
        let outcome = stdout(kustomization, arguments).fails_with(&[missing, "`kustomize build live | inlay apply"]);
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn a_folder_that_is_whole_is_printed() {
    let local = "{annotations: {config.kubernetes.io/local-config: 'true'}}";
    for (kustomization, arguments) in [
        ("resources: [./map.yaml, inner]\ncomponents: [../part]", "live"),
        ("resources: [../base]", "live base"),
        ("resources: [../base]", "-c more.yaml live"),
        ("resources: [../base]", "live/map.yaml live/kustomization.yaml"),
        ("configMapGenerator: [{name: m, behavior: merge}]", "live"),
        (&format!("configMapGenerator: [{{name: a, options: {local}}}]"), "live"),
    ] {
        let outcome = stdout(kustomization, arguments).ok();
        assert!(outcome.stdout.contains(MAP) && !outcome.stderr.contains("note:"), "{}", outcome.stderr);
    }
}

#[test]
fn a_kustomization_further_down_gets_a_note() {
    let outcome = stdout("secretGenerator: [{name: a}]", ".").ok();
    assert!(outcome.stderr.starts_with("note: live/") && outcome.stdout.contains(MAP), "{}", outcome.stderr);
}
