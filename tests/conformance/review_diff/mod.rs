//! `inlay diff` against real kustomize, on random edits to copies of real repositories.
//!
//! `INLAY_CASES` sets the number of rounds for each repository, and `INLAY_FIRST_SEED` the first round's seed.

mod apply;
mod edits;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::generated::{for_seeds, json_documents};
use crate::support::{Sandbox, command, read, run, shared};

/// Each repository with the number of its targets that are built, since kustomize takes long over each.
const REPOSITORIES: [(&str, usize); 7] = [
    ("baremetal-operator", 12),
    ("cluster-api-provider-azure", 12),
    ("deploy-sourcegraph-k8s", 6),
    ("gitops-catalog", 20),
    ("kubebuilder", 6),
    ("kubeflow-manifests", 8),
    ("podinfo", 6),
];
const COMMIT: &str = "git init -q && git add -f . && git -c user.name=t -c user.email=t@example.test commit -qm one";

/// What kustomize builds for each target. There is nothing for one that fails.
type Outputs = BTreeMap<String, Option<Vec<Value>>>;

#[derive(Debug, Default)]
struct Counts {
    unchanged: usize,
    changed: usize,
    failed: usize,
    changes: usize,
}

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

#[test]
fn diff_names_just_what_kustomize_builds_otherwise_and_its_changes_apply() {
    let (first, rounds) = (number("INLAY_FIRST_SEED", 0), number("INLAY_CASES", 12));
    let mut counts = Counts::default();
    for (repository, most_targets) in REPOSITORIES {
        let sandbox = Sandbox::new();
        sandbox.copy(&shared(&format!("kustomizations/{repository}")), ".");
        sandbox.sh(COMMIT).ok();
        let targets = sample_targets(&sandbox, repository, most_targets, first);
        let files = edits::inputs(&sandbox, &targets);
        let old = build(&sandbox, &targets);
        for seed in first..first + rounds {
            let edited = edits::make(&sandbox, &files, seed);
            let case = format!("{repository}, seed {seed}:\n{}", sandbox.sh("git diff -U1").ok().stdout);
            compare(&sandbox, [&old, &build(&sandbox, &targets)], &edited, &case, &mut counts);
            sandbox.sh("git checkout -q .").ok();
        }
    }
    println!("{counts:?}");
    assert!(counts.changed >= 7 * rounds as usize && counts.unchanged > 0, "{counts:?}");
}

/// Returns some of the targets that kustomize builds with no flag and no network.
fn sample_targets(sandbox: &Sandbox, repository: &str, count: usize, seed: u64) -> Vec<String> {
    let table = read(shared("kustomizations/builds.tsv"));
    let rows = table.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let rows = rows.filter(|row| row[1] == "LoadRestrictionsRootOnly" && row[2] != "fails");
    let buildable: BTreeSet<&str> = rows.map(|row| row[0]).collect();
    let listed = sandbox.sh("inlay list").ok().stdout;
    let mut targets: Vec<String> = listed.lines().map(String::from).collect();
    targets.retain(|target| buildable.contains(&*format!("{repository}/{target}")));
    fastrand::Rng::with_seed(seed).shuffle(&mut targets);
    targets.truncate(count);
    assert!(!targets.is_empty(), "{repository}");
    targets
}

fn build(sandbox: &Sandbox, targets: &[String]) -> Outputs {
    let build = |index: u64| {
        let target = &targets[index as usize];
        let mut kustomize = command("kustomize");
        kustomize.envs([("GOGC", "off"), ("GOMAXPROCS", "1"), ("GIT_ALLOW_PROTOCOL", "file")]);
        let built = run(kustomize.args(["build", target]).current_dir(sandbox.path()), "");
        (target.clone(), (built.status == Some(0)).then(|| json_documents(&built.stdout)))
    };
    for_seeds(targets.len() as u64, build).into_iter().collect()
}

fn compare(sandbox: &Sandbox, [old, new]: [&Outputs; 2], edited: &BTreeSet<String>, case: &str, counts: &mut Counts) {
    let outcome = sandbox.sh("inlay diff --output json");
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}{case}", outcome.stderr));
    for (target, before) in old {
        let before = before.as_ref().unwrap_or_else(|| panic!("kustomize cannot build {target}"));
        let entry = report["targets"].as_array().unwrap().iter().find(|entry| entry["target"] == **target);
        let status = entry.map(|entry| entry["status"].as_str().unwrap());
        let Some(after) = &new[target] else {
            assert_eq!((status, outcome.status), (Some("failed"), Some(1)), "{target} in {case}");
            counts.failed += 1;
            continue;
        };
        if apply::is_same(before, after) {
            assert_eq!(entry, None, "{target} in {case}");
            counts.unchanged += 1;
            continue;
        }
        assert_eq!(status, Some("changed"), "{target} in {case}{entry:?}");
        let changes = entry.unwrap()["changes"].as_array().unwrap();
        let applied = apply::changes(before, changes).unwrap_or_else(|fault| panic!("{fault}: {target} in {case}"));
        assert!(apply::is_same(&applied, after), "the changes do not give the new output of {target} in {case}");
        for change in changes {
            assert!(edited.contains(change["file"].as_str().unwrap()), "{change} names no edited file in {case}");
        }
        counts.changed += 1;
        counts.changes += changes.len();
    }
}
