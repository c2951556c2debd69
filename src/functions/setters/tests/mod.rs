//! Applying and creating setters, run in memory.

mod create;
mod markers;
mod patterns;

use super::{ApplySetters, CreateSetters, SetterValues};
use crate::edit::Function;
use crate::functions::testing::{Outcome, run_command};

/// Runs `apply` or `create-setters` on the file `a.yaml`. Each `--set NAME=VALUE` may be in single quotes.
fn edit(line: &str, text: &str) -> Outcome {
    let mut words = line.split(" --set ");
    let command = words.next().unwrap();
    let pairs = words.map(|pair| pair.trim_matches('\'').split_once('=').unwrap());
    let pairs: Vec<(String, String)> = pairs.map(|(name, value)| (name.into(), value.into())).collect();
    run_command(text, Some("a.yaml"), |editor| match command {
        "apply" => ApplySetters::of_command_line(&pairs).apply(editor),
        "create-setters" => CreateSetters::new(&SetterValues::from_pairs(&pairs))?.apply(editor),
        _ => panic!("unknown command {command:?}"),
    })
}
