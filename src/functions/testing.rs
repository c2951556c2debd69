//! Runs a config on YAML text in memory, as `inlay apply` would, for the unit tests of the functions.

use serde::Deserialize;

use super::registry::{Step, specs};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, Severity};
use crate::edit::Editor;
use crate::krm::{Config, ConfigFolder, FileRef, Role};
use crate::schema::SchemaSources;
use crate::yaml::SourceId;

/// The result of [`run`].
#[derive(Debug)]
pub struct Outcome {
    /// The edited documents, or the input if the run failed.
    pub text: String,
    /// The errors, warnings and notes, in order.
    pub diagnostics: Vec<Diagnostic>,
    /// The same diagnostics as a user would read them on stderr.
    pub messages: String,
}

/// Applies `config` to the `---`-separated `documents`. The config needs a `kind`, but no `apiVersion`.
pub fn run(documents: &str, config: &str) -> Outcome {
    capture(documents, |editor| apply(editor, documents, config))
}

/// Runs a command on `documents`, as if they were the named `file`, or else stdin.
pub fn run_command(documents: &str, file: Option<&str>, command: impl FnOnce(&mut Editor) -> Result<()>) -> Outcome {
    capture(documents, |editor| {
        let source = editor.workspace().parse(file.unwrap_or("input.yaml"), documents.into())?;
        for root in editor.tree().documents(source).collect::<Vec<_>>() {
            let file = file.map(|path| FileRef { path: path.into(), ..FileRef::default() });
            let id = editor.workspace().add_item(root, Role::Ordinary, file);
            editor.workspace().set_named(id);
        }
        editor.step(false, &SchemaSources::default(), command)?;
        write(editor, source)
    })
}

fn capture(documents: &str, edit: impl FnOnce(&mut Editor) -> Result<String>) -> Outcome {
    let mut editor = Editor::default();
    let edited = edit(&mut editor).map_err(|error| editor.fail(error));
    let text = edited.ok().filter(|_| !editor.has_failed()).unwrap_or_else(|| documents.into());
    let diagnostics: Vec<Diagnostic> = editor
        .journal()
        .diagnostics()
        .into_iter()
        .filter(|message| message.severity != Severity::Info)
        .cloned()
        .collect();
    let messages = diagnostics
        .iter()
        .flat_map(|message| crate::report::render(&editor, message))
        .map(|line| line + "\n")
        .collect();
    Outcome { text, diagnostics, messages }
}

fn apply(editor: &mut Editor, documents: &str, config: &str) -> Result<String> {
    let source = editor.workspace().parse("input.yaml", documents.into())?;
    for root in editor.tree().documents(source).collect::<Vec<_>>() {
        editor.workspace().add_item(root, Role::Ordinary, None);
    }
    let config = editor.workspace().parse("config.yaml", config.into())?;
    let root = editor.tree().documents(config).next().expect("the config is empty");
    editor.workspace().add_support(root, Role::Tooling);
    let config = Config::new(editor.tree(), ConfigLocation::new("config.yaml", root), ConfigFolder::default())?;
    Step::new(&specs(), Some(&config), editor)?.apply(editor)?;
    write(editor, source)
}

fn write(editor: &mut Editor, source: SourceId) -> Result<String> {
    editor.finish()?;
    let text = editor.tree().write(source);
    assert!(editor.tree().reads_back(source, &text), "the output does not read back:\n{text}");
    Ok(text)
}

impl Outcome {
    pub fn has_failed(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    pub fn codes(&self) -> Vec<Code> {
        self.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
    }

    /// Asserts that the run succeeded, with or without warnings and notes.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(!self.has_failed(), "{}", self.messages);
        self
    }

    /// Asserts that the run would succeed under `--strict`: it has notes at most.
    #[track_caller]
    pub fn ok_strictly(self) -> Self {
        assert!(self.diagnostics.iter().all(|it| it.severity != Severity::Warning), "{}", self.messages);
        self.ok()
    }

    /// Asserts that the run succeeded with no diagnostic at all.
    #[track_caller]
    pub fn quiet(self) -> Self {
        assert!(self.diagnostics.is_empty(), "{}", self.messages);
        self
    }

    /// Asserts that the run failed with an error of that code, and that the messages hold each of `texts`.
    #[track_caller]
    pub fn fails_with(self, code: Code, texts: &[&str]) -> Self {
        let is_expected = |it: &Diagnostic| it.severity == Severity::Error && it.code == code;
        assert!(self.diagnostics.iter().any(is_expected), "no {code:?} error in:\n{}{}", self.messages, self.text);
        self.mentions(texts)
    }

    /// Asserts that the messages hold each of `texts`.
    #[track_caller]
    pub fn mentions(self, texts: &[&str]) -> Self {
        for text in texts {
            assert!(self.messages.contains(text), "{text:?} is not in:\n{}", self.messages);
        }
        self
    }

    /// Asserts that there is exactly one diagnostic and that it holds each of `texts`, or none if `texts` is empty.
    #[track_caller]
    pub fn assert_reports(&self, texts: &[&str]) {
        assert_eq!(self.diagnostics.len(), texts.len().min(1), "{}", self.messages);
        for text in texts {
            assert!(self.messages.contains(text), "{text:?} is not in:\n{}", self.messages);
        }
    }

    /// Returns the `schemas: [...]` that a hint says to add to the config.
    #[track_caller]
    pub fn hinted_schemas(&self) -> &str {
        let hint = &self.messages[self.messages.find("schemas: [").expect(&self.messages)..];
        &hint[..hint.find("}}]").unwrap() + "}}]".len()]
    }

    /// Returns the edited documents as an independent parser reads them.
    pub fn documents(&self) -> Vec<serde_json::Value> {
        let documents = serde_yaml::Deserializer::from_str(&self.text);
        let documents = documents.map(|document| serde_json::Value::deserialize(document).unwrap());
        documents.filter(|document| !document.is_null()).collect()
    }
}

#[test]
fn a_run_gives_the_edited_text_or_the_input_with_the_error() {
    let input = "kind: A\nmetadata: {name: a}\nsize: 1 # kept\n";
    let config = |path: &str| {
        format!("{{kind: ApplyPatches, patches: [{{target: {{}}, patch: [{{op: replace, path: {path}, value: 2}}]}}]}}")
    };
    let edited = run(input, &config("/size")).quiet().ok();
    assert_eq!(edited.text, input.replace('1', "2"));
    assert_eq!(edited.documents()[0]["size"], 2);
    let failed = run(input, &config("/szie")).fails_with(Code::MissingField, &["szie"]);
    assert_eq!((failed.codes(), failed.text.as_str()), (vec![Code::MissingField], input));
}
