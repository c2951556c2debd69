//! Renders packages in memory. External functions are closures here, so no process starts.

mod comments;
mod fields;
mod pairing;
mod pipelines;
mod properties;
mod set;
mod types;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_yaml::Value;

use super::runner::{Launcher, RawOutput};
use super::{PackageLayout, Runner, StepFunction};
use crate::diagnostic::{Result, Severity};
use crate::edit::Editor;
use crate::report;
use crate::system::MemoryFileSystem;

const KPTFILE: &str = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: shop}\n";

fn kptfile(mutators: &[&str]) -> String {
    format!("{KPTFILE}pipeline:\n  mutators:\n  - {}\n", mutators.join("\n  - "))
}

fn config_map(name: &str, rest: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n{rest}")
}

/// Returns a ConfigMap whose value the setter `k` sets.
fn marked(name: &str, value: &str) -> String {
    config_map(name, &format!("data:\n  k: {value}   # kpt-set: ${{k}}\n"))
}

/// Returns a step that gives the setter `k` a value.
fn set_step(value: &str) -> String {
    format!("{{image: apply-setters:v0.2, configMap: {{k: {value}}}}}")
}

/// Parses a stream with an independent library, which keeps no comments or aliases.
fn documents(text: &str) -> Vec<Value> {
    serde_yaml::Deserializer::from_str(text).map(|document| Value::deserialize(document).unwrap()).collect()
}

fn yaml(text: &str) -> Value {
    documents(text).remove(0)
}

/// Stands for every `exec` step. The closure gets the command's words and its stdin, and returns its stdout.
struct ClosureLauncher<F>(RefCell<F>);

impl<F: FnMut(&[&str], String) -> String> Launcher for ClosureLauncher<F> {
    fn run(&self, function: &StepFunction, input: String, _: &dyn Fn()) -> Result<RawOutput> {
        let StepFunction::Exec { program, arguments } = function else { panic!("a test would run a container") };
        let words: Vec<&str> = [program].into_iter().chain(arguments).map(String::as_str).collect();
        let stdout = self.0.borrow_mut()(&words, input).into();
        Ok(RawOutput { stdout, stderr: String::new(), failure: None })
    }
}

/// Some files in memory, of which the folder `pkg` is the package to render.
#[derive(Default)]
struct TestPackage {
    files: RefCell<BTreeMap<String, String>>,
}

impl TestPackage {
    fn with(files: &[(&str, &str)]) -> Self {
        let package = Self::default();
        for (name, text) in files {
            package.write(*name, *text);
        }
        package
    }

    fn write(&self, name: impl Into<String>, text: impl Into<String>) {
        self.files.borrow_mut().insert(name.into(), text.into());
    }

    fn read(&self, name: impl AsRef<str>) -> String {
        self.files.borrow()[name.as_ref()].clone()
    }

    /// Renders with the values of `--set`. An `exec: replace OLD NEW` step replaces text in its input.
    fn render(&self, set: &[(&str, &str)]) -> Rendered {
        self.render_with(set, |words, input| match words {
            ["replace", old, new] => input.replace(old, new),
            _ => panic!("{words:?} is no function"),
        })
    }

    /// Renders with `function` for every `exec` step. The files change only if that succeeds.
    fn render_with(&self, set: &[(&str, &str)], function: impl FnMut(&[&str], String) -> String) -> Rendered {
        let mut editor = Editor::with_file_system(Arc::new(MemoryFileSystem::new(&*self.files.borrow())));
        let mut runner = Runner::new(ClosureLauncher(RefCell::new(function)), true);
        let set: Vec<_> = set.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let outcome = PackageLayout::read(&*editor.file_system(), Path::new("pkg"))
            .and_then(|layout| super::render(&mut editor, &mut runner, &layout, &set, true))
            .and_then(|files| editor.finish().map(|()| files));
        match outcome {
            Ok(files) if !editor.has_failed() => {
                for file in files.all {
                    self.write(file.name, editor.tree().write_checked(file.source).expect("the text reads back"));
                }
            }
            Ok(_) => {}
            Err(error) => editor.fail(error),
        }
        let diagnostics = editor.journal().diagnostics().into_iter().filter(|it| it.severity != Severity::Info);
        let lines: Vec<String> = diagnostics.flat_map(|diagnostic| report::render(&editor, diagnostic)).collect();
        Rendered { has_failed: editor.has_failed(), messages: lines.join("\n") }
    }

    /// Gives the package a Kptfile with one function, which does `edit` to the text of its input, and renders it.
    fn render_text(&self, mut edit: impl FnMut(String) -> String) -> Rendered {
        self.write("pkg/Kptfile", kptfile(&["exec: edit"]));
        self.render_with(&[], |_, input| edit(input))
    }

    /// Does the same with a function that parses its input, does `edit` to the items other than the Kptfile, and
    /// prints them in its library's own style.
    fn render_items(&self, mut edit: impl FnMut(&mut [Value])) -> Rendered {
        self.render_text(|input| {
            let mut list = yaml(&input);
            let items = list["items"].as_sequence_mut().unwrap();
            assert_eq!(items[0]["kind"], "Kptfile");
            edit(&mut items[1..]);
            serde_yaml::to_string(&list).unwrap()
        })
    }
}

/// The result of a render.
struct Rendered {
    has_failed: bool,
    /// The errors, warnings and notes, as a user would read them.
    messages: String,
}

impl Rendered {
    #[track_caller]
    fn ok(self) -> Self {
        assert!(!self.has_failed, "{}", self.messages);
        self
    }

    /// Asserts that the render succeeded with nothing to report.
    #[track_caller]
    fn quiet(self) {
        assert_eq!(self.messages, "");
    }

    #[track_caller]
    fn fails_with(self, texts: &[&str]) {
        assert!(self.has_failed && texts.iter().all(|text| self.messages.contains(text)), "{}", self.messages);
    }
}
