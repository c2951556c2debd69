//! `inlay why` beside the build that it explains. It is to take at most twice as long.

use std::path::Path;

use crate::build::{LARGEST, apps, overlays};
use crate::measure::{self, Program, milliseconds};

const IMAGES: &str = "spec.template.spec.containers[*].image";

pub fn run(folder: &Path) {
    println!("\n| Question | `why` | `build` | Against the build |\n|---|---|---|---|");
    let real = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/kustomizations").join(LARGEST);
    if real.is_dir() {
        row(&format!("Every image of `{LARGEST}`"), &real, &[IMAGES], "  images  ");
    }
    let generated = apps(&folder.join("apps"), 1000, 1000);
    row("One field among 3,000 resources", &generated, &["spec.replicas", "--name", "app-2"], "  patch  ");
    row("1,000 fields among 3,000 resources", &generated, &["spec.replicas"], "  patch  ");
    let shared_base = overlays(&folder.join("overlays"), 2000);
    row("One field among 2,000 overlays", &shared_base, &["metadata.namespace", "-n", "n7"], "  namespace  ");
}

/// Times one question, whose answer must hold `expected`.
fn row(name: &str, folder: &Path, question: &[&str], expected: &str) {
    let target = [folder.to_str().unwrap(), "--load-restrictor", "LoadRestrictionsNone"];
    let why = Program::ours("inlay", &[&["why"], question, &target].concat());
    let build = Program::ours("inlay", &[&["build", "--allow", "all"], &target[..]].concat());
    assert!(why.output().contains(expected), "{name}");
    let [why, build] = measure::medians([(&why, 3), (&build, 3)], 5);
    println!("| {name} | {} | {} | {:.1} |", milliseconds(why), milliseconds(build), why / build);
}
