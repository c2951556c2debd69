//! `inlay` on files: what is walked, what is written, and what a failure leaves.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Sandbox, command, files_under};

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
    for (name, text) in files {
        assert_eq!(sandbox.read(name), text.replace("old", "new"));
    }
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
fn the_group_and_extended_attributes_are_kept() {
    let sandbox = Sandbox::with(&[("a.yaml", OLD)]);
    let path = sandbox.path().join("a.yaml");
    xattr::set(&path, "user.origin", b"vendor").unwrap();
    // Root may give any group; others have the last of their own.
    sandbox.sh("chgrp 4321 a.yaml || chgrp $(id -G | awk '{print $NF}') a.yaml; chmod 444 a.yaml").ok();
    let group = fs::metadata(&path).unwrap().gid();
    sandbox.sh("inlay apply --set tag=new .").ok();
    assert_eq!((sandbox.read("a.yaml").as_str(), fs::metadata(&path).unwrap().gid()), (NEW, group));
    assert_eq!(xattr::get(&path, "user.origin").unwrap().unwrap(), b"vendor");
}

#[test]
fn a_file_that_changes_during_the_run_is_not_overwritten() {
    let sandbox = Sandbox::with(&[("p/a.yaml", OLD), ("p/b.yaml", OLD)]);
    // The config is read after the files, and opening a pipe waits for its reader.
    let meanwhile = "{ echo theirs > p/b.yaml; echo 'kind: ApplySetters'; } > config";
    let outcome = sandbox.sh(&format!("mkfifo config; {meanwhile} & inlay apply --set tag=new -c config p"));
    outcome.fails_with(&["cannot write p/b.yaml: something else has changed it", "no file has changed"]);
    assert_eq!([sandbox.read("p/a.yaml"), sandbox.read("p/b.yaml")], [OLD, "theirs\n"]);
}

#[test]
fn a_signal_leaves_all_files_old_or_all_new_and_nothing_else() {
    const FILES: usize = 600;
    let (mut hits, sandbox) = (0, Sandbox::new());
    let is_staging = || fs::read_dir(sandbox.path()).unwrap().count() > FILES;
    let is_renaming = || sandbox.read("0.yaml") == NEW;
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        for is_due in [&is_staging as &dyn Fn() -> bool, &is_renaming] {
            for n in 0..FILES {
                sandbox.write(format!("{n}.yaml"), OLD);
            }
            let mut inlay = command("inlay");
            inlay.args(["apply", "--set", "tag=new", "."]).current_dir(sandbox.path()).stderr(Stdio::null());
            let mut child = inlay.spawn().unwrap();
            while child.try_wait().unwrap().is_none() {
                if is_due() {
                    kill_process(Pid::from_child(&child), signal).unwrap();
                    break;
                }
            }
            hits += usize::from(child.wait().unwrap().signal() == Some(signal.as_raw()));
            let after = contents(&sandbox);
            assert_eq!(after.len(), FILES);
            assert!([OLD, NEW].iter().any(|text| after.iter().all(|(_, bytes)| bytes == text.as_bytes())));
        }
    }
    assert!(hits > 0, "every run was over before its signal came");
}

#[test]
fn a_walk_skips_what_is_not_the_users_to_edit() {
    let skipped =
        ["p/built/a.yaml", "p/sub/own.yaml", "p/chart/templates/a.yaml", "p/.hidden/a.yaml", "p/a.txt", "out/a.yaml"];
    let walked = ["p/a.yaml", "p/own.yaml", "p/templates/a.yaml", "p/chart/values.yaml"];
    let sandbox =
        Sandbox::with(&[("p/.gitignore", "built/\n"), ("p/sub/.krmignore", "own.yaml\n"), ("p/chart/Chart.yaml", "")]);
    for name in skipped.iter().chain(&walked) {
        sandbox.write(name, OLD);
    }
    sandbox.sh("ln -s ../out p/folder; ln -s ../out/a.yaml p/file.yaml; ln -s . p/loop; ln -s a.yaml p/0.yaml").ok();
    let summary = sandbox.sh("inlay apply --set tag=new p --exclude built; test -L p/0.yaml").ok().stderr;
    assert!(summary.contains("; passed over p/file.yaml and p/folder (a link that leaves the folder)"), "{summary}");
    assert!(!summary.contains("chart/templates"), "{summary}");
    for line in ["get tag p", "list-setters p"] {
        assert!(sandbox.sh(&format!("inlay {line}")).ok().stderr.contains("note: passed over p/file.yaml"));
        assert_eq!(
            sandbox.sh(&format!("inlay {line} p/file.yaml p/folder --exclude built")).ok().stderr.find("passed"),
            None
        );
    }
    for name in skipped {
        assert_eq!(sandbox.read(name), OLD, "{name}");
    }
    for name in walked {
        assert_eq!(sandbox.read(name), NEW, "{name}");
    }

    sandbox.sh("inlay apply --set tag=new p/built/a.yaml p/file.yaml; test -L p/file.yaml").ok();
    assert_eq!([sandbox.read("p/built/a.yaml"), sandbox.read("out/a.yaml")], [NEW, NEW]);
}

