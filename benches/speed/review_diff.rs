//! `inlay diff` after one edit in a real repository, beside kustomize building each target twice, and `git status`.

use std::path::Path;
use std::process::Command;

use crate::measure::{self, Program, milliseconds};

const REPOSITORY: &str = "../shared/kustomizations/kubeflow-manifests";
/// Each row has what is edited, the file, and the text that is replaced in it with its replacement.
const EDITS: [(&str, &str, &str, &str); 2] = [
    ("a resource", "applications/centraldashboard/upstream/base/deployment.yaml", "replicas: 1", "replicas: 2"),
    ("a kustomization", "applications/centraldashboard/upstream/base/kustomization.yaml", "newTag: v1", "newTag: v2"),
];

pub fn run(folder: &Path) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(REPOSITORY);
    if !source.is_dir() {
        return println!("\nThe section `diff` needs {REPOSITORY}.");
    }
    let copy = "cp -R \"$0\"/. . && chmod -R u+w . && git init -q && git add -f . && \
        git -c user.name=t -c user.email=t@example.test commit -qm one";
    assert!(Command::new("sh").args(["-c", copy]).arg(&source).current_dir(folder).status().unwrap().success());
    let home = std::env::current_dir().unwrap();
    std::env::set_current_dir(folder).unwrap();
    let (count, once) = build_each_target(&source);
    println!(
        "\n| `diff` after an edit to | Targets changed | Inlay | kustomize, {count} targets twice | Times faster | `git status` |"
    );
    println!("|---|---|---|---|---|---|");
    for (what, file, old, new) in EDITS {
        let text = std::fs::read_to_string(file).unwrap();
        std::fs::write(file, text.replacen(old, new, 1)).unwrap();
        let diff = Program::ours("inlay", &["diff", "--output", "json"]);
        let report = diff.output();
        let changed = report.matches(r#""status": "changed""#).count();
        assert!(changed > 0 && report.contains(file), "{report}");
        let [ours, git] = measure::medians([(&diff, 5), (&Program::other("git", &["status"]), 5)], 5);
        let (theirs, ratio) = (2.0 * once, 2.0 * once / ours);
        println!(
            "| {what} | {changed} | {} | {theirs:.1} s | {ratio:.0} | {} |",
            milliseconds(ours),
            milliseconds(git)
        );
        std::fs::write(file, text).unwrap();
    }
    std::env::set_current_dir(home).unwrap();
}

/// Returns the number of targets that build with no network, and the time that kustomize takes to build each once.
fn build_each_target(source: &Path) -> (usize, f64) {
    let table = std::fs::read_to_string(source.with_file_name("builds.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|row| row.split('\t').collect()).collect();
    let listed = Program::ours("inlay", &["list"]).output();
    let row_of = |target| rows.iter().find(|row| row[0] == format!("kubeflow-manifests/{target}") && row[2] != "fails");
    let targets: Vec<(&str, &str)> = listed.lines().filter_map(|target| Some((target, row_of(target)?[1]))).collect();
    let build = |(target, restrictor): &(&str, &str)| {
        Program::other("kustomize", &["build", "--load-restrictor", restrictor, target]).seconds()
    };
    (targets.len(), targets.iter().map(build).sum())
}
