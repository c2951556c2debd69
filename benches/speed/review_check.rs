//! `inlay check` beside `kustomize build` of each target on a real repository, and on generated overlays.

use std::path::Path;

use crate::measure::{self, Program, milliseconds};

const REAL: &str = "kubeflow-manifests";
const BASES: usize = 10;
const APPS_PER_BASE: usize = 5;

pub fn run(folder: &Path) {
    let real = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/kustomizations").join(REAL);
    if real.is_dir() {
        // The copy is a repository of its own, wherever the original lies.
        let copy = folder.join(REAL);
        Program::other("cp", &["-R", real.to_str().unwrap(), copy.to_str().unwrap()]).output();
        against_kustomize(copy.to_str().unwrap());
    }
    let [small, large] = [200, 2000].map(|count| {
        let root = folder.join(count.to_string());
        overlays(&root, count);
        let check = Program::ours("inlay", &["check", root.to_str().unwrap()]);
        assert!(check.output().ends_with(&format!("0 errors and 1 warning in {count} targets\n")));
        check
    });
    let [short, long] = measure::medians([(&small, 3), (&large, 1)], 7);
    println!("\n| Check | Time | Against 200 | Peak memory |\n|---|---|---|---|");
    let (time, peak) = (milliseconds(long), large.peak_memory() / 1e6);
    println!("| 2,000 overlays on shared bases | {time} | {:.1} | {peak:.0} MB |", long / short);
}

fn against_kustomize(root: &str) {
    let targets = Program::ours("inlay", &["list", root]).output();
    let count = targets.lines().count();
    // The repository has one hazard, and a timed run must end with status 0.
    let check = Program::ours("inlay", &["check", "--ignore", "replace-missing-key", root]);
    assert!(check.output().ends_with(&format!(" warnings in {count} targets\n")));
    let theirs: f64 = targets.lines().map(|target| Program::other("kustomize", &["build", target]).seconds()).sum();
    let [ours] = measure::medians([(&check, 5)], 3);
    println!("\n| Check | Inlay | kustomize, building each | Times faster |\n|---|---|---|---|");
    println!("| The {count} targets of `{REAL}` | {} | {theirs:.1} s | {:.0} |", milliseconds(ours), theirs / ours);
}

/// Writes overlays that each rename, patch and extend two bases. A component has the one finding, in every overlay.
fn overlays(root: &Path, count: usize) {
    let write = |name: String, text: String| {
        std::fs::create_dir_all(root.join(&name).parent().unwrap()).unwrap();
        std::fs::write(root.join(name), text).unwrap();
    };
    for base in 0..BASES {
        let numbers = || (0..APPS_PER_BASE).map(|app| base * APPS_PER_BASE + app);
        let maps: String = numbers().map(|number| format!("- {{name: app-{number}, literals: [A=b]}}\n")).collect();
        write(format!("bases/{base}/apps.yaml"), numbers().map(crate::build::app).collect());
        write(
            format!("bases/{base}/kustomization.yaml"),
            format!("resources: [apps.yaml]\nconfigMapGenerator:\n{maps}"),
        );
    }
    write("team/kustomization.yaml".into(), "kind: Component\ncommonLabels: {team: shop}\n".into());
    for number in 0..count {
        let [first, second] = [number % BASES, (number + 1) % BASES];
        let app = first * APPS_PER_BASE;
        let text = format!(
            "resources: [../../bases/{first}, ../../bases/{second}]\ncomponents: [../../team]\nnamespace: n{number}\n\
             namePrefix: p{number}-\nimages: [{{name: shop/app-{app}, newTag: v{number}}}]\npatches:\n\
             - target: {{kind: Deployment, name: app-{app}}}\n  patch: '- {{op: replace, path: /spec/replicas, value: 3}}'\n"
        );
        write(format!("overlays/{number}/kustomization.yaml"), text);
    }
}
