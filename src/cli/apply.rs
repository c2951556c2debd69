//! `inlay apply`: setters, then each config in order.

use std::path::Path;
use std::process::ExitCode;

use super::args::Apply;
use super::finish::finish;
use super::load::{load, load_schemas, named};
use super::progress;
use crate::edit::Editor;
use crate::krm::{Config, Diagnostic, Folder, Result, Role, STDIN, Site};
use crate::registry::{APPLY_SETTERS, Step, makers};
use crate::render::notes_on_undoing;
use crate::setters::{ApplySetters, Values, not_declared};

pub(super) fn run(arguments: &Apply, editor: &mut Editor) -> Result<ExitCode> {
    let Apply { config, set, schema, options } = arguments;
    let workspace = load("apply", &options.paths, editor)?;
    let piped = config.iter().chain(schema).filter(|file| *file == Path::new("-")).count();
    if piped + usize::from(workspace.stream().is_some()) > 1 {
        let error = Diagnostic::new("stdin cannot hold both the manifests and a schema or a config, nor two of those");
        return Err(error.hint("name files for the others"));
    }
    let schemas = load_schemas(schema, editor)?;
    let mut steps = Vec::new();
    for path in config {
        steps.extend(read_steps(path, editor)?);
    }
    // A declared setter gets its value in the step that declares it, where the value is checked.
    let (declared, others): (Vec<_>, Vec<_>) = set.iter().cloned().partition(|(name, _)| editor.setters.declares(name));
    editor.setters.given = declared;
    if !editor.setters.declared().is_empty() {
        others.iter().for_each(|(name, _)| editor.warn(not_declared(name, editor.setters.declared())));
    }
    if !others.is_empty() {
        let schemas = steps.iter().map(|step| step.schemas.clone()).collect();
        steps.insert(0, Step::of(APPLY_SETTERS.maker, ApplySetters::new(Values::from_pairs(&others)), schemas));
        let mut files: Vec<_> = workspace.inputs.iter().filter_map(|input| input.real.as_deref()).collect();
        // One file stands for its folder.
        files.dedup_by_key(|file| file.parent().map(Path::as_os_str));
        notes_on_undoing(files.into_iter(), set).into_iter().for_each(|note| editor.note(note));
    }
    let edit = |editor: &mut Editor| steps.iter().try_for_each(|step| step.apply(editor));
    progress::during("editing", || editor.step(false, &schemas, edit))?;
    finish(&workspace, &options.how, editor)
}

fn read_steps(path: &Path, editor: &mut Editor) -> Result<Vec<Step>> {
    let name = if path == Path::new("-") { STDIN.into() } else { path.display().to_string() };
    let (location, makers) = (named(path, editor)?, makers());
    let roots = editor.documents(&location)?;
    if roots.is_empty() {
        return Err(Diagnostic::new(format!("{name} holds no config")));
    }
    let read = |root| {
        editor.add_support(root, Role::Tooling);
        let config = Config::new(editor.tree(), Site::new(&name, root), Folder::of_file(path))?;
        Step::new(&makers, Some(&config), editor)
    };
    roots.into_iter().map(read).collect()
}
