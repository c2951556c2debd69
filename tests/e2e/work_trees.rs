//! A folder walk in a work tree that real git has made. Inlay itself runs with no git on its PATH.

use std::collections::BTreeSet;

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
    for name in IGNORED {
        sandbox.write(name, OLD);
    }
    sandbox
}

fn without_git() -> String {
    format!("PATH='{}'", bin_dir().display())
}

fn apply(sandbox: &Sandbox, before: &str, path: &str) -> Outcome {
    let home = "export HOME=$PWD/home XDG_CONFIG_HOME=$PWD/home";
    sandbox
        .sh(&format!(
            "{home}; {before} {} inlay apply --strict --set tag=new --exclude excluded.yaml {path}",
            without_git()
        ))
        .ok()
}

#[test]
fn what_git_ignores_is_skipped_and_so_never_a_tracked_file() {
    for (before, path) in [("", "."), ("", "p"), ("", "$PWD/p/"), ("cd p/out;", ".."), ("GIT_DIR=.git", "p")] {
        let sandbox = work_tree();
        assert_eq!(apply(&sandbox, before, path).stderr.lines().count(), 1);
        for name in TRACKED {
            assert_ne!(sandbox.read(name), OLD, "{name} from {path}");
        }
        IGNORED.iter().chain(&KEPT_OUT).for_each(|name| assert_eq!(sandbox.read(name), OLD, "{name} from {path}"));
    }
}

const FILES: &str = "a.yaml b.yaml B.yml 1.json {a,b}.yaml #a.yaml !a.yaml é.yaml [a].yaml x/a.yaml x/b.yml \
    x/y/a.yaml x/y/z/b.yaml y/a.yaml y/x/a.yaml xy/a.yaml x.yaml/a.yaml";
const GIT_ENV: &str = "export HOME=$PWD/home XDG_CONFIG_HOME= GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_NAME=t \
    GIT_AUTHOR_EMAIL=t@example.test GIT_COMMITTER_NAME=t GIT_COMMITTER_EMAIL=t@example.test";

/// Runs `setup` in the folder `w`, and compares the files that Inlay reads where it ends with those that git sees.
/// Gives how many there are.
#[track_caller]
fn agree(files: &[(&str, &str)], setup: &str) -> usize {
    let sandbox = Sandbox::with(files);
    for name in FILES.split_whitespace() {
        sandbox.write(format!("w/{name}"), OLD);
    }
    let git =
        "git ls-files -z --cached --others --exclude-standard | tr '\\0' '\\n' | grep -E '[.](ya?ml|json)$' || true";
    let inlay = format!("{} inlay apply --set tag=new --check -o json . || true", without_git());
    let stdout = sandbox.sh(&format!("{GIT_ENV}; cd w; {{ {setup}; }} >&2; {git}; echo ===; {inlay}")).ok().stdout;
    let (theirs, report) = stdout.split_once("===\n").unwrap();
    let report: serde_json::Value = serde_json::from_str(report).unwrap();
    let ours = report["changes"].as_array().unwrap().iter().map(|change| change["file"].as_str().unwrap());
    let (ours, theirs): (BTreeSet<_>, BTreeSet<_>) = (ours.collect(), theirs.lines().collect());
    assert_eq!(ours, theirs, "{files:?}, {setup}: {}", report["diagnostics"]);
    ours.len()
}

#[test]
fn patterns_mean_what_they_mean_to_git() {
    let fixed = "{a,b}.yaml|*.{yaml,yml}|{|[[:upper:]].yml|[[:digit:]]*|[!a].yaml|[^a].yaml|\\#a.yaml|\\!a.yaml|[a|\\[a].yaml|\
        ?.yaml|a.yaml  |a.yaml\t| a.yaml|a.yaml\r\nb.yaml\r\n|\u{feff}a.yaml|x**|x/**/|x[!a]a.yaml|[z-a].yaml|a.yaml\\|x.yaml/|\
        x/\n!x/a.yaml|x/*\n!x/a.yaml|*\n!*/\n!a.yaml|/|!";
    for rules in fixed.split('|') {
        agree(&[("w/.gitignore", rules)], "git init -q");
    }
    let mut random = fastrand::Rng::with_seed(1);
    let mut rules = || {
        let mut text = String::new();
        for _ in 0..random.usize(1..5) {
            let names = ["a.yaml", "*.yaml", "b.*", "*", "**", "x", "y", "z", "?", "[xy]", "x*"];
            let names: Vec<_> = (0..random.usize(1..4)).map(|_| random.choice(names).unwrap()).collect();
            let (start, end) =
                (random.choice(["", "", "/", "!", "!/"]).unwrap(), random.choice(["", "", "/"]).unwrap());
            text += &format!("{start}{}{end}\n", names.join("/"));
        }
        text
    };
    for _ in 0..100 {
        agree(&[("w/.gitignore", &rules()), ("w/x/.gitignore", &rules())], "git init -q; git add -f x/y/a.yaml");
    }
}

