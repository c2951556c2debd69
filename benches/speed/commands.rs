//! Times the one-line commands against yq making the same edit on the same stream.

use std::path::Path;

use crate::measure::{self, Program, milliseconds};
use crate::workload;

struct OneLineEdit {
    ours: &'static [&'static str],
    yq: &'static str,
    old: &'static str,
    new: &'static str,
}

const EDITS: [OneLineEdit; 2] = [
    OneLineEdit {
        ours: &["set", "spec.replicas", "6", "--kind", "Deployment"],
        yq: r#"(select(.kind == "Deployment") | .spec.replicas) = 6"#,
        old: "replicas: 3",
        new: "replicas: 6",
    },
    // yq is told where the images are, which is less work than looking everywhere.
    OneLineEdit {
        ours: &["set-image", "example.test/logs:8"],
        yq: r#"(select(.kind == "Deployment") | .spec.template.spec.containers[].image | select(test("^example.test/logs:"))) = "example.test/logs:8""#,
        old: "logs:7",
        new: "logs:8",
    },
];

pub fn run(folder: &Path, apps: usize) {
    println!("\n| {apps} apps | Inlay | yq | Times faster |\n|---|---|---|---|");
    let stream = workload::apps(apps).join("---\n");
    for OneLineEdit { ours: arguments, yq, old, new } in EDITS {
        let ours = Program::ours("inlay", arguments).reading(folder, "stream", &stream);
        let yq = Program::other("yq", &[yq]).reading_as(&ours);
        assert!(ours.output() == stream.replace(old, new), "{}: the stream is wrong", arguments[0]);
        assert_eq!(yq.output().matches(new).count(), apps);
        let [ours, yq] = measure::medians([(&ours, 10), (&yq, 1)], 5);
        println!("| `inlay {}` | {} | {} | {:.0} |", arguments[0], milliseconds(ours), milliseconds(yq), yq / ours);
    }
}
