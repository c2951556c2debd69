//! Which two versions are compared, and what is said when git cannot give them.

use super::{CLAIM, Repository, SHOP};
use crate::support::Sandbox;

const SCALE: &str = "sed -i 's/replicas: 1/replicas: 2/' base/web.yaml";
const SCALED: &str = "test replace spec.replicas base/web.yaml:6";

#[test]
fn the_work_tree_is_compared_with_head_whatever_is_staged() {
    let repository = Repository::with(&[]);
    assert_eq!(repository.changes(&format!("{SCALE}; inlay diff")), [SCALED]);
    assert_eq!(repository.changes("git add -A; inlay diff"), [SCALED]);
    assert!(repository.changes("git show HEAD:base/web.yaml > base/web.yaml; inlay diff").is_empty());
}

#[test]
fn two_dots_compare_the_tips_and_three_start_at_the_merge_base() {
    let repository = Repository::with(&[]);
    let history = format!("git checkout -qb topic; {SCALE}; commit; git checkout -q main");
    repository.sh(&format!("{history}; sed -i s/5/6/ prod/kustomization.yaml; commit; rm -r base")).ok();
    for revisions in ["main topic", "main..topic", "..topic"] {
        assert_eq!(repository.statuses(&format!("inlay diff {revisions}")), ["prod changed", "test changed"]);
    }
    assert_eq!(repository.changes("inlay diff main...topic"), [SCALED]);
    assert_eq!(repository.statuses("inlay diff topic..."), ["prod changed"]);
    assert_eq!(repository.statuses("git checkout -q .; inlay diff HEAD~1"), ["prod changed"]);
}

#[test]
fn untracked_files_count_and_ignored_ones_are_in_both_versions() {
    let repository = Repository::with(&[
        (".gitignore", "*.env\nscratch/\n"),
        ("test/keys.env", "a=b\n"),
        ("test/kustomization.yaml", "resources: [../base]\nsecretGenerator: [{name: keys, envs: [keys.env]}]\n"),
    ]);
    assert_eq!(repository.statuses("cp -r prod dev; cp -r prod scratch; inlay diff"), ["dev added"]);
    assert_eq!(repository.changes(&format!("rm -r dev; {SCALE}; inlay diff")), [SCALED]);
}

#[test]
fn a_tracked_target_counts_even_if_an_ignore_rule_names_it() {
    let repository = Repository::with(&[]);
    let script = format!("echo test > .gitignore; commit; {SCALE}; commit; inlay diff HEAD~ HEAD");
    assert_eq!(repository.changes(&script), [SCALED]);
}

#[test]
fn a_subfolder_sees_the_whole_repository_and_paths_narrow_it() {
    let repository = Repository::with(&[]);
    repository.sh("sed -i s/web:1/web:2/ base/web.yaml").ok();
    assert_eq!(repository.statuses("cd prod; inlay diff"), [". changed", "../test changed"]);
    assert_eq!(repository.statuses("inlay diff -- test/"), ["test changed"]);
    assert_eq!(repository.statuses("inlay diff HEAD prod"), ["prod changed"]);
    let from_test = ". replace spec.template.spec.containers[name=app].image ../base/web.yaml:13";
    assert_eq!(repository.changes("commit; cd test; inlay diff HEAD~ HEAD -- ."), [from_test]);
    assert_eq!(repository.statuses("rm -r test; inlay diff -- test"), ["test removed"]);
    assert!(repository.sh("inlay diff -- base").ok().stderr.contains("[unknown-target]"));
    repository.sh("inlay diff -- absent").fails_with(&["absent is in neither version"]);
}

#[test]
fn a_link_that_leads_elsewhere_now_is_a_change() {
    let repository = Repository::with(&[("test/kustomization.yaml", "resources: [../current]\n")]);
    repository.sh("cp -r base next; sed -i s/web:1/web:2/ next/web.yaml; ln -s base current; commit").ok();
    assert!(repository.statuses("ln -sfn next current; inlay diff").contains(&"test changed".into()));
}

#[test]
fn a_checkout_with_crlf_differs_only_by_its_edits() {
    let repository = Repository::with(&[
        ("test/kustomization.yaml", "configMapGenerator: [{name: conf, files: [app.conf]}]\n"),
        ("test/app.conf", "a\nb\n"),
    ]);
    repository.sh("git config core.autocrlf true; rm -r test; git checkout -q .").ok();
    let report = repository.report("sed -i s/b/c/ test/app.conf; inlay diff");
    assert_eq!([&report[0]["changes"][0]["old"], &report[0]["changes"][0]["new"]], ["a\r\nb\r\n", "a\r\nc\r\n"]);
}

#[test]
fn a_submodule_is_read_at_its_old_commit() {
    let repository = Repository::with(&[
        ("test/kustomization.yaml", "resources: [../vendor]\n"),
        ("vendor/kustomization.yaml", "resources: [claim.yaml]\n"),
        ("vendor/claim.yaml", CLAIM),
    ]);
    repository.sh("git rm -rq --cached vendor; (cd vendor; git init -q; commit); commit").ok();
    let script = "(cd vendor; echo 'spec: {volumeName: a}' >> claim.yaml; commit); inlay diff";
    assert_eq!(repository.changes(script), ["test add spec vendor/claim.yaml:4"]);
}

