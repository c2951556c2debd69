//! `inlay set-image` and its configs, as far as they need files or a process. The rest are unit tests.

mod catalog_config;
mod files;
mod promotion;

use crate::support::{Outcome, Sandbox, command, run};

const POD: &str = "kind: Pod\nspec: {containers: [{image: 'shop/web:v1'}]}\n";

fn application(source: &str) -> String {
    format!("kind: Application\nspec:\n  source: {source}\n")
}

fn artifact(reference: &str) -> String {
    format!("kind: OCIRepository\nspec:\n  url: oci://r.test/web\n{reference}")
}

/// Spells out `%A` and `%B` as the digits of two digests.
fn digests(text: &str) -> String {
    text.replace("%A", &"a".repeat(64)).replace("%B", &"b".repeat(64))
}

fn set(arguments: &str, input: &str) -> Outcome {
    run(command("inlay").arg("set-image").args(digests(arguments).split(' ')), digests(input))
}

/// Each case is an argument, a text, and what becomes of it. None gives a warning.
#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    for (argument, input, expected) in cases {
        assert_eq!(set(&format!("--strict {argument}"), input).ok().stdout, digests(expected), "{argument} on {input}");
    }
}

/// Each text has `OLD` where `v1` becomes `v2`, with no note or warning.
#[track_caller]
fn check_quiet(name: &str, texts: &[&str]) {
    for text in texts {
        let outcome = set(&format!("{name}:v2"), &text.replace("OLD", "v1")).ok();
        assert_eq!(outcome.stdout, digests(&text.replace("OLD", "v2")));
        assert!(outcome.stderr.starts_with("changed "), "{text}: {}", outcome.stderr);
    }
}

/// Runs `refused` on the file `a.yaml`, which it must leave as it is, and then `hinted`, which does
/// what the error's hint says. Returns the file after that.
#[track_caller]
fn refuse_then(input: &str, refused: &str, says: &[&str], hinted: &str) -> String {
    let sandbox = Sandbox::with(&[("a.yaml", &digests(input))]);
    sandbox.sh(&digests(refused)).fails_with(says);
    assert_eq!(sandbox.read("a.yaml"), digests(input));
    sandbox.sh(&digests(hinted)).ok();
    sandbox.read("a.yaml").replace(&"a".repeat(64), "%A").replace(&"b".repeat(64), "%B")
}
