//! Applies the command line's setters to the text of each file, before the build parses it. No file is changed.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::diagnostic::{Code, ConfigLocation, Diagnostic, FileRef, Result, Severity};
use crate::edit::Editor;
use crate::functions::registry::{APPLY_SETTERS, Step};
use crate::functions::setters::{KnownSetters, SplitRun, may_hold_marker};
use crate::krm::{Config, ConfigFolder, Role, mentions_secrets};
use crate::kustomize::context::lock;
use crate::kustomize::options::Editing;
use crate::yaml::{Shape, SourceId, Tree, Value};

/// A config of setters as text, so that an editor on any thread can read it.
pub struct SetterConfig {
    text: String,
    folder: ConfigFolder,
}

impl SetterConfig {
    /// Copies a config, with the `strict` and the `schemas` of the pipelines that it is a step of.
    pub fn new(config: &Config, tree: &Tree) -> Result<Self> {
        let mut value = tree.bare_value(config.location.node)?;
        let mut schemas = Vec::new();
        for outer in std::iter::successors(Some(config), |config| config.parent.as_deref()) {
            if let Some(list) = outer.field(tree, "schemas")? {
                schemas.splice(..0, tree.bare_value(list.node)?.items().iter().cloned());
            }
            if outer.is_strict(tree)? {
                value.insert("strict", Value::plain("true"));
            }
        }
        value.insert("schemas", Value::list(schemas));
        Ok(Self { text: value.to_yaml()?, folder: config.folder.clone() })
    }
}

pub struct Setters {
    editing: Editing,
    configs: Vec<SetterConfig>,
    /// Whether a file that was read so far mentions a Secret, so that any value may be meant for one.
    may_be_secret: AtomicBool,
    /// The setters that the markers so far name, and the warnings and notes about those markers.
    findings: Mutex<(FxHashSet<SmolStr>, Vec<Diagnostic>)>,
}

impl Setters {
    pub fn new(editing: &Editing, configs: Vec<SetterConfig>) -> Self {
        Self { editing: editing.clone(), configs, may_be_secret: AtomicBool::new(false), findings: Mutex::default() }
    }

    pub fn take_findings(&self) -> (FxHashSet<SmolStr>, Vec<Diagnostic>) {
        std::mem::take(&mut lock(&self.findings))
    }

    /// Returns a file's text with its marked fields set, or none if that changes nothing.
    pub fn apply(&self, name: &str, bytes: &[u8]) -> Result<Option<String>> {
        let Ok(text) = str::from_utf8(bytes) else { return Ok(None) };
        if !self.may_be_secret.load(Ordering::Relaxed) && mentions_secrets(text) {
            self.may_be_secret.store(true, Ordering::Relaxed);
        }
        if !may_hold_marker(text) {
            return Ok(None);
        }
        let mut editor = self.editing.editor(self.editing.file_system.clone());
        editor.update_extension(|_: &mut SplitRun| {});
        let source = load(&mut editor, name, text);
        if let Err(error) = self.run(&mut editor, source.is_none().then_some((name, text))) {
            editor.fail(error);
        }
        let mut findings = lock(&self.findings);
        findings.0.extend(editor.extension::<SplitRun>().into_iter().flat_map(|run| run.marked.iter().cloned()));
        for diagnostic in editor.journal().diagnostics() {
            match diagnostic.severity {
                Severity::Error => return Err(located(&editor, diagnostic)),
                // What is said of the configs themselves is reported once, and not for each file.
                Severity::Warning | Severity::Note if diagnostic.file.is_some() => {
                    findings.1.push(located(&editor, diagnostic));
                }
                _ => {}
            }
        }
        drop(findings);
        let tree = editor.tree();
        let Some(source) = source.filter(|&source| tree.is_edited(tree.stream(source))) else { return Ok(None) };
        let unwritable = || {
            Diagnostic::new(Code::BuildFailed, format!("the setters' values cannot be written into {name}"))
                .hint("check the values")
        };
        tree.write_checked(source).map(Some).ok_or_else(unwritable)
    }

    /// Runs the setters on what the editor holds. `unread` is the name and the text of a file that is not YAML.
    fn run(&self, editor: &mut Editor, unread: Option<(&str, &str)>) -> Result<()> {
        let mut steps = Vec::new();
        for SetterConfig { text, folder } in &self.configs {
            let source = editor.workspace().parse_unnamed("the setters", text.clone())?;
            for root in editor.tree().documents(source).collect::<Vec<_>>() {
                let config = Config::new(editor.tree(), ConfigLocation::new("the setters", root), folder.clone())?;
                steps.push(Step::new(&[APPLY_SETTERS.spec], Some(&config), editor)?);
            }
        }
        let steps = Step::with_given_setters(steps, &self.editing.setters, editor);
        let names = KnownSetters::of(editor).names();
        if let Some((file, text)) = unread {
            warn_of_unread_markers(editor, file, text, &names);
            return Ok(());
        }
        if self.may_be_secret.load(Ordering::Relaxed) {
            for name in &names {
                editor.mark_setter_secret(name);
            }
        }
        for step in steps {
            step.apply(editor)?;
        }
        editor.finish()
    }
}

/// Loads a file's documents, unless it is not YAML. An env file parses as one string, and so counts as not YAML.
fn load(editor: &mut Editor, name: &str, text: &str) -> Option<SourceId> {
    let source = editor.workspace().parse(name, text.into()).ok()?;
    let roots: Vec<_> = editor.tree().documents(source).filter(|&root| !editor.tree().is_null(root)).collect();
    if roots.iter().any(|&root| editor.tree().shape(root) == Shape::Scalar) {
        return None;
    }
    for (index, root) in roots.into_iter().enumerate() {
        let role = if editor.tree().get(root, "kind").is_some() { Role::Ordinary } else { Role::Kindless };
        editor.workspace().add_item(root, role, Some(FileRef { path: name.into(), index, ..FileRef::default() }));
    }
    Some(source)
}

fn warn_of_unread_markers(editor: &mut Editor, file: &str, text: &str, names: &[SmolStr]) {
    if let Some(name) = names.iter().find(|name| text.contains(&format!("${{{name}}}"))) {
        let message = format!("a marker of {name:?} in {file} changes nothing, because that file is not YAML");
        let mut warning = Diagnostic::new(Code::InvalidMarker, message)
            .hint("mark the value in a kustomization, as under `literals`, or in a YAML file");
        warning.file = Some(FileRef { path: file.into(), ..FileRef::default() }.into());
        editor.warn(warning);
    }
}

/// Gives a diagnostic its place in the file as it is on disk, since the editor's nodes do not outlive the editor.
fn located(editor: &Editor, diagnostic: &Diagnostic) -> Diagnostic {
    let located = diagnostic.clone().without_nodes();
    match diagnostic.node().and_then(|node| editor.redacted_position(node)) {
        Some((name, position)) => located.at_position(&name, position),
        None => located,
    }
}
