//! Saving files: beside other runs, with a report, and when documents move or go.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Sandbox, command, documents, files_under, run};

const DELETE: &str = "kind: ApplyPatches\npatches:\n- target: {name: gone}\n  patch: {$patch: delete}\n";

fn resource(name: &str) -> String {
    format!("apiVersion: example.test/v1\nkind: K\nmetadata:\n  name: {name}\n")
}

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    sandbox.path().join(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn of_several_runs_at_once_each_leaves_all_its_edits_or_none() {
    const ROUNDS: usize = 25;
    // The writers name different paths, which all hold the folder `a/deep`.
    const PATHS: [&str; 6] = [".", ".", "a", "a/deep", "a/deep", "b a/deep"];
    let names: Vec<String> =
        ["a", "a/deep", "b"].iter().flat_map(|to| (0..4).map(move |n| format!("{to}/{n}.yaml"))).collect();
    let sandbox = Sandbox::new();
    for name in &names {
        sandbox.write(name, resource("r") + "data:\n  first: x\n");
    }
    let mut runs = Vec::new();
    for round in 0..ROUNDS {
        let write = |writer: usize| {
            let (key, mut inlay) = (format!("r{round}w{writer}"), command("inlay"));
            inlay.args(["set", "--create", &format!("data.{key}"), "x"]).args(PATHS[writer].split(' '));
            (key, PATHS[writer], run(inlay.current_dir(sandbox.path()), ""))
        };
        std::thread::scope(|scope| {
            let writers: Vec<_> = (0..PATHS.len()).map(|writer| scope.spawn(move || write(writer))).collect();
            runs.extend(writers.into_iter().map(|writer| writer.join().unwrap()));
        });
    }
    for name in &names {
        let data = &documents(&sandbox.read(name))[0]["data"];
        for (key, paths, outcome) in &runs {
            let is_reached = paths.split(' ').any(|path| path == "." || name.starts_with(path));
            let is_expected = is_reached && outcome.status == Some(0);
            assert_eq!(data.get(key).is_some(), is_expected, "{key} in {name}: {}", outcome.stderr);
        }
    }
    let (passed, failed): (Vec<_>, Vec<_>) = runs.into_iter().map(|run| run.2).partition(|run| run.status == Some(0));
    assert!(passed.len() >= ROUNDS && !failed.is_empty(), "{} runs passed", passed.len());
    for outcome in failed {
        outcome.fails_with(&["something else has changed it", "no file has changed"]);
    }
    assert_eq!(files_under(sandbox.path()).len(), names.len());
}

#[test]
fn a_run_checks_its_files_only_once_it_has_the_lock() {
    let sandbox = Sandbox::with(&[("p/a.yaml", "a: 1\n")]);
    let folder = std::fs::File::open(sandbox.path()).unwrap();
    folder.lock().unwrap();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| sandbox.sh("inlay set a 2 p/a.yaml"));
        while sandbox.path().join("p").read_dir().unwrap().count() == 1 && !writer.is_finished() {
            std::thread::yield_now();
        }
        sandbox.write("p/a.yaml", "a: 3\n");
        folder.unlock().unwrap();
        writer.join().unwrap().fails_with(&["something else has changed it"]);
    });
    assert_eq!(sandbox.read("p/a.yaml"), "a: 3\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_that_cannot_be_written_leaves_every_file_as_it_was() {
    let files = [("p/a.yaml", &*resource("a")), ("p/b.yaml", &resource("b"))];
    let sandbox = Sandbox::with(&files);
    let eval = "inlay eval --image-pull-policy Never --exec 'sed s,a.yaml,new/c.yaml,;s/name:.b$/name:\\ d/' -o json p";
    let outcome = sandbox.sh(&format!("chmod 640 p/a.yaml; {eval} > /dev/full"));
    assert_eq!(
        outcome.fails_with(&["cannot write to stdout", "no file has changed"]).stderr.matches("error:").count(),
        1
    );
    for (name, text) in files {
        assert_eq!(sandbox.read(name), text);
    }
    assert_eq!((mode(&sandbox, "p/a.yaml"), sandbox.path().join("p").read_dir().unwrap().count()), (0o640, 2));
    let report: serde_json::Value = serde_json::from_str(&sandbox.sh(eval).ok().stdout).unwrap();
    assert_eq!(report["changes"].as_array().unwrap().len(), 2);
}

