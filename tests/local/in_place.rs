//! `inlay` on files: what is walked, what is written, and what a failure leaves.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::support::{Sandbox, files_under};

const OLD: &str = "kind: K\nmetadata: {name: a}\ntag: old # kpt-set: ${tag}\n";
const NEW: &str = "kind: K\nmetadata: {name: a}\ntag: new # kpt-set: ${tag}\n";
const DELETE: &str = "kind: ApplyPatches\npatches:\n- target: {name: gone}\n  patch: {$patch: delete}\n";

fn contents(sandbox: &Sandbox) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    files_under(sandbox.path()).into_iter().map(|file| (file.clone(), fs::read(file).unwrap())).collect()
}

#[test]
fn setters_change_one_line_of_any_yaml_file() {
    let files = [
        ("patch.yaml", "- op: add\n  path: /tag\n  value: old # kpt-set: ${tag}\n"),
        ("values.yaml", "# Values.\nimage:\n    tag: 'old'   # kpt-set: ${tag}\n\n\nother: {}\n"),
        ("windows.yml", "kind: K\r\ntag: old # kpt-set: ${tag}\r\nlast: 1\r\n"),
        ("list.yaml", "kind: List\nitems:\n- kind: K\n  tag: old # kpt-set: ${tag}"),
        ("Kustomization", "patches:\n- patch: |-\n    tag: old # kpt-set: ${tag}\n"),
    ];
    let sandbox = Sandbox::with(&files);
    let outcome = sandbox.sh("inlay apply --set tag=new .").ok();
    assert!(outcome.stderr.starts_with("changed 5 documents in 5 files: Kustomization, "), "{}", outcome.stderr);
    assert_eq!(outcome.stdout, "");
    files.iter().for_each(|(name, text)| assert_eq!(sandbox.read(name), text.replace("old", "new")));
}

#[test]
fn modes_are_kept_and_unchanged_files_are_not_touched() {
    let sandbox = Sandbox::with(&[("old.yaml", OLD), ("new.yaml", NEW)]);
    let metadata = |name| fs::metadata(sandbox.path().join(name)).unwrap();
    let before = metadata("new.yaml");
    sandbox.sh("chmod 751 old.yaml; inlay apply --set tag=new .").ok();
    assert_eq!((sandbox.read("old.yaml").as_str(), metadata("old.yaml").permissions().mode() & 0o777), (NEW, 0o751));
    let after = metadata("new.yaml");
    assert_eq!((after.ino(), after.modified().unwrap()), (before.ino(), before.modified().unwrap()));
    assert_eq!(contents(&sandbox).len(), 2);
}

#[test]
fn a_walk_skips_what_is_not_the_users_to_edit() {
    let skipped =
        ["p/built/a.yaml", "p/sub/own.yaml", "p/chart/templates/a.yaml", "p/.hidden/a.yaml", "p/a.txt", "out/a.yaml"];
    let walked = ["p/a.yaml", "p/own.yaml", "p/templates/a.yaml", "p/chart/values.yaml"];
    let sandbox =
        Sandbox::with(&[("p/.gitignore", "built/\n"), ("p/sub/.krmignore", "own.yaml\n"), ("p/chart/Chart.yaml", "")]);
    skipped.iter().chain(&walked).for_each(|name| sandbox.write(name, OLD));
    sandbox.sh("ln -s ../out p/folder; ln -s ../out/a.yaml p/file.yaml; ln -s . p/loop; ln -s a.yaml p/0.yaml").ok();
    sandbox.sh("inlay apply --set tag=new p; test -L p/0.yaml").ok();
    skipped.iter().for_each(|name| assert_eq!(sandbox.read(name), OLD, "{name}"));
    walked.iter().for_each(|name| assert_eq!(sandbox.read(name), NEW, "{name}"));

    sandbox.sh("inlay apply --set tag=new p/built/a.yaml p/file.yaml; test -L p/file.yaml").ok();
    assert_eq!([sandbox.read("p/built/a.yaml"), sandbox.read("out/a.yaml")], [NEW, NEW]);
}

#[test]
fn a_wide_target_reaches_a_file_with_no_kind_only_if_it_is_named() {
    let config = "kind: ApplyPatches\npatches: [{target: {}, patch: [{op: add, path: /b, value: 2}]}]\n";
    for (paths, expected) in [(".", "a: 1\n"), (". values.yaml", "a: 1\nb: 2\n"), ("values.yaml .", "a: 1\nb: 2\n")] {
        let sandbox = Sandbox::with(&[("config.yaml", config), ("values.yaml", "a: 1\n"), ("k.yaml", "kind: K\n")]);
        sandbox.sh(&format!("inlay apply -c config.yaml {paths}")).ok();
        assert_eq!(sandbox.read("values.yaml"), expected, "{paths}");
        assert_eq!([sandbox.read("k.yaml"), sandbox.read("config.yaml")], ["kind: K\nb: 2\n", config]);
    }
}