#[test]
fn the_excludes_file_is_found_as_git_finds_it() {
    let files = [
        ("home/my rules", "a.yaml\n"),
        ("home/.config/git/ignore", "b.yaml\n"),
        (
            "home/more",
            "; Mine.\r\n[CORE] ExcludesFile = \"~/my \"\\\r\nrules  # here\r\n[core \"x\"]\nexcludesFile = no\n",
        ),
        ("w/rules", "/x/y\nA.YAML\n"),
    ];
    let all = FILES.split_whitespace().count();
    assert_eq!(agree(&files, "git init -q"), all - 2);
    assert_eq!(agree(&files, "git init -q; git config core.excludesFile ''"), all);
    for (setup, is_followed) in [
        ("git config core.excludesFile '~/my rules'", true),
        ("git config --global core.excludesFile rules; git config core.excludesFile \"$HOME/my rules\"", true),
        ("git config --global include.path more", true),
        ("git config --global includeIf.gitdir:w/.path more", true),
        ("git config --global includeIf.gitdir:W/.path more", false),
        ("git config --global includeIf.gitdir/i:W/.path more", true),
        ("git config --global includeIf.gitdir:$PWD/.path more", true),
        ("git checkout -b fix/a; git config includeIf.onbranch:fix/.path ~/more", true),
        ("git config includeIf.onbranch:fix/.path ~/more", false),
        ("export GIT_CONFIG_GLOBAL=~/more", true),
        ("export GIT_CONFIG_SYSTEM=~/more GIT_CONFIG_NOSYSTEM=0", true),
        ("export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.excludesFile GIT_CONFIG_VALUE_0='~/my rules'", true),
        ("git config extensions.worktreeConfig true; git config --worktree include.path ~/more", true),
    ] {
        assert_eq!(agree(&files, &format!("git init -q; {setup}")), all - if is_followed { 7 } else { 2 }, "{setup}");
    }
    assert_eq!(agree(&files, "git init -q; git config core.excludesFile rules; cd x"), 2);
    agree(
        &files,
        "git init -q; git config core.excludesFile rules; git config core.ignoreCase true; git add -f x/a.yaml",
    );
}

#[test]
fn every_form_of_the_index_is_read() {
    let files = [("w/.gitignore", "*.yaml\nx/\nmany/\n")];
    let add = "mkdir many; for n in $(seq 300); do cp a.yaml many/$n.yaml; done; git add -f a.yaml é.yaml x/y many";
    let split = "git config splitIndex.maxPercentChange 100; git update-index --split-index";
    for (init, then) in [
        ("", "true".into()),
        ("", "git add -fN b.yaml".into()),
        ("", "git update-index --index-version 4".into()),
        ("--object-format=sha256", "git commit -m t; git update-index --index-version 4".into()),
        ("--separate-git-dir ../elsewhere", "true".into()),
        (
            "",
            format!("{split}; git rm --cached many/[12]* é.yaml; touch -d 2001-01-01 a.yaml; git add -f a.yaml b.yaml"),
        ),
        ("", format!("git update-index --index-version 4; {split}; git rm --cached many/7*")),
        (
            "",
            "git add .gitignore; git commit -m t; git worktree add ../linked; cp b.yaml ../linked; cd ../linked".into(),
        ),
    ] {
        assert!(agree(&files, &format!("git init -q {init}; {add}; {then}")) > 70);
    }
}

#[test]
fn a_sparse_index_is_read_and_a_damaged_one_is_an_error() {
    let sandbox = Sandbox::with(&[(".gitignore", "*.yaml\n"), ("in/a.yaml", OLD), ("out/a.yaml", OLD)]);
    let setup = "git init -q; git add -f .; git commit -qm t; git sparse-checkout set --sparse-index in";
    sandbox.sh(&format!("{GIT_ENV}; {setup}; cp in/a.yaml in/b.yaml")).ok();
    assert_eq!(apply(&sandbox, "", ".").stderr, "changed 1 document in 1 file: in/a.yaml\n");
    sandbox.sh("truncate -s 70 .git/index; inlay apply --set tag=newer .").fails_with(&["git's index", "damaged"]);
    sandbox.sh("inlay apply --set tag=newer in/a.yaml").ok();
}