#[test]
fn neither_the_index_nor_any_file_is_written() {
    let repository = Repository::with(&[]);
    let state = "find . -type f -exec cksum {} + | sort";
    let before = repository.sh(&format!("touch -d 2001-01-01 */*.yaml; {SCALE}; {state}")).ok().stdout;
    assert_eq!(repository.changes("inlay diff"), [SCALED]);
    assert_eq!(repository.sh(state).stdout, before);
}

#[test]
fn a_missing_repository_commit_or_revision_is_an_error_that_says_what_to_do() {
    let repository = Repository(Sandbox::with(&SHOP));
    repository.sh("inlay diff").fails_with(&["finds no work tree", "git init"]);
    repository.sh("git init -qb main; inlay diff").fails_with(&["no commit yet", "commit the files first"]);
    repository.sh("commit").ok();
    for revision in ["mian", "main..mian", "mian...main", "'HEAD\nHEAD'", "HEAD:base", "^HEAD"] {
        let outcome = repository.sh(&format!("inlay diff {revision}")).fails_with(&["[unknown-revision]", "git fetch"]);
        assert_eq!(outcome.stdout, "");
    }
    let script = "git checkout -q --orphan other; commit other; inlay diff main...other";
    repository.sh(script).fails_with(&["have no merge base", "write `..`"]);
}

#[test]
fn a_shallow_clone_is_told_to_fetch_the_merge_base() {
    let repository = Repository::with(&[]);
    let history = format!("git checkout -qb topic; {SCALE}; commit; git checkout -q main; echo > a; commit");
    let clone = "git clone -q --depth 1 --no-single-branch file://$PWD clone; cd clone";
    let outcome = repository.sh(&format!("{history}; {clone}; inlay diff main...origin/topic"));
    outcome.fails_with(&["shallow", "git fetch --unshallow", "fetch-depth: 0"]);
    repository.sh("cd clone; inlay diff HEAD~1").fails_with(&["shallow"]);
    assert_eq!(repository.changes("cd clone; git fetch -q --unshallow; inlay diff main...origin/topic"), [SCALED]);
}

#[test]
fn a_name_of_both_a_branch_and_a_folder_is_an_error() {
    let repository = Repository::with(&[]);
    repository.sh(&format!("git branch test; {SCALE}; inlay diff test")).fails_with(&["`test~0`", "`-- test`"]);
    assert_eq!(repository.changes("inlay diff test~0"), [SCALED]);
    assert_eq!(repository.changes("inlay diff -- test"), [SCALED]);
}

#[test]
fn a_link_that_only_another_link_names_is_followed() {
    let repository = Repository::with(&[("test/kustomization.yaml", "resources: [../current]\n")]);
    let links = "ln -s base stable; ln -s stable current";
    repository.sh(&format!("cp -r base next; sed -i s/web:1/web:2/ next/web.yaml; {links}; commit")).ok();
    assert_eq!(repository.statuses("ln -sfn next stable; inlay diff -- prod test"), ["test changed"]);
}

#[test]
fn a_file_that_moves_in_a_checkout_with_crlf_is_no_change() {
    let repository = Repository::with(&[
        ("base/kustomization.yaml", "resources: [web.yaml]\nconfigMapGenerator: [{name: conf, files: [app.conf]}]\n"),
        ("base/app.conf", "a\nb\n"),
    ]);
    repository.sh("git config core.autocrlf true; rm -r base; git checkout -q .").ok();
    assert_eq!(repository.statuses("mv base lib; sed -i s/base/lib/ */kustomization.yaml; inlay diff"), [""; 0]);
}

#[test]
fn a_target_outside_a_sparse_checkout_is_not_removed() {
    let repository = Repository::with(&[]);
    let history = format!("{SCALE}; echo 'namePrefix: a-' >> prod/kustomization.yaml; commit");
    assert_eq!(
        repository.statuses(&format!("{history}; git sparse-checkout set base test; inlay diff HEAD~")),
        ["test changed"]
    );
}

#[test]
fn a_partial_clone_that_lacks_an_old_file_is_told_to_fetch_it() {
    let repository = Repository::with(&[]);
    let clone = "git config uploadpack.allowFilter true; git clone -q --filter=blob:none file://$PWD clone";
    let outcome = repository.sh(&format!("{SCALE}; commit; {clone}; cd clone; inlay diff HEAD~"));
    assert_eq!(outcome.fails_with(&["partial clone", "--fetch"]).stdout, "");
    assert_eq!(repository.changes("cd clone; inlay diff --fetch HEAD~"), [SCALED]);
}

#[test]
fn a_target_whose_submodule_lacks_the_old_commit_is_skipped() {
    let repository = Repository::with(&[
        ("test/kustomization.yaml", "resources: [../vendor]\n"),
        ("vendor/kustomization.yaml", "resources: []\n"),
    ]);
    repository.sh("git rm -rq --cached vendor; (cd vendor; git init -q; commit); commit").ok();
    let script = "(cd vendor; rm -rf .git; git init -q; commit other); sed -i s/5/6/ prod/*; inlay diff";
    assert_eq!(repository.statuses(script), ["prod changed", "test skipped"]);
    assert!(repository.sh("inlay diff").ok().stdout.contains("the submodule vendor lacks"));
}
