//! The checks that the targets in `fuzz/` run. Each panics where a property fails.

mod paths;
mod selectors;
mod setters;

#[cfg(fuzzing)]
pub use crate::yaml::fuzz::yaml;
pub use paths::paths;
pub use selectors::selectors;
pub use setters::setters;

use serde_json::Value;

use crate::krm::{Config, Folder, Function, Package, Report, Role, Site};
use crate::pipeline::Step;

/// The document after a config has run on it, with the report; none if the run failed.
fn run(document: &str, config: &Value) -> Option<(String, Report)> {
    let (mut package, mut report) = (Package::default(), Report::default());
    let [source, config] = [document.into(), config.to_string()].map(|text| package.parse("input", text).ok());
    let [root, config] = [source?, config?].map(|source| package.tree.documents(source).next());
    package.add(root?, Role::Ordinary);
    let outcome = Config::new(&package.tree, Site::new("config", config?), Folder::default())
        .and_then(|config| Step::from_config(Some(&config), &mut package))
        .and_then(|step| step.apply(&mut package, &mut report));
    if let Err(error) = outcome {
        assert!(error.render(&package).starts_with("error: "));
        return None;
    }
    let text = package.tree.write(source?);
    assert!(package.tree.reads_back(source?, &text), "{text}");
    Some((text, report))
}

/// Text that a config can hold without escapes that YAML and JSON read differently.
fn printable(data: &[u8]) -> Option<&str> {
    let is_odd = |c: char| (c.is_control() && c != '\n') || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c);
    str::from_utf8(data).ok().filter(|text| !text.contains(is_odd))
}

/// Runs a check on texts that are made of `words`, so that `cargo test` keeps it working.
#[cfg(test)]
fn sample(check: fn(&[u8]), count: usize, lines: &[&[&str]]) {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..count {
        let mut line = |words: &&[&str]| (0..random.usize(..6)).map(|_| words[random.usize(..words.len())]).collect();
        check(lines.iter().map(&mut line).collect::<Vec<String>>().join("\n").as_bytes());
    }
}