#[test]
fn exclude_takes_globs_from_the_folder_or_the_working_directory() {
    let names = ["p/a.yaml", "p/a.tpl.yaml", "p/vendor/a.yaml", "p/sub/vendor/a.yaml"];
    for (arguments, edited) in [
        ("--exclude vendor p", [true, true, false, false]),
        ("--exclude '*.tpl.yaml' --exclude p/vendor/ ./p", [true, false, false, true]),
        ("--exclude ./p/sub $PWD/p", [true, true, true, false]),
        ("--exclude /vendor p", [true, true, false, true]),
        ("--exclude 'sub/**' --exclude $PWD/p/a.yaml p", [false, true, true, false]),
        ("--exclude 'a.*' --exclude '!a.tpl.yaml' .", [false, true, false, false]),
        ("--exclude vendor --exclude '*.tpl.*' p/*.yaml p/vendor/a.yaml p/sub/vendor", [true, false, false, false]),
    ] {
        let sandbox = Sandbox::with(&names.map(|name| (name, OLD)));
        sandbox.sh(&format!("inlay apply --set tag=new {arguments}")).ok();
        assert_eq!(names.map(|name| sandbox.read(name) == NEW), edited, "{arguments}");
    }
    let sandbox = Sandbox::with(&[("a.yaml", OLD)]);
    sandbox.sh("inlay list-setters --exclude a.yaml a.yaml").fails_with(&["leaves none of the paths"]);
    sandbox.sh("inlay list-setters --exclude '[z-a]' .").fails_with(&["--exclude takes a glob"]);
}

#[test]
fn every_unreadable_file_is_named_at_once() {
    let sandbox = Sandbox::with(&[("p/a.yaml", "a: [\n"), ("p/b.yaml", OLD), ("empty/keep", "")]);
    sandbox.write("p/c.yaml", b"a: \xff\n");
    sandbox.write("p/large.yaml", format!("{}a: 'b\n", "# padding\n".repeat(10_000)));
    let outcome = sandbox.sh("inlay apply --set tag=new p missing.yaml empty");
    outcome.fails_with(&[
        "p/a.yaml:1:4",
        "p/c.yaml",
        "p/large.yaml:10001:4",
        "missing.yaml",
        "empty holds",
        "--exclude",
    ]);
    assert_eq!(sandbox.read("p/b.yaml"), OLD);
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
    for n in 0..50 {
        sandbox.write(format!("{n}.yaml"), OLD);
    }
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
        ("kustomization.yaml", "resources: [a.yaml, b.yaml, local.yaml]\n"),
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

#[test]
fn with_no_repository_an_edit_is_refused_if_it_would_change_a_gitignored_file() {
    let files = [(".gitignore", "b.yaml\nc.yaml\n"), ("a.yaml", OLD), ("b.yaml", OLD), ("c.yaml", "kind: Other\n")];
    let eval = "eval --image-pull-policy Never --exec 'sed s/old/new/'";
    for command in ["apply --set tag=new", "apply --set tag=new --check", "set tag new", "unset tag", eval] {
        let sandbox = Sandbox::with(&files);
        sandbox.sh(&format!("inlay {command} .")).fails_with(&["error: b.yaml would change", "--exclude"]);
        assert_eq!([sandbox.read("a.yaml"), sandbox.read("b.yaml")], [OLD, OLD]);
    }
    for (hint, expected) in [("b.yaml", NEW), ("--exclude b.yaml", OLD)] {
        let sandbox = Sandbox::with(&files);
        let summary = sandbox.sh(&format!("inlay apply --strict --set tag=new . {hint}")).ok().stderr;
        assert!(!summary.contains("c.yaml"), "{summary}");
        assert_eq!([sandbox.read("a.yaml"), sandbox.read("b.yaml")], [NEW, expected]);
    }
    let sandbox = Sandbox::with(&files);
    sandbox.write("b.yaml", "{{ not YAML");
    let summary = sandbox.sh("inlay apply --set tag=new .").ok().stderr;
    assert!(summary.contains("; passed over b.yaml (named by a .gitignore"), "{summary}");
}

#[test]
fn a_folder_of_plain_data_is_not_called_empty() {
    let sandbox = Sandbox::with(&[("v/a.yaml", "a: 1\n")]);
    sandbox.sh("inlay set a 2 v").fails_with(&["every document in the input is passed over", "name that file"]);
    sandbox.sh("inlay set a 2 v/a.yaml").ok();
    assert_eq!(sandbox.read("v/a.yaml"), "a: 2\n");
}
