//! Targets that fail or are skipped, and the exit status.

use super::Repository;

const REMOTE: &str = "resources:\n- ../base\n- file:///absent/repository//base?ref=main\n";

#[test]
fn a_target_that_breaks_fails_the_command_and_hides_no_other() {
    let repository = Repository::with(&[]);
    repository.sh("sed -i 's/name: web/name: store/' base/web.yaml").ok();
    assert_eq!(repository.statuses("inlay diff"), ["prod failed", "test changed"]);
    for form in ["text", "markdown", "patch", "json"] {
        let outcome = repository.sh(&format!("inlay diff --output {form}")).fails_with(&["1 target: prod"]);
        assert!(outcome.stdout.contains("prod/kustomization.yaml") && outcome.stdout.contains("store"), "{outcome:?}");
    }
}

#[test]
fn an_unreadable_kustomization_does_not_make_a_target_of_its_base() {
    let repository = Repository::with(&[("test/kustomization.yaml", "resources: []\n")]);
    assert_eq!(repository.statuses("echo 'a: [' >> prod/kustomization.yaml; inlay diff"), ["prod failed"]);
    assert_eq!(repository.statuses("commit; git checkout -q HEAD~ prod; inlay diff"), ["prod changed"]);
}

#[test]
fn what_did_not_build_before_is_listed_only_if_the_change_reaches_it() {
    let broken = "resources: [../base, gone.yaml]\n";
    let repository = Repository::with(&[("far/kustomization.yaml", REMOTE), ("old/kustomization.yaml", broken)]);
    assert_eq!(repository.statuses("sed -i s/5/6/ prod/kustomization.yaml; inlay diff"), ["prod changed"]);
    let statuses = repository.statuses("git checkout -q .; sed -i s/web:1/web:2/ base/web.yaml; inlay diff");
    assert_eq!(statuses, ["far skipped", "old failed", "prod changed", "test changed"]);
    assert!(repository.sh("inlay diff").ok().stdout.contains("--fetch"));
    assert!(repository.statuses("git checkout -q .; sed -i '1i # A remark.' base/*.yaml; inlay diff").is_empty());
}

#[test]
fn a_base_that_gains_or_loses_its_only_overlay_is_noted_and_hides_no_risk() {
    let repository = Repository::with(&[
        ("base/kustomization.yaml", "resources: [claim.yaml]\n"),
        ("prod/kustomization.yaml", "resources: []\n"),
    ]);
    let script = "cp prod/kustomization.yaml test; inlay diff";
    assert_eq!(repository.statuses(script), ["base added", "test changed data-deleted"]);
    let shown = repository.sh("inlay diff").ok().stdout;
    assert!(shown.contains("only because no other includes") && !shown.contains(" + "), "{shown}");
    assert_eq!(repository.statuses("commit; inlay diff HEAD HEAD~"), ["base removed", "test changed"]);
}

#[test]
fn a_hazard_does_not_stop_the_comparison() {
    let patch = "patches: [{target: {name: web}, patch: '- {op: replace, path: /spec/paused, value: true}'}]";
    let repository = Repository::with(&[]);
    repository.0.write("test/kustomization.yaml", format!("resources: [../base]\n{patch}\n"));
    assert_eq!(repository.changes("inlay diff"), ["test add spec.paused test/kustomization.yaml:2"]);
}

#[test]
fn exit_code_fails_only_if_a_target_changes() {
    let repository = Repository::with(&[]);
    repository.sh("echo a > README; inlay diff --exit-code").ok();
    repository.sh("sed -i s/5/6/ prod/kustomization.yaml; inlay diff").ok();
    repository.sh("inlay diff --exit-code").fails_with(&["1 target changed"]);
    repository.sh("inlay diff --exit-code -- test").ok();
}

#[test]
fn a_hidden_folder_is_compared_where_it_is_named() {
    let repository = Repository::with(&[]);
    repository.sh("mkdir .k8s; git mv base prod test .k8s; commit; sed -i 's/5/6/' .k8s/prod/kustomization.yaml").ok();
    assert!(repository.sh("inlay diff").ok().stderr.contains("the changes in .k8s are not shown"));
    assert_eq!(repository.statuses("inlay diff -- . .k8s"), [".k8s/prod changed"]);
    assert_eq!(repository.statuses("cd .k8s; inlay diff"), ["prod changed"]);
    assert_eq!(repository.statuses("inlay diff HEAD~ -- .k8s"), [".k8s/prod added", ".k8s/test added"]);
}