#[test]
fn a_document_that_moves_is_no_more_readable_than_it_was() {
    for (script, expected) in [
        ("s,secret.yaml,new/db.yaml,", &[("new/db.yaml", 0o600)][..]),
        ("s/secret.yaml/db.json/", &[("db.json", 0o600)]),
        ("s/group.yaml/new.yaml/", &[("new.yaml", 0o664)]),
        ("s/secret.yaml/new.yaml/;s/group.yaml/new.yaml/", &[("new.yaml", 0o600)]),
        ("s/secret.yaml/group.yaml/", &[("group.yaml", 0o600)]),
        ("s/group.yaml/secret.yaml/", &[("secret.yaml", 0o600)]),
        ("s/secret.yaml/group.yaml/;t;s/group.yaml/secret.yaml/", &[("group.yaml", 0o600), ("secret.yaml", 0o664)]),
    ] {
        let sandbox = Sandbox::with(&[("secret.yaml", &resource("a")), ("group.yaml", &resource("b"))]);
        let eval = format!("inlay eval --image-pull-policy Never --exec 'sed {script}' .");
        sandbox.sh(&format!("umask 022; chmod 600 secret.yaml; chmod 664 group.yaml; {eval}")).ok();
        for &(name, expected) in expected {
            assert_eq!(mode(&sandbox, name), expected, "{name} after {script}");
        }
    }
}

#[test]
fn a_file_that_loses_its_last_resource_stays_if_it_has_a_document_of_comments() {
    for (text, rest) in [
        ("GONE---\n# kind: Ingress\n", Some("# kind: Ingress")),
        ("# kind: Ingress\n---\nGONE", Some("# kind: Ingress")),
        ("---\n# first\n---\nGONE---\nGONE--- # last", Some("# first # last")),
        ("GONE---\r\n# kind: Ingress\r\n", Some("# kind: Ingress")),
        ("# About it.\nGONE# More about it.\n", None),
        ("# A licence.\n\nGONE", None),
        ("---\n# About it.\nGONE---\n---\n", None),
        ("# yaml-language-server: $schema=k.json\n---\nGONE", None),
    ] {
        let sandbox = Sandbox::with(&[("delete.yaml", DELETE), ("a.yaml", &text.replace("GONE", &resource("gone")))]);
        sandbox.sh("inlay apply -c delete.yaml a.yaml").ok();
        let left = std::fs::read_to_string(sandbox.path().join("a.yaml")).ok();
        let left = left.map(|text| text.replace("---", "").split_whitespace().collect::<Vec<_>>().join(" "));
        assert_eq!(left.as_deref(), rest, "{text}");
    }
}

#[test]
fn a_file_is_not_deleted_from_under_a_link() {
    let kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\n\
        pipeline: {mutators: [{exec: 'sed s/m.yaml/n.yaml/'}]}\n";
    for (link, line) in [
        ("a.yaml", "apply -c ../delete.yaml a.yaml"),
        ("a.yaml", "apply -c ../delete.yaml ."),
        ("z.yaml", "apply -c ../delete.yaml ."),
        ("z.yaml", "render --allow-exec --image-pull-policy Never"),
    ] {
        let sandbox =
            Sandbox::with(&[("delete.yaml", DELETE), ("p/m.yaml", &resource("gone")), ("p/Kptfile", kptfile)]);
        let outcome = sandbox.sh(&format!("cd p; ln -s m.yaml {link}; inlay {line}"));
        outcome.fails_with(&["symbolic link", &format!("`rm {link}`")]);
        assert_eq!(sandbox.read(format!("p/{link}")), resource("gone"));
        sandbox.sh(&format!("cd p; rm {link}; inlay {}; test ! -e m.yaml", line.replace("a.yaml", "m.yaml"))).ok();
    }
}
