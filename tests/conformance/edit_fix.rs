//! After `inlay edit fix` in every real kustomization, each builds to the same bytes, and no comment is lost.

use sha2::{Digest, Sha256};

use crate::support::{Sandbox, read, shared};

const DEPRECATED: [&str; 5] = ["bases:", "commonLabels:", "imageTags:", "patchesJson6902:", "patchesStrategicMerge:"];

fn digest(output: &str) -> String {
    Sha256::digest(output).iter().take(12).map(|byte| format!("{byte:02x}")).collect()
}

/// Returns what follows a `#` on each line, sorted.
fn comments(text: &str) -> Vec<&str> {
    let mut all: Vec<&str> = text.lines().filter_map(|line| Some(line[line.find('#')?..].trim_end())).collect();
    all.sort_unstable();
    all
}

#[test]
fn every_real_build_keeps_its_bytes_and_its_comments() {
    let (sandbox, original) = (Sandbox::new(), shared("kustomizations"));
    // Each repository is a work tree of its own, in which `fix` looks for includers.
    sandbox.sh(&format!("cp -a '{}'/. .; for top in */; do git init -q \"$top\"; done", original.display())).ok();
    let table = read(original.join("builds.tsv"));
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|line| line.split('\t').collect()).collect();

    let mut changed = Vec::new();
    // Components are fixed too. They are no rows, since they build only within others.
    let folders = sandbox.sh("find * -iname 'kustomization*' -type f | sed 's,/[^/]*$,,' | sort -u").ok().stdout;
    for folder in folders.lines() {
        let outcome = sandbox.sh(&format!("cd '{folder}'; inlay edit fix"));
        let Some(row) = rows.iter().find(|row| row[0] == folder && row[2] != "fails") else { continue };
        let stderr = outcome.ok().stderr;
        let text = sandbox.sh(&format!("cat '{}'/[kK]ustomization*", row[0])).ok().stdout;
        for key in DEPRECATED.iter().filter(|key| text.lines().any(|line| line.starts_with(*key))) {
            assert!(stderr.contains(&format!("left `{}`", key.trim_end_matches(':'))), "{}: {key} {stderr}", row[0]);
        }
        if !stderr.ends_with("nothing changed\n") {
            changed.push(row[0]);
        }
    }
    assert!(changed.len() >= 60, "only {} kustomizations changed", changed.len());

    let differing = sandbox.sh(&format!("diff -rq -x .git '{}' . || true", original.display())).stdout;
    for line in differing.lines() {
        let name = line.strip_suffix(" differ").and_then(|line| line.rsplit_once(" and ./")).unwrap().1;
        assert_eq!(comments(&sandbox.read(name)), comments(&read(original.join(name))), "{name}");
    }
    assert!(differing.lines().count() >= changed.len());

    for row in rows.iter().filter(|row| row[2] != "fails") {
        // kustomize is the judge of what was changed. For the rest, `builds.py` shows that the two agree.
        let is_changed = changed.contains(&row[0]) || !row[3].is_empty();
        let program = if is_changed { "kustomize build" } else { "inlay build --allow all" };
        let build = |program: &str| sandbox.sh(&format!("{program} --load-restrictor {} '{}'", row[1], row[0]));
        assert_eq!(digest(&build(program).ok().stdout), row[2], "{}", row[0]);
        if row[3] == "replace-missing-key" {
            let stderr = build("inlay build").stderr;
            assert!(!stderr.contains("[replace-missing-key]"), "{}: {stderr}", row[0]);
        }
    }
    println!("{} files were fixed, and {} of {} rows", differing.lines().count(), changed.len(), rows.len());
}
