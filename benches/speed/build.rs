//! `inlay build` beside `kustomize build`: on real repositories if their folder is there, and on generated ones.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::measure::{self, Program, milliseconds};

pub const LARGEST: &str = "kubeflow-manifests-v1.3/example";

/// Writes a repository into a folder at some scale, and returns the folder to build.
type Generate = fn(&Path, usize) -> PathBuf;

pub fn run(folder: &Path) {
    println!("\n| Build | Inlay | kustomize | Times faster |\n|---|---|---|---|");
    let real = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/kustomizations");
    if real.is_dir() {
        let [ours, theirs] = programs(&real.join(LARGEST), "LoadRestrictionsNone");
        assert_eq!(ours.output(), theirs.output());
        let [short, long] = measure::medians([(&ours, 10), (&theirs, 1)], 3);
        row(&format!("`{LARGEST}`"), short, long);
        println!("| Its peak memory | {:.0} MB | {:.0} MB | |", ours.peak_memory() / 1e6, theirs.peak_memory() / 1e6);
        all_real_builds(&real);
    }
    let [ours, theirs] = programs(&apps(&folder.join("apps"), 1000, 100), "LoadRestrictionsRootOnly");
    let started = Instant::now();
    let expected = theirs.output();
    let long = started.elapsed().as_secs_f64();
    assert_eq!(ours.output(), expected);
    row("3,000 generated resources", measure::medians([(&ours, 10)], 3)[0], long);

    println!("\n| Build | Time | Against a tenth of it |\n|---|---|---|");
    let shapes: [(&str, Generate); 3] = [
        ("30,000 resources", |folder, scale| apps(folder, 1000 * scale, 100)),
        ("2,000 overlays on one base", |folder, scale| overlays(folder, 200 * scale)),
        ("10,000 patches on 3,000 resources", |folder, scale| apps(folder, 1000, 1000 * scale)),
    ];
    for (number, (shape, write)) in shapes.into_iter().enumerate() {
        let [small, large] = [1, 10].map(|scale| {
            let [ours, _] =
                programs(&write(&folder.join(format!("{number}-{scale}")), scale), "LoadRestrictionsRootOnly");
            ours
        });
        let [short, long] = measure::medians([(&small, 3), (&large, 1)], 7);
        println!("| {shape} | {} | {:.1} |", milliseconds(long), long / short);
    }
}

fn row(job: &str, ours: f64, theirs: f64) {
    println!("| {job} | {} | {:.1} s | {:.0} |", milliseconds(ours), theirs, theirs / ours);
}

/// Returns Inlay and kustomize, each ready to build the folder.
fn programs(folder: &Path, restrictor: &str) -> [Program; 2] {
    let arguments = ["build", "--load-restrictor", restrictor, folder.to_str().unwrap()];
    [Program::ours("inlay", &[&arguments[..], &["--allow", "all"]].concat()), Program::other("kustomize", &arguments)]
}

fn all_real_builds(real: &Path) {
    let table = std::fs::read_to_string(real.join("builds.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    let (mut count, mut totals) = (0, [0.0; 2]);
    for row in rows.filter(|row| row[2] != "fails") {
        let [ours, theirs] = programs(&real.join(row[0]), row[1]);
        totals[1] += theirs.seconds();
        totals[0] += ours.seconds();
        count += 1;
    }
    row(&format!("{count} real builds, one process each"), totals[0], totals[1]);
}

fn write(folder: &Path, name: &str, text: &str) {
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join(name), text).unwrap();
}

pub fn app(number: usize) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: app-{number}\nspec:\n  replicas: 1\n  template:\n    spec:\n      \
         containers:\n      - name: app\n        image: shop/app-{number}:1\n        envFrom:\n        - configMapRef:\n            \
         name: app-{number}\n---\napiVersion: v1\nkind: Service\nmetadata:\n  name: app-{number}\nspec:\n  ports:\n  - port: 80\n---\n"
    )
}

/// Writes a Deployment, a Service and a generated ConfigMap for each app, under a prefix and with named patches.
pub fn apps(folder: &Path, count: usize, patches: usize) -> PathBuf {
    let mut text = String::from("resources: [apps.yaml]\nnamePrefix: prod-\nconfigMapGenerator:\n");
    for number in 0..count {
        writeln!(text, "- {{name: app-{number}, literals: [NUMBER={number}]}}").unwrap();
    }
    text += "patches:\n";
    for number in 0..patches {
        let name = format!("app-{}", number % count);
        let patch = match number % 2 {
            0 => format!("{{kind: Deployment, metadata: {{name: {name}}}, spec: {{replicas: {number}}}}}"),
            _ => format!("- {{op: add, path: /spec/minReadySeconds, value: {number}}}"),
        };
        writeln!(text, "- target: {{kind: Deployment, name: {name}}}\n  patch: '{patch}'").unwrap();
    }
    write(folder, "kustomization.yaml", &text);
    write(folder, "apps.yaml", &(0..count).map(app).collect::<String>());
    folder.into()
}

/// Writes overlays that each put one base into a namespace of their own, and a kustomization with them all.
pub fn overlays(folder: &Path, count: usize) -> PathBuf {
    apps(&folder.join("base"), 2, 2);
    let mut all = String::from("resources:\n");
    for number in 0..count {
        write(
            &folder.join(number.to_string()),
            "kustomization.yaml",
            &format!("resources: [../base]\nnamespace: n{number}\n"),
        );
        writeln!(all, "- ../{number}").unwrap();
    }
    write(&folder.join("all"), "kustomization.yaml", &all);
    folder.join("all")
}
