//! Times `inlay render` against kpt, and on the shapes on which rendering easily takes quadratic time.

use std::path::Path;

use crate::measure::{self, Program, milliseconds};
use crate::workload::{self, numbered};

const FILES: usize = 20;
const KPTFILE: &str = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: depot\npipeline:\n  mutators:\n";
const CONFIGS: [(&str, &str); 2] = [
    ("apply-setters", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: setters\ndata:\n  stage: live\n"),
    (
        "apply-replacements",
        "apiVersion: fn.kpt.dev/v1alpha1\nkind: ApplyReplacements\nmetadata:\n  name: copy\nreplacements:\n\
         - source: {kind: ConfigMap, name: setters, fieldPath: data.stage}\n  \
         targets:\n  - select: {kind: Deployment}\n    fieldPaths: [spec.template.spec.priorityClassName]\n",
    ),
];

type Files = Vec<(String, String)>;

fn write(folder: &Path, files: &Files) {
    for (name, text) in files {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), text).unwrap();
    }
}

/// Returns the median time of a program that renders `files`, which are written anew for each run. After
/// each run, the files must contain `word` exactly `count` times.
fn time(program: &Program, folder: &Path, files: &Files, (word, count): (&str, usize), runs: usize) -> f64 {
    let run = |_| {
        write(folder, files);
        let seconds = program.seconds();
        let texts = files.iter().map(|(name, _)| std::fs::read_to_string(folder.join(name)).unwrap());
        assert_eq!(texts.map(|text| text.matches(word).count()).sum::<usize>(), count);
        seconds
    };
    measure::median((0..runs).map(run).collect())
}

/// Returns a package of a Kptfile, two configs and resources. `step` spells the start of each step.
fn package(step: impl Fn(&str) -> String) -> Files {
    let steps = CONFIGS.map(|(name, _)| format!("  - {}\n    configPath: {name}.yaml\n", step(name)));
    let configs = CONFIGS.map(|(name, text)| (format!("{name}.yaml"), text.to_string()));
    let resources =
        workload::apps(FILES).into_iter().enumerate().map(|(number, text)| (format!("{number}.yaml"), text));
    [("Kptfile".into(), KPTFILE.to_string() + &steps.concat())]
        .into_iter()
        .chain(configs)
        .chain(resources)
        .take(FILES)
        .collect()
}

/// Times the four ways to render. It needs kpt, Docker, and the images that `make images` builds.
pub fn run(folder: &Path) {
    let path = folder.to_str().unwrap();
    let images = package(|name| format!("image: inlay/{name}:dev"));
    let programs =
        package(|name| format!("exec: {}", Path::new(env!("CARGO_BIN_EXE_inlay")).with_file_name(name).display()));
    let count = |word| images.iter().map(|(_, text)| text.matches(word).count()).sum::<usize>();
    let done = (": live", count(": live") + count(": trial") + count(": ordinary"));
    let never = ["--image-pull-policy", "Never", path];
    let ours = |flags: &[&str]| Program::ours("inlay", &[&["render"], flags, &never].concat());
    let kpt = |flags: &[&str]| Program::other("kpt", &[&["fn", "render"], flags, &never].concat());

    let in_process = time(&ours(&[]), folder, &images, done, 31);
    println!("\n| {FILES} files, two steps | Time | Against in-process |\n|---|---|---|");
    for (name, seconds) in [
        ("`inlay render`, in-process", in_process),
        ("`inlay render`, executables", time(&ours(&["--allow-exec"]), folder, &programs, done, 31)),
        ("`kpt fn render`, executables", time(&kpt(&["--allow-exec"]), folder, &programs, done, 11)),
        ("`kpt fn render`, containers", time(&kpt(&[]), folder, &images, done, 5)),
    ] {
        println!("| {name} | {} | {:.0} |", milliseconds(seconds), seconds / in_process);
    }
}

/// Returns subpackages that each have a step, under a root that has one more step for them all.
fn subpackages(count: usize) -> (Files, usize) {
    let step = |pair| format!("{KPTFILE}  - image: apply-setters\n    configMap: {{{pair}}}\n");
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: m\ndata:\n  a: old # kpt-set: ${a}\n  b: old # kpt-set: ${b}\n";
    let files = (0..count).flat_map(|number| {
        [(format!("{number}/Kptfile"), step("a: edited")), (format!("{number}/map.yaml"), map.into())]
    });
    (files.chain([("Kptfile".into(), step("b: edited"))]).collect(), 3 * count + 1)
}

/// Returns a package whose function changes each item of two long lists, and puts a new item before it.
/// One list has merge keys and the other has none.
fn long_lists(count: usize) -> (Files, usize) {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: wide\nspec:\n  containers:\n  - name: main\n";
    let env = numbered("    - name: V@\n      value: old # kept\n", count);
    let text = format!("{pod}    env:\n{env}    args:\n{}", numbered("    - --f@=old # kept\n", count));
    let step = r#"  - selectors: [{kind: Pod}]
    exec: sed -E 's/old . kept/edited/; s/^( *- )(name. V|--f)([0-9]+)/\1\2N\3\n&/'"#;
    (vec![("Kptfile".into(), format!("{KPTFILE}{step}\n")), ("pod.yaml".into(), text)], 2 * count)
}

/// Returns each shape's name, with its times at a tenth of its size and in full.
pub fn growth(folder: &Path) -> [(&'static str, [f64; 2]); 2] {
    let times = |make: fn(usize) -> (Files, usize), word, count: usize| {
        [count / 10, count].map(|count| {
            let (folder, (files, edits)) = (folder.join(format!("render-{count}-{}", str::len(word))), make(count));
            let program = Program::ours("inlay", &["render", "--allow-exec", folder.to_str().unwrap()]);
            time(&program, &folder, &files, (word, edits), 5)
        })
    };
    [
        ("`inlay render` on 2,000 subpackages", times(subpackages, "edited", 2_000)),
        (
            "Two lists of 50,000 items, reconciled with an external function's output",
            times(long_lists, "edited # kept", 50_000),
        ),
    ]
}
