//! A folder walk in a real git work tree.

use crate::support::{Outcome, Sandbox, bin_dir};

const OLD: &str = "tag: old # kpt-set: ${tag}\n";
const TRACKED: [&str; 5] = ["p/a.yaml", "p/b.local.yaml", "p/out/é \"x\".yaml", "p/sub/b.local.yaml", "p/mine.yaml"];
/// Tracked too, but kept out by rules that are not git's.
const KEPT_OUT: [&str; 3] = ["p/out/krm.yaml", "p/out/.hidden/a.yaml", "p/out/excluded.yaml"];
const IGNORED: [&str; 5] = ["p/c.local.yaml", "p/out/c.yaml", "p/sub/c.local.yaml", "p/private.yaml", "p/global.yaml"];

fn work_tree() -> Sandbox {
    let sandbox = Sandbox::with(&[
        (".gitignore", "*.local.yaml\nout/\n"),
        ("p/sub/.gitignore", "*.local.yaml\n"),
        ("p/.krmignore", "krm.yaml\n"),
        ("home/git/ignore", "global.yaml\n"),
    ]);
    TRACKED.iter().chain(&KEPT_OUT).for_each(|name| sandbox.write(name, OLD));
    sandbox.sh("git init -q; git init -q p/sub; git -C p/sub add -f .; git add -f p/*.yaml p/out").ok();
    sandbox.write(".git/info/exclude", "private.yaml\nmine.yaml\n");
    IGNORED.iter().for_each(|name| sandbox.write(name, OLD));
    sandbox
}

fn apply(sandbox: &Sandbox, before: &str, path: &str) -> Outcome {
    let home = "export HOME=$PWD/home XDG_CONFIG_HOME=$PWD/home";
    sandbox.sh(&format!("{home}; {before} inlay apply --strict --set tag=new --exclude excluded.yaml {path}")).ok()
}

#[test]
fn what_git_ignores_is_skipped_and_so_never_a_tracked_file() {
    for (before, path) in [("", "."), ("", "p"), ("", "$PWD/p/"), ("cd p/out;", ".."), ("GIT_DIR=.git", "p")] {
        let sandbox = work_tree();
        assert!(!apply(&sandbox, before, path).stderr.contains("note:"));
        TRACKED.iter().for_each(|name| assert_ne!(sandbox.read(name), OLD, "{name} from {path}"));
        IGNORED.iter().chain(&KEPT_OUT).for_each(|name| assert_eq!(sandbox.read(name), OLD, "{name} from {path}"));
    }
}

#[test]
fn without_git_the_rules_hold_and_a_note_says_what_that_may_miss() {
    let sandbox = work_tree();
    let stderr = apply(&sandbox, &format!("PATH='{}'", bin_dir().display()), "p").stderr;
    assert!(stderr.starts_with("note: files that git's ignore rules name") && stderr.contains("cannot be run"));
    assert_ne!(sandbox.read("p/a.yaml"), OLD);
    IGNORED.iter().for_each(|name| assert_eq!(sandbox.read(name), OLD, "{name}"));
}

#[test]
fn git_is_run_only_if_its_rules_keep_something_out() {
    let sandbox =
        Sandbox::with(&[("p/.gitignore", "b.yaml\n"), ("p/a.yaml", OLD), ("bin/git", "#!/bin/sh\necho >ran\n")]);
    sandbox.sh("git init -q; chmod +x bin/git").ok();
    for (file, is_run) in [("p/c.yaml", false), ("p/b.yaml", true)] {
        sandbox.write(file, OLD);
        apply(&sandbox, "PATH=$PWD/bin:$PATH", "p");
        assert_eq!(sandbox.path().join("p/ran").exists(), is_run);
    }
}
