//! `inlay check` on real repositories: it raises no false alarm, and it finds a misspelt field in any of them.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Sandbox, command, files_under, read, run, shared};

const RESTRICTOR: &str = "--load-restrictor=LoadRestrictionsNone";

/// The number of findings with each code. Each error, and each warning but `deprecated-field`, has been read and is true.
const EXPECTED: [(&str, &str); 13] = [
    ("argo-cd", ""),
    ("baremetal-operator", "1 build-failed"),
    ("cluster-api-provider-azure", "8 replace-missing-key, 2 unused-patch"),
    ("deploy-sourcegraph-k8s", "2 build-failed, 1 deprecated-field, 8 replace-missing-key"),
    ("flux-example", ""),
    ("gitops-catalog", "1 replace-missing-key, 1 stale-reference, 3 unused-patch, 1 value-changed"),
    ("home-ops", ""),
    ("kubebuilder", ""),
    ("kubeflow-manifests", "35 deprecated-field, 1 replace-missing-key, 2 unused-image, 1 unused-patch"),
    ("kubeflow-manifests-v1.3", "5 build-failed, 195 deprecated-field, 1 unused-image"),
    ("microservices-demo", ""),
    ("podinfo", ""),
    ("vehagn-homelab", "11 deprecated-field"),
];

fn copy_of(repository: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&shared("kustomizations").join(repository), "");
    sandbox
}

fn findings(sandbox: &Sandbox) -> Vec<Value> {
    let report: Value = serde_json::from_str(&sandbox.sh(&format!("inlay check -o json {RESTRICTOR}")).stdout).unwrap();
    assert_eq!(report["skipped"], Value::Array(Vec::new()));
    report["diagnostics"].as_array().unwrap().clone()
}

#[test]
fn real_repositories_have_just_the_known_findings() {
    for (repository, expected) in EXPECTED {
        let sandbox = copy_of(repository);
        let findings = findings(&sandbox);
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for finding in &findings {
            *counts.entry(finding["code"].as_str().unwrap()).or_default() += 1;
        }
        let counts: Vec<String> = counts.iter().map(|(code, count)| format!("{count} {code}")).collect();
        assert_eq!(counts.join(", "), expected, "{repository}");

        let failures = findings.iter().filter(|finding| finding["code"] == "build-failed");
        for target in failures.flat_map(|failure| failure["targets"].as_array().unwrap()) {
            let arguments = ["build", RESTRICTOR, target.as_str().unwrap()];
            run(command("kustomize").args(arguments).current_dir(sandbox.path()), "").fails_with(&[]);
        }
    }
}

#[test]
fn a_misspelt_field_in_a_real_workload_is_reported_at_its_line() {
    let mut total = 0;
    for repository in
        ["argo-cd", "kubebuilder", "kubeflow-manifests", "microservices-demo", "podinfo", "vehagn-homelab"]
    {
        let sandbox = copy_of(repository);
        // The field is one that no merge goes by, so the builds still succeed.
        let mut misspelt = Vec::new();
        for file in files_under(sandbox.path()).iter().filter(|file| file.extension().is_some_and(|it| it == "yaml")) {
            let (text, name) = (read(file), file.strip_prefix(sandbox.path()).unwrap().to_str().unwrap());
            if text.starts_with("apiVersion: apps/v1\n") && !text.contains("\n---") {
                let lines = text.lines().enumerate().filter(|(_, line)| line.trim() == "periodSeconds: 10");
                misspelt.extend(lines.map(|(index, _)| format!("{name}:{}", index + 1)));
                sandbox.write(name, text.replace(" periodSeconds: 10\n", " periodSecnods: 10\n"));
            }
        }
        let invalid = findings(&sandbox).into_iter().filter(|finding| finding["code"] == "invalid-field");
        let mut found: Vec<_> = invalid.map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"])).collect();
        found.sort();
        misspelt.sort();
        assert_eq!(found, misspelt, "{repository}");
        total += found.len();
    }
    assert!(total >= 10, "{total}");
}
