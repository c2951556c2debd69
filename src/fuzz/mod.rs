//! The checks that the fuzz targets run. Each takes any bytes, and panics if a property fails.
//!
//! The checks need private types, so they are part of the library. `fuzz/` holds only their entry points
//! and dictionaries, and `cargo test` runs each check on samples.

mod canonical;
mod images;
mod kustomization;
mod paths;
mod reconcile;
mod remote_url;
mod selectors;
mod setters;
mod substitution;
mod yaml;

use serde_json::Value;

use crate::diagnostic::{ConfigLocation, Diagnostic};
use crate::edit::Editor;
use crate::functions::registry::{Step, specs};
use crate::krm::{Config, ConfigFolder, Role};
use crate::report;

pub use canonical::canonical;
pub use images::images;
pub use kustomization::{env_file, kustomization};
pub use paths::paths;
pub use reconcile::reconcile;
pub use remote_url::remote_url;
pub use selectors::selectors;
pub use setters::setters;
pub use substitution::substitution;
pub use yaml::yaml;

/// Runs a config on a document. Returns the edited document and the run's diagnostics, or `None` if the
/// run failed.
fn run(document: &str, config: &Value) -> Option<(String, Vec<Diagnostic>)> {
    let mut editor = Editor::default();
    let [source, config] =
        [document.into(), config.to_string()].map(|text| editor.workspace().parse("input", text).ok());
    let [root, config] = [source?, config?].map(|source| editor.tree().documents(source).next());
    editor.workspace().add_item(root?, Role::Ordinary, None);
    let outcome = Config::new(editor.tree(), ConfigLocation::new("config", config?), ConfigFolder::default())
        .and_then(|config| Step::new(&specs(), Some(&config), &mut editor))
        .and_then(|step| step.apply(&mut editor));
    if let Err(error) = outcome {
        assert!(report::render(&editor, &error)[0].starts_with("error: "));
        return None;
    }
    let text = editor.tree().write(source?);
    assert!(editor.tree().reads_back(source?, &text), "{text}");
    Some((text, editor.journal().diagnostics().into_iter().cloned().collect()))
}

/// Returns the data as text, unless it needs an escape that YAML and JSON read differently.
fn printable(data: &[u8]) -> Option<&str> {
    let is_odd = |c: char| (c.is_control() && c != '\n') || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c);
    str::from_utf8(data).ok().filter(|text| !text.contains(is_odd))
}

/// Runs a check `count` times, on texts that have one line of random words from each of `lines`.
#[cfg(test)]
fn sample(check: fn(&[u8]), count: usize, lines: &[&[&str]]) {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..count {
        let mut line = |words: &&[&str]| (0..random.usize(..6)).map(|_| words[random.usize(..words.len())]).collect();
        check(lines.iter().map(&mut line).collect::<Vec<String>>().join("\n").as_bytes());
    }
}
