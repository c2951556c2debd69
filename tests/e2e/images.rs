//! What every function ships with: an image, its help, its metadata and an example.

use crate::FUNCTIONS;
use crate::support::{Sandbox, documents, project, read};

#[test]
fn every_image_is_small_versioned_and_runs_as_nobody() {
    let version = env!("CARGO_PKG_VERSION");
    for name in FUNCTIONS {
        let metadata = &documents(&read(project().join(format!("functions/{name}/metadata.yaml"))))[0];
        let image = format!("{}:v{version}", metadata["image"].as_str().unwrap());
        let printed = Sandbox::new().sh(&format!("docker run --rm --network none {image} --version")).ok().stdout;
        assert_eq!(printed, format!("{name} {version}\n"));

        let facts = Sandbox::new().sh(&format!("docker inspect -f '{{{{.Config.User}}}} {{{{.Size}}}}' {image}")).ok();
        let size: u64 = facts.stdout.trim().strip_prefix("nobody ").unwrap().parse().unwrap();
        let limit = match name {
            "set-image" => 3_500_000,
            "inlay" => 12_000_000,
            _ if name.ends_with("setters") => 3_000_000,
            _ => 8_000_000,
        };
        assert!(size < limit, "{name} has {size} bytes");
    }
}

/// The images' binaries have no unwind tables, so they abort if an error takes a backtrace.
#[test]
fn a_failed_write_is_an_error_also_when_backtraces_are_on() {
    let sandbox = Sandbox::with(&[
        ("pkg/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {k: old}\n"),
        ("fn.sh", "echo '# theirs' >> pkg/a.yaml; sed s/old/new/"),
    ]);
    let script = format!("RUST_BACKTRACE=1 '{}/dist/inlay' eval --exec 'sh fn.sh' pkg", project().display());
    sandbox.sh(&script).fails_with(&["cannot write pkg/a.yaml", "no file has changed"]);
}

#[test]
fn kpt_fn_doc_prints_each_help() {
    for name in FUNCTIONS {
        let printed = Sandbox::new().sh(&format!("kpt fn doc --image inlay/{name}:dev")).ok().stdout;
        let help = read(project().join(format!("functions/{name}/help.txt")));
        assert!(printed.contains(help.trim()), "{name}: {printed}");
    }
}

/// `BLESS=1` rewrites the diffs.
#[test]
fn every_example_renders_to_its_expected_diff() {
    for name in FUNCTIONS {
        let (sandbox, example) = (Sandbox::new(), project().join(format!("functions/{name}/example")));
        sandbox.copy(&example, "");
        let diff = sandbox.sh("git init -q && git add . && kpt fn render >&2 && git diff --no-color").ok().stdout;
        let expected = example.join(".expected/diff.patch");
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&expected, &diff).unwrap();
        }
        assert_eq!(diff, read(expected), "{name}");
        assert_eq!(diff.is_empty(), name == "list-setters", "{name}");
    }
}
