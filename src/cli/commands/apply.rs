//! `inlay apply`: setters, then each config in order.

use std::path::Path;
use std::process::ExitCode;

use crate::cli::commands::args::Apply;
use crate::cli::commands::load::{load, load_schemas, named};
use crate::cli::output::finish;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::Editor;
use crate::functions::registry::{APPLY_SETTERS, Step, specs};
use crate::functions::setters::{ApplySetters, RunSetters};
use crate::kpt::keep_set_values;
use crate::krm::{Config, ConfigFolder, Role};
use crate::system::{STDIN, progress};

pub(in crate::cli) fn run(arguments: &Apply, editor: &mut Editor) -> Result<ExitCode> {
    let Apply { config, set, schema, options } = arguments;
    let workspace = load("apply", &options.paths, editor)?;
    let piped = config.iter().chain(schema).filter(|file| *file == Path::new("-")).count();
    if piped + usize::from(workspace.stream().is_some()) > 1 {
        let error = Diagnostic::new(
            Code::InvalidArgument,
            "stdin cannot hold both the manifests and a schema or a config, nor two of those",
        );
        return Err(error.hint("name files for the others"));
    }
    let schemas = load_schemas(schema, editor)?;
    let mut steps = Vec::new();
    for path in config {
        steps.extend(read_steps(path, editor)?);
    }
    // A declared setter gets its value in the step that declares it, where the value is checked.
    let others: Vec<_> = set.iter().filter(|(name, _)| !RunSetters::of(editor).declares(name)).cloned().collect();
    RunSetters::update(editor, |setters| setters.given.clone_from(set));
    if !others.is_empty() {
        let schemas = steps.iter().map(|step| step.schemas.clone()).collect();
        steps.insert(0, Step::of(APPLY_SETTERS.spec, ApplySetters::of_command_line(&others), schemas));
    }
    let files: Vec<_> = workspace.inputs.iter().filter_map(|it| Some((it.real.as_deref()?, it.source))).collect();
    let edit = |editor: &mut Editor| {
        steps.iter().try_for_each(|step| step.apply(editor))?;
        keep_set_values(editor, &files, set, !options.output_args.stdout)
    };
    progress::during("editing", || editor.step(false, &schemas, edit))?;
    finish(&workspace, &options.output_args, editor)
}

fn read_steps(path: &Path, editor: &mut Editor) -> Result<Vec<Step>> {
    let name = if path == Path::new("-") { STDIN.into() } else { path.display().to_string() };
    let (location, specs) = (named(path, editor)?, specs());
    let roots = editor.workspace().documents(&location)?;
    if roots.is_empty() {
        return Err(Diagnostic::new(Code::InvalidConfig, format!("{name} holds no config")));
    }
    let read = |root| {
        editor.workspace().add_support(root, Role::Tooling);
        let config = Config::new(editor.tree(), ConfigLocation::new(&name, root), ConfigFolder::of_file(path))?;
        Step::new(&specs, Some(&config), editor)
    };
    roots.into_iter().map(read).collect()
}