#[test]
fn a_deleted_resource_leaves_its_file_its_list_or_no_file() {
    let gone = "kind: K\nmetadata: {name: gone}\n";
    let list = "kind: List\nitems:\n- {kind: K, metadata: {name: a}}\n";
    let sandbox = Sandbox::with(&[
        ("delete.yaml", DELETE),
        ("p/alone.yaml", gone),
        ("p/two.yaml", &format!("{OLD}---\n{gone}")),
        ("p/list.yaml", &format!("{list}- {{kind: K, metadata: {{name: gone}}}}\n")),
    ]);
    let outcome = sandbox.sh("inlay apply -c delete.yaml p; test ! -e p/alone.yaml").ok();
    assert!(outcome.stderr.contains("3 documents in 3 files: p/alone.yaml (deleted)"), "{}", outcome.stderr);
    assert_eq!([sandbox.read("p/two.yaml"), sandbox.read("p/list.yaml")], [OLD, list]);
}

#[test]
fn a_failure_in_the_last_file_leaves_every_file_as_it_was() {
    let sandbox = Sandbox::new();
    (0..50).for_each(|n| sandbox.write(format!("{n}.yaml"), OLD));
    for (text, expected) in [
        (
            "apiVersion: apps/v1\nkind: Deployment\nspec:\n  replicas: 1 # kpt-set: ${tag}\n",
            "--> z.yaml:4:13\n  4 |   replicas: 1",
        ),
        ("a: 1\n b: 2\n", "--> z.yaml:2:"),
        ("a: 1 # kpt-set: tag\n", "--> z.yaml:1:4"),
    ] {
        sandbox.write("z.yaml", text);
        let before = contents(&sandbox);
        sandbox.sh("inlay apply --strict --set tag=new .").fails_with(&[expected]);
        assert_eq!(contents(&sandbox), before);
    }
}

#[test]
fn a_write_error_leaves_no_file_half_written() {
    let large = format!("{OLD}{}", "# padding\n".repeat(1000));
    let sandbox = Sandbox::with(&[("a.yaml", OLD), ("z.yaml", &large)]);
    let before = contents(&sandbox);
    let outcome = sandbox.sh("trap '' XFSZ; ulimit -f 4; inlay apply --set tag=new .");
    outcome.fails_with(&["cannot write z.yaml", "no file has changed"]);
    assert_eq!(contents(&sandbox), before);
}

#[test]
fn stdout_diff_and_check_write_nothing() {
    let local = "apiVersion: v1\nkind: L\nmetadata:\n  annotations: {config.kubernetes.io/local-config: 'true'}\n";
    let sandbox = Sandbox::with(&[
        ("a.yaml", OLD.trim_end()),
        ("b.yaml", NEW),
        ("kustomization.yaml", "kind: Kustomization\n"),
        ("local.yaml", local),
        ("values.yaml", "a: 1\n"),
    ]);
    let before = contents(&sandbox);
    assert_eq!(sandbox.sh("inlay apply --set tag=new --stdout .").ok().stdout, format!("{NEW}---\n{NEW}"));
    assert!(sandbox.sh("inlay apply --set tag=new --diff .").ok().stdout.starts_with("--- a/a.yaml\n+++ b/a.yaml\n"));
    sandbox.sh("inlay apply --set tag=new --check .").fails_with(&["would change 1 document in 1 file: a.yaml"]);
    assert_eq!(sandbox.sh("inlay apply --set tag=new --check b.yaml").ok().stderr, "nothing would change\n");
    assert_eq!(contents(&sandbox), before);
}

#[test]
fn git_applies_the_diff() {
    let crlf = OLD.replace('\n', "\r\n");
    let files = [("p/a b.yaml", OLD), ("p/é.yaml", OLD.trim_end()), ("p/crlf.yaml", &crlf)];
    for path in ["p", "\"$PWD/p\"", "p/../p", "link"] {
        let sandbox = Sandbox::with(&files);
        sandbox.write("delete.yaml", DELETE);
        sandbox.write("p/gone.yaml", "kind: K\nmetadata: {name: gone}\n");
        let inlay = format!("inlay apply --set tag=new -c delete.yaml --diff {path}");
        sandbox.sh(&format!("ln -s p link; {inlay} > diff; git apply diff; test ! -e p/gone.yaml")).ok();
        files.iter().for_each(|(name, text)| assert_eq!(sandbox.read(name), text.replace("old", "new")));
    }
}

#[test]
fn setters_are_created_listed_and_applied() {
    let sandbox = Sandbox::with(&[("a.yaml", "kind: K\nmetadata: {name: a}\ntag: old\n")]);
    sandbox.sh("inlay create-setters --set tag=old .").ok();
    assert_eq!(sandbox.read("a.yaml"), OLD);
    assert_eq!(sandbox.sh("inlay list-setters .").ok().stdout, "NAME  VALUE  TYPE  COUNT\ntag   old    str   1\n");
    let listed = sandbox.sh("inlay apply --set tag=new .; inlay list-setters --output json .").ok().stdout;
    let expected = serde_json::json!([{"name": "tag", "value": "new", "type": "str", "count": 1}]);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&listed).unwrap(), expected);
}

#[test]
fn stdout_is_never_empty_by_accident_and_names_no_file_as_changed() {
    let sandbox = Sandbox::with(&[("values.yaml", "a: 1\n")]);
    sandbox.sh("inlay apply --stdout .").fails_with(&["no resources to print"]);
    sandbox.write("a.yaml", "kind: K\ntext: |\n  no final newline");
    assert_eq!(sandbox.sh("inlay apply --stdout .").ok().stderr, "nothing changed\n");
    sandbox.write("b.yaml", OLD);
    assert_eq!(sandbox.sh("inlay apply --set tag=new --stdout .").ok().stderr, "changed 1 document\n");
}
