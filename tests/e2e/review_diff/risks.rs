//! The changes that a cluster refuses, or that destroy data.

use super::{Repository, items, text};

/// Returns the risks of replacing `old` by `new` in a resource, which has these keys besides its header.
fn risks(header: &str, old: &str, new: &str) -> Vec<String> {
    let (api_version, kind) = header.split_once(' ').unwrap();
    let resource = |rest| format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n{rest}\n");
    let repository =
        Repository::with(&[("base/web.yaml", &resource(old)), ("prod/kustomization.yaml", "resources: []\n")]);
    repository.0.write("base/web.yaml", resource(new));
    let report = repository.report("inlay diff");
    items(&report[0]["risks"]).map(|risk| text(&risk["message"]).split(' ').next().unwrap().into()).collect()
}

#[test]
fn a_change_to_an_immutable_field_is_a_risk() {
    for (header, old, new, field) in [
        ("apps/v1 DaemonSet", "spec: {selector: {a: b}}", "spec: {selector: {a: c}}", "spec.selector"),
        ("apps/v1 StatefulSet", "", "spec: {volumeClaimTemplates: [{a: b}]}", "spec.volumeClaimTemplates"),
        ("batch/v1 Job", "spec: {template: {a: b}}", "spec: {template: {a: c}}", "spec.template"),
        ("rbac.authorization.k8s.io/v1 RoleBinding", "roleRef: {name: a}", "roleRef: {name: b}", "roleRef.name"),
        ("v1 ConfigMap", "immutable: true", "immutable: true\ndata: {a: b}", "data"),
        ("v1 Service", "spec: {}", "spec: {clusterIP: None}", "spec.clusterIP"),
    ] {
        assert_eq!(risks(header, old, new), [field]);
    }
}

#[test]
fn a_field_that_only_looks_immutable_is_no_risk() {
    for (header, old, new) in [
        ("v1 Service", "spec: {selector: {a: b}}", "spec: {selector: {a: c}}"),
        ("batch/v1 CronJob", "spec: {jobTemplate: {a: b}}", "spec: {jobTemplate: {a: c}}"),
        ("example.test/v1 Deployment", "spec: {selector: {a: b}}", "spec: {selector: {a: c}}"),
        ("v1 Secret", "", "type: Opaque"),
        ("v1 PersistentVolumeClaim", "spec: {}", "spec: {storageClassName: standard}"),
    ] {
        assert_eq!(risks(header, old, new), [""; 0], "{header}");
    }
}

#[test]
fn removing_a_claim_is_a_risk_unless_its_target_only_moves() {
    let repository = Repository::with(&[("base/kustomization.yaml", "resources:\n- claim.yaml\n- web.yaml\n")]);
    assert_eq!(repository.statuses("mv test qa; inlay diff"), ["qa added", "test removed"]);
    assert_eq!(repository.statuses("rm -r qa; inlay diff"), ["test removed data-deleted"]);
    let script = "git checkout -q .; sed -i /claim/d base/kustomization.yaml; inlay diff";
    assert_eq!(repository.statuses(script), ["prod changed data-deleted", "test changed data-deleted"]);
    assert!(repository.sh("inlay diff").ok().stdout.starts_with("risk: prod, test\n"));
}

#[test]
fn a_target_that_is_now_ignored_deletes_nothing() {
    let repository = Repository::with(&[("base/kustomization.yaml", "resources:\n- claim.yaml\n- web.yaml\n")]);
    assert_eq!(repository.statuses("echo test > .krmignore; inlay diff"), ["test removed"]);
    assert!(repository.sh("inlay diff").ok().stdout.contains("now ignored"));
}
