//! A case is a folder `testdata/BINARY/NAME`, in which the binary is run:
//!
//! - `input.yaml`: the whole ResourceList.
//! - `expected.diff`: from the input to the output, so that every disturbed byte shows in review.
//! - `expected.stderr`: only if there is any. The case must fail if this starts with `error:`.
//!
//! A case in `testdata/build` is a kustomization instead, and its `expected.yaml` is what real kustomize
//! printed for it. `make conformance` checks that, and nothing blesses it.
//!
//! `BLESS=1 cargo test --test golden` rewrites the expectations. Read the change before committing it.

#![allow(clippy::disallowed_methods)]

use std::path::Path;

use libtest_mimic::{Arguments, Trial};

mod support;

use support::{command, diff, files_under, project, read, run};

fn main() -> std::process::ExitCode {
    let root = project().join("testdata");
    let folder_of = |file: &Path| {
        file.ancestors().find(|folder| folder.parent().and_then(Path::parent) == Some(&root)).unwrap().to_owned()
    };
    let mut cases: Vec<_> = files_under(&root).iter().map(|file| folder_of(file)).collect();
    cases.dedup();
    assert!(!cases.is_empty());
    let trial = |case: std::path::PathBuf| {
        let name = case.strip_prefix(&root).unwrap().display().to_string();
        Trial::test(name, move || fault(&case).map_or(Ok(()), |fault| Err(fault.into())))
    };
    libtest_mimic::run(&Arguments::from_args(), cases.into_iter().map(trial).collect()).exit_code()
}

fn fault(case: &Path) -> Option<String> {
    let binary = case.parent()?.file_name()?.to_str()?;
    if binary == "build" {
        let built = run(command("inlay").arg("build").current_dir(case), "");
        let (expected, actual) = (read(case.join("expected.yaml")), built.stdout + &built.stderr);
        return (actual != expected).then(|| format!("{}:\n{}", case.display(), diff(&expected, &actual)));
    }
    let input = read(case.join("input.yaml"));
    let outcome = run(command(binary).current_dir(case).env("INLAY_ROOT", case), &input);
    let root = case.to_str()?;
    let [stdout, stderr] = [&outcome.stdout, &outcome.stderr].map(|text| text.replace(root, "ROOT"));
    let (diff_file, stderr_file, changes) =
        (case.join("expected.diff"), case.join("expected.stderr"), diff(&input, &stdout));
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&diff_file, &changes).unwrap();
        let _ =
            if stderr.is_empty() { std::fs::remove_file(&stderr_file) } else { std::fs::write(&stderr_file, &stderr) };
    }

    // No blessing can get round these.
    let has_failed = stderr.starts_with("error:");
    assert_eq!(outcome.status, Some(i32::from(has_failed)), "{}: {stderr}", case.display());
    let items = |text: &str| serde_yaml::from_str::<serde_yaml::Value>(text).ok().map(|list| list["items"].clone());
    if let Some(before) = items(&input).filter(|_| !outcome.stdout.is_empty()) {
        let after = items(&outcome.stdout).unwrap_or_else(|| panic!("{}: the output is not YAML", case.display()));
        assert!(!has_failed || before == after, "{}: a failed run changed the items", case.display());
    }

    let expected = read(diff_file) + &std::fs::read_to_string(stderr_file).unwrap_or_default();
    let actual = changes + &stderr;
    (actual != expected).then(|| format!("{}:\n{}", case.display(), diff(&expected, &actual)))
}
