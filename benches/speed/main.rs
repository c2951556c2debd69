//! `make bench`: times whole processes beside yq, kustomize and cat, and checks every output.
//! It needs those three and GNU time on the PATH. `make bench ONLY=growth` runs one section.

#![allow(clippy::disallowed_methods)]

mod build;
mod check;
mod commands;
mod files;
mod growth;
mod measure;
mod render;
mod review_check;
mod review_diff;
mod why;
mod workload;
mod write_back;

use std::path::Path;

use measure::{Program, milliseconds};
use workload::{JOBS, Job};

const APPS: usize = 1_000;
const YQ_EDIT: &str = r#"(.items[] | select(.kind == "Deployment") | .spec.replicas) = 6"#;

type Section = fn(&Path);

fn main() {
    // `cargo test --all-targets` runs benchmarks too, unoptimised and without this flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let only = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let sections: [(&str, Section); 13] = [
        ("build", build::run),
        ("why", why::run),
        ("set-in", write_back::run),
        ("diff", review_diff::run),
        ("check", review_check::run),
        ("peers", peers),
        ("commands", |folder| commands::run(folder, APPS)),
        ("scale", scale),
        ("start", start),
        ("files", files::run),
        ("growth", growth::run),
        ("render", render::run),
        ("kustomize", kustomize),
    ];
    assert!(only.iter().all(|only| sections.iter().any(|(name, _)| name == only)), "there is no such section");
    for (_, section) in sections.into_iter().filter(|(name, _)| only.as_ref().is_none_or(|only| only == name)) {
        section(tempfile::tempdir().unwrap().path());
    }
}

/// Returns a job's binary with its input, after checking its output once.
fn checked(job: &Job, apps: usize, folder: &Path) -> Program {
    let program =
        Program::ours(job.binary, &[]).reading(folder, &format!("{}-{apps}", job.name), &job.resource_list(apps));
    check::resource_list(job, apps, &program.output());
    program
}

fn peers(folder: &Path) {
    println!("\n| {APPS} apps | Inlay | yq | Times faster | cat |\n|---|---|---|---|---|");
    for job in &JOBS {
        let ours = checked(job, APPS, folder);
        let yq = Program::other("yq", &[YQ_EDIT]).reading_as(&ours);
        let cat = Program::other("cat", &[]).reading_as(&ours);
        assert_eq!(yq.output().matches("replicas: 6").count(), APPS);
        let [ours, yq, cat] = measure::medians([(&ours, 10), (&yq, 1), (&cat, 10)], 5);
        println!(
            "| `{}` | {} | {} | {:.0} | {} |",
            job.name,
            milliseconds(ours),
            milliseconds(yq),
            yq / ours,
            milliseconds(cat)
        );
    }
}

fn scale(folder: &Path) {
    println!(
        "\n| {} apps | Time | Against {APPS} apps | Peak memory | Against the input |\n|---|---|---|---|---|",
        10 * APPS
    );
    for job in &JOBS {
        let small = checked(job, APPS, folder);
        let large = checked(job, 10 * APPS, folder);
        let [short, long] = measure::medians([(&small, 5), (&large, 1)], 9);
        let peak = large.peak_memory();
        let size = large.input_size();
        println!(
            "| `{}` | {} | {:.1} | {:.0} MB | {:.1} |",
            job.name,
            milliseconds(long),
            long / short,
            peak / 1e6,
            peak / size
        );
    }
}

fn start(folder: &Path) {
    println!("\n| One app | Inlay | cat | Against cat |\n|---|---|---|---|");
    for job in &JOBS {
        let ours = checked(job, 1, folder);
        let [ours, cat] = measure::medians([(&ours, 10), (&Program::other("cat", &[]).reading_as(&ours), 10)], 40);
        println!("| `{}` | {} | {} | {:.2} |", job.name, milliseconds(ours), milliseconds(cat), ours / cat);
    }
}

fn kustomize(folder: &Path) {
    println!("\n| {APPS} apps | Inlay | `kustomize build`, one run | Times faster |\n|---|---|---|---|");
    std::fs::write(folder.join("apps.yaml"), workload::apps(APPS).join("---\n")).unwrap();
    for (job, edits) in JOBS.iter().filter_map(|job| Some((job, job.kustomization(APPS)?))) {
        std::fs::write(folder.join("kustomization.yaml"), format!("resources: [apps.yaml]\n{edits}")).unwrap();
        let started = std::time::Instant::now();
        let built = Program::other("kustomize", &["build", folder.to_str().unwrap()]).output();
        let theirs = started.elapsed().as_secs_f64();
        check::stream(job, APPS, &built);
        let [ours] = measure::medians([(&checked(job, APPS, folder), 10)], 3);
        println!("| `{}` | {} | {theirs:.0} s | {:.0} |", job.name, milliseconds(ours), theirs / ours);
    }
}
