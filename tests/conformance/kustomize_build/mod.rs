//! `inlay build` against real kustomize, on generated layers of kustomizations that use every field.
//!
//! `INLAY_CASES` sets the number of seeds, and `INLAY_FIRST_SEED` the first. A case that differs is kept on disk.

mod fields;
mod plugins;
mod repository;
mod resources;

use crate::generated::{Verdict, for_seeds, judge};
use crate::support::{Sandbox, command, diff, project, read, run};

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

#[test]
fn builds_as_kustomize_does() {
    let (first, count) = (number("INLAY_FIRST_SEED", 0), number("INLAY_CASES", 400));
    judge(&for_seeds(count, |offset| compare(first + offset)), count as usize / 2);
}

fn compare(seed: u64) -> Verdict {
    let files = repository::generate(seed);
    let sandbox = Sandbox::new();
    for (name, text) in &files {
        sandbox.write(name, text);
    }
    let build = |program, flags: &[&str]| {
        // These two settings halve the time of kustomize's start.
        run(
            command(program)
                .envs([("GOGC", "off"), ("GOMAXPROCS", "1")])
                .args(["build", "top"])
                .args(flags)
                .current_dir(sandbox.path()),
            "",
        )
    };
    let (theirs, ours) = (build("kustomize", &[]), build("inlay", &["--allow", "all"]));
    let difference = match (theirs.status, ours.status) {
        (Some(0), Some(0)) if theirs.stdout == ours.stdout => return Verdict::SameChange,
        (Some(1 | 2), Some(1)) if ours.stdout.is_empty() && ours.stderr.contains("  --> ") => return Verdict::BothFail,
        (Some(1), Some(0)) if build("inlay", &[]).stderr.contains("because the path goes through a null") => {
            return Verdict::Stated("kustomize fails at some nulls where it skips others, and both are a hazard");
        }
        (Some(0), Some(1)) if ours.stderr.contains("cannot print this string's YAML") => {
            return Verdict::Stated("YAML in a string that kustomize prints with a wrong tag is refused");
        }
        (Some(0), Some(0)) => diff(&theirs.stdout, &ours.stdout).lines().take(30).collect::<Vec<_>>().join("\n"),
        _ => {
            let error = theirs.stderr.lines().find(|line| !line.starts_with('#')).unwrap_or("builds");
            format!(
                "kustomize: {}\nours: {}",
                &error[error.floor_char_boundary(error.len().saturating_sub(300))..],
                ours.stderr
            )
        }
    };
    let kept = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("build-{seed}"));
    for (name, text) in &files {
        std::fs::create_dir_all(kept.join(name).parent().unwrap()).unwrap();
        std::fs::write(kept.join(name), text).unwrap();
    }
    Verdict::Differs(format!("{}:\n{difference}", kept.display()))
}

#[test]
fn the_recorded_cases_are_what_kustomize_prints() {
    let cases: Vec<_> =
        std::fs::read_dir(project().join("testdata/build")).unwrap().map(|case| case.unwrap().path()).collect();
    assert!(!cases.is_empty());
    for case in cases {
        let built = run(command("kustomize").arg("build").current_dir(&case), "").ok();
        assert_eq!(built.stdout, read(case.join("expected.yaml")), "{}", case.display());
    }
}
