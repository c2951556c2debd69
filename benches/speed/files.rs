//! Times runs on repositories, against `sed -i` with `sync` and against `grep -rc`.

use std::fs;
use std::path::Path;

use crate::measure::{self, Program, milliseconds};
use crate::workload;

pub fn run(folder: &Path) {
    println!("\n| Files | Inlay | Peer | Its time | Against it |\n|---|---|---|---|---|");
    in_place(&folder.join("edited"), 3_000);
    check(&folder.join("checked"), 1_000);
    among_overlays(&folder.join("overlaid"), 3_000);
    check_real_files(&folder.join("real"));
}

/// Makes a git work tree of one-resource files, thirty in each folder, and returns their paths.
fn repository(root: &Path, count: usize) -> Vec<String> {
    let apps = workload::apps(count.div_ceil(3)).join("---\n");
    let write = |(number, text): (usize, &str)| {
        let path = root.join(format!("team-{}/{number}.yaml", number / 30));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_string()
    };
    let paths: Vec<String> = apps.split("---\n").take(count).enumerate().map(write).collect();
    assert_eq!(paths.len(), count);
    for arguments in [["init", "--quiet"], ["add", "."]] {
        Program::other("git", &[&["-C", root.to_str().unwrap()], &arguments[..]].concat()).output();
    }
    paths
}

fn row(job: &str, peer: &str, [ours, theirs]: [f64; 2]) {
    println!("| {job} | {} | `{peer}` | {} | {:.2} |", milliseconds(ours), milliseconds(theirs), ours / theirs);
}

/// Times edits in place. The two programs take turns and undo each other's edit, so every run changes
/// every file.
fn in_place(root: &Path, count: usize) {
    let paths = repository(root, count);
    let ours = Program::ours("inlay", &["apply", "--set", "stage=live", root.to_str().unwrap()]);
    // Inlay syncs what it writes, so its peer must too.
    let script = ["-c", r#"sed -i 's/namespace: live/namespace: trial/' "$@" && sync"#, "sh"];
    let sed = Program::other("sh", &script.into_iter().chain(paths.iter().map(String::as_str)).collect::<Vec<_>>());
    for (program, stage) in [(&ours, "namespace: live #"), (&sed, "namespace: trial #")] {
        program.output();
        assert!(paths.iter().all(|path| fs::read_to_string(path).unwrap().contains(stage)));
    }
    row(&format!("{count} in place"), "sed -i && sync", measure::medians([(&ours, 1), (&sed, 1)], 9));
}

fn check(root: &Path, count: usize) {
    repository(root, count);
    let root = root.to_str().unwrap();
    let ours = Program::ours("inlay", &["apply", "--check", "--set", "stage=trial", root]);
    let grep = Program::other("grep", &["-rc", "--exclude-dir=.git", "kpt-set", root]);
    assert_eq!(grep.output().lines().filter(|line| !line.ends_with(":0")).count(), count);
    let listed = Program::ours("inlay", &["list-setters", root]).output();
    assert!(listed.lines().any(|line| line.starts_with("stage") && line.ends_with(&format!(" {count}"))), "{listed}");
    row(&format!("`--check` on {count} small files"), "grep -rc", measure::medians([(&ours, 5), (&grep, 5)], 9));
}

/// Times `get` where each folder has a kustomization and an overlay, which it builds to find namespaces and overrides.
fn among_overlays(root: &Path, count: usize) {
    for (team, paths) in repository(root, count).chunks(30).enumerate() {
        let names: Vec<&str> = paths.iter().filter_map(|path| path.rsplit('/').next()).collect();
        let list = format!("resources: [{}]\n", names.join(", "));
        fs::write(root.join(format!("team-{team}/kustomization.yaml")), list).unwrap();
        let overlay = root.join(format!("live-{team}"));
        fs::create_dir(&overlay).unwrap();
        let text = format!("resources: [../team-{team}]\nnamespace: team-{team}\n");
        fs::write(overlay.join("kustomization.yaml"), text).unwrap();
    }
    let root = root.to_str().unwrap();
    let grep = Program::other("grep", &["-rc", "--exclude-dir=.git", "replicas", root]);
    for (job, flags, lines) in [("`get`", &[][..], count / 3), ("`get -n`", &["-n", "team-7"], 10)] {
        let ours = Program::ours("inlay", &[&["get", "metadata.name", "--kind", "Deployment", root], flags].concat());
        assert_eq!(ours.output().lines().count(), lines);
        let job = format!("{job} on {count} files under {} overlays", count / 30);
        row(&job, "grep -rc", measure::medians([(&ours, 5), (&grep, 5)], 9));
    }
}

/// Times `--check` on a git work tree with copies of two public repositories, if they are at hand.
fn check_real_files(root: &Path) {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/kustomizations");
    let repositories = ["gitops-catalog", "kubeflow-manifests"].map(|name| shared.join(name));
    if !repositories.iter().all(|repository| repository.is_dir()) {
        return;
    }
    // The one file that this writes has a marker, so that the setter is in use.
    repository(root, 1);
    let root = root.to_str().unwrap();
    for repository in &repositories {
        Program::other("cp", &["-R", repository.to_str().unwrap(), root]).output();
    }
    Program::other("git", &["-C", root, "add", "."]).output();
    let ours = Program::ours("inlay", &["apply", "--check", "--set", "stage=trial", root]);
    let grep = Program::other("grep", &["-rc", "--exclude-dir=.git", "kpt-set", root]);
    let count = grep.output().lines().count();
    row(&format!("`--check` on {count} real files"), "grep -rc", measure::medians([(&ours, 5), (&grep, 5)], 9));
}
