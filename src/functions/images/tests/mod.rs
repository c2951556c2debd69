//! `set-image` and its configs, run in memory.

mod argo_cd;
mod digests;
mod flux;
mod forms;
mod markers;
mod named_values;
mod placeholders;
mod refusals;

use super::{CommandOptions, SetImages, Updates};
use crate::diagnostic::Code;
use crate::edit::Function;
use crate::functions::testing::{Outcome, run_command};

/// Spells out `%A` and `%B` as the digits of two digests.
fn digests(text: &str) -> String {
    text.replace("%A", &"a".repeat(64)).replace("%B", &"b".repeat(64))
}

fn set_image(argument: &str, input: &str, file: Option<&str>) -> Outcome {
    run_command(&digests(input), file, |editor| {
        let updates = Updates::parse(&digests(argument))?;
        SetImages { updates, command: Some(CommandOptions::default()) }.apply(editor)
    })
}

/// Runs `inlay set-image ARGUMENT` on stdin.
fn set(argument: &str, input: &str) -> Outcome {
    set_image(argument, input, None)
}

/// Runs `inlay set-image ARGUMENT a.yaml`.
fn set_in_file(argument: &str, input: &str) -> Outcome {
    set_image(argument, input, Some("a.yaml"))
}

/// Checks cases of an argument, a text and the text that it becomes. No case may give a warning.
#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    for (argument, input, expected) in cases {
        assert_eq!(set(argument, input).ok_strictly().text, digests(expected), "{argument} on {input}");
    }
}

/// Checks that `v1` becomes `v2` wherever a text has `OLD`, with no note or warning.
#[track_caller]
fn check_quiet(name: &str, texts: &[&str]) {
    for text in texts {
        let outcome = set(&format!("{name}:v2"), &text.replace("OLD", "v1")).quiet();
        assert_eq!(outcome.text, digests(&text.replace("OLD", "v2")));
    }
}

/// Checks that the argument `refused` fails on a file, and returns what `hinted`, which follows the hint, makes of it.
#[track_caller]
fn refuse_then(code: Code, input: &str, refused: &str, says: &[&str], hinted: &str) -> String {
    set_in_file(refused, input).fails_with(code, says);
    set_in_file(hinted, input).ok().text.replace(&"a".repeat(64), "%A").replace(&"b".repeat(64), "%B")
}
