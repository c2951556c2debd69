//! `inlay set --in` beside the builds of the overlays that it must check. It is to take at most twice as long.

use std::path::{Path, PathBuf};

use crate::build::{LARGEST, apps};
use crate::measure::{self, Program, milliseconds};

pub fn run(folder: &Path) {
    println!("\n| Edit | `set --in` | `build` of what it must check | Against that |\n|---|---|---|---|");
    let real = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/kustomizations").join(LARGEST);
    if real.is_dir() {
        let selection = ["--kind", "Deployment", "--name", "centraldashboard"];
        row(&format!("One field of `{LARGEST}`"), &[real], &selection, "count: 7");
    }
    // The work tree keeps the search for other kustomizations within each generated repository.
    let repository = |name: &str| {
        std::fs::create_dir_all(folder.join(name).join(".git")).unwrap();
        folder.join(name)
    };
    let one = ["--kind", "Deployment", "--name", "app-2"];
    let large = repository("large");
    apps(&large.join("base"), 1000, 100);
    let prod = [overlay(&large, "prod", "base")];
    row("One field among 3,000 resources", &prod, &one, "count: 7");
    row("1,000 fields among 3,000 resources", &prod, &["--kind", "Deployment"], "count: 7");

    let fleet = repository("fleet");
    apps(&fleet.join("base"), 100, 10);
    let mut checked = vec![overlay(&fleet, "prod", "base")];
    checked.extend((0..50).map(|number| overlay(&fleet, &format!("region-{number}"), "prod")));
    row("One field, which 50 overlays of 300 resources follow", &checked, &one, "count: 7");
}

fn overlay(repository: &Path, name: &str, base: &str) -> PathBuf {
    let folder = repository.join(name);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("kustomization.yaml"), format!("resources: [../{base}]\nnamespace: {name}\n")).unwrap();
    folder
}

/// Times an edit to the first of the `checked` overlays, whose diff must hold `expected`.
fn row(name: &str, checked: &[PathBuf], selection: &[&str], expected: &str) {
    let edit = ["set", "spec.replicas", "7", "--diff", "--in", checked[0].to_str().unwrap()];
    let set = Program::ours("inlay", &[&edit[..], selection].concat());
    assert!(set.output().contains(expected), "{name}");
    let flags = ["build", "--allow", "all", "--load-restrictor", "LoadRestrictionsNone"];
    let build_time = |folder: &PathBuf| {
        let build = Program::ours("inlay", &[&flags[..], &[folder.to_str().unwrap()]].concat());
        measure::medians([(&build, 3)], 3)[0]
    };
    let ([set], builds) = (measure::medians([(&set, 3)], 5), checked.iter().map(build_time).sum::<f64>());
    println!("| {name} | {} | {} | {:.1} |", milliseconds(set), milliseconds(builds), set / builds);
}
